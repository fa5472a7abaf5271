"""Alphabets, and the folding that makes matching ignore case and accents."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property

_ACCENTS = re.compile("[\u0300-\u036f\u00ad\u200b-\u200f\ufeff]")  # with invisible characters; kana keep their marks
_PLAIN = str.maketrans(
    dict(zip("øØłŁđĐðÐħĦı‘’´“”„‐‑–—−", "oOlLdDdDhHi'''\"\"\"-----", strict=True))
    | {"ß": "ss", "æ": "ae", "Æ": "AE", "œ": "oe", "Œ": "OE", "þ": "th", "Þ": "TH", "™": "", "®": ""}
)


def unaccented(text: str) -> str:
    """Text without accents, ligatures or typographic variants."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text.translate(_PLAIN))))


def fold(text: str) -> str:
    """Text as it is matched: in lower case, and unaccented."""
    return unaccented(text.casefold())


def is_letter(character: str) -> bool:
    """Whether a character is part of a word. Anything else ends one."""
    return unicodedata.category(character)[0] in "LNM"


def letters_worth(text: str) -> int:
    """A text's length in letters. An ideograph or a kana says about as much as three."""
    return sum(1 if character < "\u2e80" else 3 for character in text)


@dataclass(frozen=True, eq=False)
class Alphabet:
    """What a model's classes mean. Class 0 is the empty string: background, or CTC's blank."""

    symbols: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.symbols)

    @cached_property
    def folded(self) -> tuple[str, ...]:
        """Each class as one folded character."""
        return tuple(fold(symbol)[:1] for symbol in self.symbols)

    @cached_property
    def characters(self) -> frozenset[str]:
        """The folded characters that the model can read."""
        return frozenset(self.folded)
