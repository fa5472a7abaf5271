"""The runner. The command line, the Python API, the index, the evaluators and Ray all go through it."""

import logging
import time
import traceback
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from textspot.alphabet import Alphabet
from textspot.defaults import DEFAULT_MIN_SCORE, DEFAULT_READ_SCORE
from textspot.descriptions import Description
from textspot.errors import InputError, PluginError, QueryError, SpecError, TextspotError
from textspot.hits import Place, best, distinct, to_hits
from textspot.inference import Context
from textspot.queries import Queries
from textspot.sources import Sampling, Shot, Sources, expand, shots
from textspot.spec import Spec
from textspot.stages import Screen
from textspot.threads import ordered_map
from textspot.values import Frame, Hit, Lines, Match, Regions, TextMap

Result = TypeVar("Result")
OnError = Callable[[TextspotError], None]
LOOK = ("restorer", "detector", "proposer", "pruner", "descriptor")
MATCH = ("line_proposer", "scorer")

log = logging.getLogger("textspot")


@dataclass(frozen=True, eq=False)
class Look:
    """What each stage gave for one frame."""

    frame: Frame
    text_map: TextMap
    regions: Regions
    description: Description


@dataclass(frozen=True)
class Watch:
    """How a run reports: `on_error` gets each source that fails, and `on_frame` each frame that is done.

    Without `on_error`, failures are logged as warnings; but a run in which nothing could be read raises the first.
    """

    on_error: OnError | None = None
    on_frame: Callable[[Place], None] = lambda _: None

    def report(self, error: TextspotError) -> None:
        """Pass on a failure that does not end the run."""
        if self.on_error:
            self.on_error(error)
        else:
            log.warning("%s", error)


class Pipeline:
    """A spec with its stages loaded. Make one with `textspot.load`, and use it as often as you like."""

    def __init__(self, spec: Spec, context: Context, kinds: Sequence[str] = LOOK + MATCH) -> None:
        self.spec, self.context = spec, context
        self.seconds = defaultdict[str, float](float)  # spent in each kind of stage, summed over threads
        self.stages: dict[str, Any] = {}
        for kind, step in spec.steps.items():
            if kind in kinds:
                with self._running(kind):
                    self.stages[kind] = step.registered.stage(step.options, context)
        self.seconds.clear()

    def find(
        self,
        query: str | Iterable[str],
        sources: Sources,
        *,
        whole_words: bool = False,
        min_score: float = DEFAULT_MIN_SCORE,
        top: int | None = None,
        sampling: Sampling = Sampling(),
        watch: Watch = Watch(),
    ) -> Iterator[Hit]:
        """Where one or more queries appear: in the order of the sources, or with `top` the best of each query."""
        queries = self.prepare(query, self.alphabet, whole_words=whole_words, min_score=min_score, top=top)
        frames = self.run(sources, lambda look: self.match(look.description, queries, min_score), sampling, watch)
        hits = to_hits(frames, queries.texts)
        return hits if top is None else best(hits, top, queries.texts)

    def read(
        self,
        sources: Sources,
        *,
        min_score: float = DEFAULT_READ_SCORE,
        sampling: Sampling = Sampling(),
        watch: Watch = Watch(),
    ) -> Iterator[Hit]:
        """Every word, in reading order."""
        self._require("descriptor")
        return to_hits(self.run(sources, lambda look: self.words(look.description, min_score), sampling, watch), [None])

    def propose(
        self, sources: Sources, *, top: int | None = None, sampling: Sampling = Sampling(), watch: Watch = Watch()
    ) -> Iterator[Hit]:
        """Each frame's candidate regions, best first."""
        self._require("proposer")

        def proposals(look: Look) -> list[Match]:
            return Description(look.description.alphabet, look.regions[:top]).words()

        for place, matches in self.run(sources, proposals, sampling, watch, describe=False):
            yield from to_hits([(place, matches)], [None])

    def look(self, frame: Frame, *, describe: bool = True) -> Look:
        """The first half: all that can be known about a frame without a query."""
        frame = self._call("restorer", "restore", frame, frame)
        text_map = self._call("detector", "detect", TextMap.empty(), frame)
        screen = self._call("pruner", "screen", Screen(), text_map)
        regions = self._call("proposer", "propose", Regions.empty(), frame, text_map, screen)
        regions = self._call("pruner", "prune", regions, regions, text_map)
        description = Description(Alphabet(("",)), regions)
        if describe:
            description = self._call("descriptor", "describe", description, frame, text_map, regions)
        return Look(frame, text_map, regions, description)

    def lines(self, description: Description, queries: Queries) -> Lines:
        """The queries' candidate lines, if the pipeline has a line proposer."""
        return self._call("line_proposer", "propose_lines", _NO_LINES, description, queries)

    def match(self, description: Description, queries: Queries, min_score: float) -> list[Match]:
        """The second half: the queries' matches in one description, best first."""
        return distinct(self.candidates(description, queries, min_score))

    def candidates(self, description: Description, queries: Queries, min_score: float) -> list[Match]:
        """The matches that reach a score, which may overlap."""
        lines = self.lines(description, queries)
        with self._running("scorer"):
            matches = self.stages["scorer"].score(description, queries, lines, min_score)
            return [match for match in matches if match.score >= min_score]

    @staticmethod
    def words(description: Description, min_score: float = DEFAULT_READ_SCORE) -> list[Match]:
        """The words of a description that are worth reporting, each once."""
        words = [word for word in description.words() if word.score >= min_score]
        kept = set(distinct(words))
        return [word for word in words if word in kept]

    def run(
        self,
        sources: Sources,
        use: Callable[[Look], Result],
        sampling: Sampling = Sampling(),
        watch: Watch = Watch(),
        *,
        describe: bool = True,
    ) -> Iterator[tuple[Place, Result]]:
        """Look at every frame, one on each core, and give what `use` makes of each, in order."""

        def work(shot: Shot | InputError) -> tuple[Shot, tuple[tuple[int, int], Result] | None] | TextspotError:
            if isinstance(shot, InputError) or shot.load is None:
                return shot if isinstance(shot, InputError) else (shot, None)
            try:
                began = time.perf_counter()
                frame = Frame(shot.load())
                self.seconds["decoding"] += time.perf_counter() - began
                return replace(shot, load=None), (frame.size, use(self.look(frame, describe=describe)))
            except TextspotError as error:
                return error.about(shot.path)

        latest, first_error, any_frame = None, None, False
        for done in ordered_map(work, shots(expand(sources), sampling), self.context.threads):
            if isinstance(done, TextspotError):
                latest, first_error = None, first_error or done
                watch.report(done)
            elif latest := done[1] or latest:  # An unchanged frame takes the result of the one before.
                place, any_frame = Place(done[0].path, latest[0], done[0].start, done[0].end), True
                watch.on_frame(place)
                yield place, latest[1]
        if first_error and not any_frame and not watch.on_error:
            raise first_error

    @property
    def alphabet(self) -> Alphabet:
        """What the pipeline can read."""
        self._require("descriptor")
        alphabet: Alphabet = self.stages["descriptor"].alphabet
        return alphabet

    def prepare(
        self, query: str | Iterable[str], alphabet: Alphabet, *, whole_words: bool, min_score: float, top: int | None
    ) -> Queries:
        """Check a search's arguments before any work starts."""
        self._require("scorer")
        if not 0 <= min_score <= 1 or (top is not None and top < 1):
            raise QueryError("the least score must be from 0 to 1, and the number of top hits at least 1")
        queries = Queries(query, whole_words=whole_words)
        queries.check(alphabet)
        return queries

    def _require(self, kind: str) -> None:
        if kind not in self.stages:
            raise SpecError(f"{self.spec.name}: this needs a pipeline with a {kind}")

    def _call(self, kind: str, method: str, default: Result, *arguments: object) -> Result:
        """Call a stage, which must give the same type as `default`; or give that if there is no such stage."""
        if kind not in self.stages:
            return default
        with self._running(kind):
            result = getattr(self.stages[kind], method)(*arguments)
            if not isinstance(result, type(default)):
                raise TypeError(f"{method}() must give {type(default).__name__}, not {type(result).__name__}")
            return result

    @contextmanager
    def _running(self, kind: str) -> Iterator[None]:
        began = time.perf_counter()
        try:
            yield
        except TextspotError:
            raise
        except (Exception, SystemExit) as error:
            origin = traceback.extract_tb(error.__traceback__)[-1]
            reason = f"{type(error).__name__}: {error} ({origin.filename}:{origin.lineno})"
            raise PluginError(f"the {self.spec.steps[kind].registered} failed: {reason}") from error
        finally:
            self.seconds[kind] += time.perf_counter() - began


_NO_LINES = Lines.empty()
