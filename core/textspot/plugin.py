"""All that a plugin needs from textspot, with `textspot.ribbons` and `textspot.jit`. The built-ins use nothing else."""

from textspot.alphabet import Alphabet, fold, is_letter, letters_worth, unaccented
from textspot.dataset import read_examples
from textspot.defaults import DEFAULT_MIN_SCORE, FAINT_SCORE
from textspot.descriptions import CharacterMaps, Description, Patch, Vectors, map_classes
from textspot.errors import InputError, ModelError, TextspotError
from textspot.hooks import hookimpl
from textspot.images import read_image
from textspot.inference import Backend, Context, Device, Model
from textspot.queries import Queries
from textspot.readings import Reading, assemble
from textspot.ribbons import Floats
from textspot.scoring import Answer, Curve, Evaluation, Evaluator, Example, Mistake
from textspot.stages import (
    Descriptor,
    Detector,
    LineProposer,
    Options,
    Proposer,
    Pruner,
    Restorer,
    Scorer,
    Screen,
    Stage,
)
from textspot.strips import PROBABILITY, Strips
from textspot.textfiles import read_lines
from textspot.truth import Label
from textspot.values import Cores, Frame, Lines, Match, Regions, TextMap

__all__ = [
    "DEFAULT_MIN_SCORE",
    "FAINT_SCORE",
    "PROBABILITY",
    "Alphabet",
    "Answer",
    "Backend",
    "CharacterMaps",
    "Context",
    "Cores",
    "Curve",
    "Description",
    "Descriptor",
    "Detector",
    "Device",
    "Evaluation",
    "Evaluator",
    "Example",
    "Floats",
    "Frame",
    "InputError",
    "Label",
    "LineProposer",
    "Lines",
    "Match",
    "Mistake",
    "Model",
    "ModelError",
    "Options",
    "Patch",
    "Proposer",
    "Pruner",
    "Queries",
    "Reading",
    "Regions",
    "Restorer",
    "Scorer",
    "Screen",
    "Stage",
    "Strips",
    "TextMap",
    "TextspotError",
    "Vectors",
    "assemble",
    "fold",
    "hookimpl",
    "is_letter",
    "letters_worth",
    "map_classes",
    "read_examples",
    "read_image",
    "read_lines",
    "unaccented",
]  # fmt: skip
