"""`Index`, which users call."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from textspot import __version__
from textspot.alphabet import Alphabet
from textspot.defaults import DEFAULT_MIN_SCORE
from textspot.errors import InputError, SpecError
from textspot.hits import best, to_hits
from textspot.index.store import Known, Record, Store
from textspot.index.survey import survey
from textspot.inference import Context, Device
from textspot.pipeline import LOOK, Pipeline, Watch
from textspot.sources import Sampling
from textspot.spec import Spec, load_spec, make_step, spec_from_json
from textspot.spec_files import apply_overrides, stored_settings
from textspot.threads import thread_budget
from textspot.values import Hit

if TYPE_CHECKING:
    from textspot.index.scanning import Catalogue

_WHERE_IT_RUNS = ("backend", "device", "precision")  # options that may differ between runs on one index
_MAY_ALSO_DIFFER = {"detector": ("look",)}  # This only trades time for faint words.


@dataclass(frozen=True)
class Changes:
    """What an update did, in files. `offline` ones could not be seen, and were kept."""

    stored: int
    unchanged: int
    removed: int
    offline: int
    failed: int


class Index:
    """A searchable collection, in one SQLite file.

    >>> with textspot.Index("photos.db", create=True) as index:
    ...     index.update("photos/")
    ...     hits = index.search("exit")

    An index remembers its pipeline, so `pipeline` is needed only to start one with another than the default.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        pipeline: str | os.PathLike[str] | None = None,
        overrides: Mapping[str, Any] | None = None,
        *,
        create: bool = False,
        threads: int | None = None,
        device: Device = "auto",
    ) -> None:
        self.path, self._overrides = Path(path), overrides
        self._context = Context(threads or thread_budget(), device)
        self._spec = None
        if pipeline is not None:
            self._spec = _storable(load_spec(pipeline if isinstance(pipeline, str) else Path(pipeline), overrides))
        self._store = Store(self.path, create=create)
        self._matcher: tuple[Pipeline, Alphabet] | None = None
        self._catalogue: tuple[object, Catalogue] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the file."""
        self._store.close()

    def update(
        self,
        paths: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
        *,
        sampling: Sampling = Sampling(),
        prune: bool = False,
        ray: str | None = None,
        watch: Watch = Watch(),
        on_progress: Callable[[int, int], None] = lambda _done, _total: None,
    ) -> Changes:
        """Store new and changed files, and forget deleted ones. With `prune`, also those that are only out of reach."""
        facts = self._store.facts()
        spec = self._spec or _storable(
            spec_from_json(facts["name"], facts["pipeline"], self._overrides)
            if facts
            else load_spec("default", self._overrides)
        )
        self._check_fit(spec, LOOK)
        known = self._store.files()
        roots = [os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
        plan = survey(roots, known, sampling, watch.report)
        for path in plan.unchanged:
            if damage := known[path].damage:
                watch.report(InputError(damage).about(path))
        removed = plan.deleted + (plan.offline if prune else [])
        if removed:
            self._store.remove(removed)
        stored = 0
        if plan.stale:
            records = self._look(spec, list(plan.stale), sampling, ray, watch)
            with self._store.writing():
                for done, record in enumerate(records, 1):
                    stored += self._keep(record, plan.stale[record.path], watch)
                    on_progress(done, len(plan.stale))
        offline = 0 if prune else len(plan.offline)
        return Changes(stored, len(plan.unchanged), len(removed), offline, len(plan.stale) - stored)

    def search(
        self,
        query: str | Iterable[str],
        *,
        whole_words: bool = False,
        min_score: float = DEFAULT_MIN_SCORE,
        top: int | None = None,
        full_scan: bool = False,
    ) -> list[Hit]:
        """The hits that `find` would give on the indexed files. `full_scan` aligns every word, which is much slower."""
        from textspot.index.scanning import Catalogue, scan

        if not self._store.facts():
            return []
        matcher, alphabet = self._matcher = self._matcher or self._load_matcher()
        queries = matcher.prepare(query, alphabet, whole_words=whole_words, min_score=min_score, top=top)
        with self._store.transaction("DEFERRED"):
            version = self._store.version()
            if not self._catalogue or self._catalogue[0] != version:
                self._catalogue = version, Catalogue.read(self._store)
            frames = scan(self._store, self._catalogue[1], matcher, alphabet, queries, min_score, full=full_scan)
            hits = to_hits(frames, queries.texts)
            return list(hits if top is None else best(hits, top, queries.texts))

    def _look(
        self, spec: Spec, paths: list[str], sampling: Sampling, ray: str | None, watch: Watch
    ) -> Iterator[Record]:
        from textspot.index.cluster import look_on_ray
        from textspot.index.records import look_at

        pipeline = Pipeline(spec, replace(self._context, device="cpu") if ray else self._context, LOOK)
        self._store.set_facts(
            name=spec.name, pipeline=spec.to_json(), alphabet=pipeline.alphabet.symbols, version=__version__
        )
        self._check_fit(spec, LOOK, pipeline.alphabet)
        if ray:
            return look_on_ray(ray, spec, self._context.device, paths, sampling)
        return look_at(pipeline, paths, sampling, watch)

    def _keep(self, record: Record, known: Known, watch: Watch) -> bool:
        """Store a record if it is complete."""
        if record.error:
            watch.report(record.error)
            known = replace(known, damage=str(record.error).removeprefix(f"{record.path}: "))
        if record.complete:
            self._store.put(record, known)
        elif isinstance(record.error, InputError):
            self._store.remove([record.path])  # Any words that it held before are no longer in it.
        return record.complete

    def _load_matcher(self) -> tuple[Pipeline, Alphabet]:
        """Only the scorer loads, so a search needs neither the weights nor the plugins that made the index."""
        facts, spec = self._store.facts(), self._spec
        if spec:
            self._check_fit(spec, ("descriptor",))
        else:
            settings = stored_settings(str(self.path), facts["pipeline"])
            apply_overrides(settings, self._overrides or {})
            if looking := [key for key in self._overrides or {} if not key.startswith("scorer")]:
                raise SpecError(
                    f"--set {looking[0]}: a search runs only the scorer; the rest ran when the index was made"
                )
            spec = Spec(
                facts["name"], "", {"scorer": make_step("scorer", settings["scorer"])} if "scorer" in settings else {}
            )
        if "scorer" in spec.steps and not set(spec.steps["scorer"].registered.stage.needs) <= {"strips"}:
            raise SpecError(f"{self.path}: holds strips, which the {spec.steps['scorer'].registered} cannot score")
        return Pipeline(spec, self._context, ("scorer",)), Alphabet(tuple(facts["alphabet"]))

    def _check_fit(self, spec: Spec, kinds: Iterable[str], alphabet: Alphabet | None = None) -> None:
        if not (facts := self._store.facts()):
            return
        for kind in kinds:
            free = _WHERE_IT_RUNS + _MAY_ALSO_DIFFER.get(kind, ())
            made, asked = (
                {key: value for key, value in stages.get(kind, {}).items() if key not in free}
                for stages in (facts["pipeline"], spec.to_json())
            )
            if made != asked:
                raise SpecError(
                    f"{self.path}: made by the pipeline {facts['name']!r}, whose {kind} is {made or 'absent'}, not "
                    f"{asked or 'absent'}. Leave out --pipeline and --set, or use another --db"
                )
        if alphabet and list(alphabet.symbols) != facts["alphabet"]:
            raise SpecError(f"{self.path}: made by a model with another alphabet. It can be searched, but not added to")


def _storable(spec: Spec) -> Spec:
    if not spec.gives("strips"):
        raise SpecError(
            f"{spec.name}: an index stores character strips, which this pipeline's descriptor does not give"
        )
    return spec
