"""The pluggy hooks, one for each kind of stage. A hook only registers classes: a pipeline picks them by name."""

from collections.abc import Iterable
from dataclasses import dataclass

import pluggy

from textspot.scoring import Evaluator
from textspot.stages import Descriptor, Detector, LineProposer, Proposer, Pruner, Restorer, Scorer

hookspec = pluggy.HookspecMarker("textspot")
hookimpl = pluggy.HookimplMarker("textspot")


class Hooks:
    """What a plugin's module may define, with `@hookimpl`. Each gives subclasses of `Stage`."""

    @hookspec
    def textspot_restorers(self) -> Iterable[type[Restorer]] | None:
        """Stages that clean a frame."""

    @hookspec
    def textspot_detectors(self) -> Iterable[type[Detector]] | None:
        """Stages that map where text is."""

    @hookspec
    def textspot_proposers(self) -> Iterable[type[Proposer]] | None:
        """Stages that outline candidate words."""

    @hookspec
    def textspot_pruners(self) -> Iterable[type[Pruner]] | None:
        """Stages that drop or re-rank candidates."""

    @hookspec
    def textspot_descriptors(self) -> Iterable[type] | None:
        """Stages that say what characters are where."""

    @hookspec
    def textspot_line_proposers(self) -> Iterable[type] | None:
        """Stages that find a query's candidate lines."""

    @hookspec
    def textspot_scorers(self) -> Iterable[type] | None:
        """Stages that compare queries with a description."""

    @hookspec
    def textspot_evaluators(self) -> Iterable[type[Evaluator]] | None:
        """Tasks for `textspot eval`."""


@dataclass(frozen=True)
class Kind:
    """A kind of stage: its protocol, and what every stage of the kind needs and gives."""

    protocol: type
    needs: tuple[str, ...] = ()
    gives: tuple[str, ...] = ()


# In the order in which they run.
KINDS = {
    "restorer": Kind(Restorer),
    "detector": Kind(Detector, gives=("text map",)),
    "proposer": Kind(Proposer, gives=("regions",)),
    "pruner": Kind(Pruner, needs=("regions",)),
    "descriptor": Kind(Descriptor, gives=("description",)),
    "line_proposer": Kind(LineProposer, needs=("description",), gives=("lines",)),
    "scorer": Kind(Scorer, needs=("description",)),
    "evaluator": Kind(Evaluator),
}
PIPELINE_KINDS = tuple(KINDS)[:-1]
