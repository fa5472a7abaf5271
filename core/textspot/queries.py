"""What to look for."""

from collections.abc import Iterable

from textspot.alphabet import Alphabet, fold, is_letter
from textspot.errors import QueryError

MAX_LENGTH = 200
_CJK = ((0x3005, 0x30FF), (0x31F0, 0x9FFF), (0xF900, 0xFAFF), (0x20000, 0x323AF))


class Queries:
    """Words or phrases, without repeats. It hashes by identity, so a stage can cache what it derives from them."""

    def __init__(self, texts: str | Iterable[str], *, whole_words: bool = False) -> None:
        self.texts = tuple(dict.fromkeys([texts] if isinstance(texts, str) else texts))
        self.folded = tuple(" ".join(fold(text).split()) for text in self.texts)
        self.whole_words = whole_words
        for text, folded in zip(self.texts, self.folded, strict=True):
            if not folded:
                raise QueryError("a query is empty")
            if len(folded) > MAX_LENGTH:
                raise QueryError(f"the query {text[:30]!r}... is longer than the limit of {MAX_LENGTH} characters")

    def __len__(self) -> int:
        return len(self.texts)

    def check(self, alphabet: Alphabet) -> None:
        """Refuse a query that could never match: finding nothing would mislead."""
        for text, folded in zip(self.texts, self.folded, strict=True):
            if missing := unreadable(folded, alphabet):
                message = f"cannot search for {text!r}: this pipeline's model cannot read {' '.join(missing)}"
                if "中" not in alphabet.characters and any(a <= ord(c) <= b for c in missing for a, b in _CJK):
                    message += ". For Chinese and Japanese, use --pipeline ppocr"
                raise QueryError(message)


def unreadable(folded: str, alphabet: Alphabet) -> list[str]:
    """The characters of a folded query that an alphabet lacks. Beside letters, unknown punctuation does no harm."""
    needed = [c for c in folded if is_letter(c)] or folded.replace(" ", "")
    return [c for c in dict.fromkeys(needed) if c not in alphabet.characters]
