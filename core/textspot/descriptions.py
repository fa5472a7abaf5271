"""What characters are where: all that matching needs to know about a frame."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from textspot import ribbons
from textspot.alphabet import Alphabet
from textspot.ribbons import Floats
from textspot.values import Match, Regions


@dataclass(frozen=True, eq=False)
class Description:
    """The base of every description. A plugin may add its own kind, with a scorer that needs it."""

    alphabet: Alphabet
    regions: Regions

    def words(self) -> list[Match]:
        """Every word, with its text if this kind of description can spell one out."""
        outlines, scores = ribbons.simplified(self.regions.polygons), self.regions.scores.tolist()
        return [Match(0, score, outline) for outline, score in zip(outlines, scores, strict=True)]


@dataclass(frozen=True, eq=False)
class Vectors(Description):
    """One embedding for each region."""

    vectors: Floats  # (regions, dimensions)


@dataclass(frozen=True, eq=False)
class Patch:
    """Class probabilities over a piece of the image."""

    probabilities: Floats  # (classes, rows, columns)
    to_image: Floats  # (2, 3): the affine map from (column, row, 1), counted from the patch's corner, to the image

    def pair_map(self, classes: list[int]) -> Floats:
        """A query's heat map: the mean, over its consecutive classes, of the product of their two maps."""
        maps = self.probabilities[classes]
        return np.asarray((maps[:-1] * maps[1:] if len(classes) > 1 else maps * maps).mean(axis=0))


@dataclass(frozen=True, eq=False)
class CharacterMaps(Description):
    """A dense map of character probabilities, kept only where there is text."""

    patches: tuple[Patch, ...]

    @cached_property
    def histograms(self) -> Floats:
        """Each class's share of the text in each patch, (patches, classes)."""
        sums = np.array([patch.probabilities.sum(axis=(1, 2)) for patch in self.patches]).reshape(
            -1, len(self.alphabet)
        )
        sums[:, 0] = 0
        return sums / (sums.sum(axis=1, keepdims=True) + 1e-6)


def map_classes(folded: str, alphabet: Alphabet) -> list[int]:
    """The classes of a folded query in a dense map, without its spaces. The last class stands for any other symbol."""
    known = alphabet.folded
    return [known.index(c) if c in known else len(known) - 1 for c in folded if c != " "]
