"""What the renderer writes: words, numbers, prices, codes and addresses."""

import string
from collections.abc import Sequence
from pathlib import Path
from random import Random

from textspot.plugin import read_lines

_SHORT = (
    "a", "a", "a", "I", "as", "be", "if", "that", "an", "and", "at", "by", "for", "in", "is", "it", "no",
    "of", "off", "on", "or", "our", "the", "to", "up", "we", "you", "all", "new", "now", "out", "with", "your", "from",
)  # fmt: skip
_PATTERNS = (
    "9", "99", "99", "999", "9999", "99999", "90%", "99%", "90%AAA", "$9", "$99", "$9.99", "$99.90", "9.99", "99.99",
    "9,999", "99:99", "9am", "99pm", "99/99", "99-99", "#99-99", "A9", "A99", "9A", "99aa", "1999", "2099", "AA99",
    "AAA9999", "AA99AAA", "9AAA999", "AAA-999", "A9A9A9", "999-9999", "(999)", "99999999", "A&A", "A.A.", "v9.9.9",
    "$9,999.00", "2099-09-19", "aaa@aaaa.com", "AAA-99999", "9AA", "A999AAA",
)  # fmt: skip
_JOINTS = "---//&._+:@'"


class Corpus:
    """Draws from word lists, each list as often as any other, and from the words of the real photos."""

    def __init__(self, lists: Sequence[Path], seen: Sequence[str] = ()) -> None:
        words = ([w for _, w in read_lines(path) if len(w) < 16 and w[-2:] != "'s" and " " not in w] for path in lists)
        self._lists = [found for found in words if found]
        self._seen = sorted({word for text in seen for word in text.split()})

    def word(self, random: Random) -> str:
        """One word, as its list spells it; or a number, a code or random letters."""
        kind = random.random()
        if kind < 0.11:
            pools = {"9": string.digits, "A": string.ascii_uppercase, "a": string.ascii_lowercase}
            return "".join(random.choice(pools.get(mark, mark)) for mark in random.choice(_PATTERNS))
        if kind < 0.15:
            return random.choice(_SHORT)
        if kind < 0.22 and self._seen:
            return random.choice(self._seen)
        if kind > 0.92 or not self._lists:  # Nonsense stops the reader from leaning on spelling.
            pool = string.ascii_lowercase + (string.digits + string.punctuation if kind > 0.985 else "")
            return "".join(random.choices(pool, k=random.randint(1, 8)))
        words = random.choice(self._lists)
        word = min(random.choices(words, k=random.choice((1, 1, 2, 4))), key=len)  # Signs favour short words.
        if kind > 0.86:  # names and brands: pronounceable, but in no list
            return word[: random.randint(2, 4)] + random.choice(words)[-random.randint(1, 4) :]
        return word

    def line(self, random: Random, words: int) -> list[str]:
        """Words in one letter case, with some punctuation."""
        if random.random() < 0.05 * words:  # prose
            return [random.choice(_SHORT) if random.random() < 0.4 else self._punctuated(random) for _ in range(words)]
        case = random.choices((str.upper, str.capitalize, str.lower), (5, 3, 2))[0]
        line = [case(self._punctuated(random)) for _ in range(words)]
        if random.random() < 0.04:  # as in SingTel and iPhone
            line[-1] = line[-1][: random.randint(1, 5)] + self.word(random)[:6].capitalize()
        return line

    def _punctuated(self, random: Random) -> str:
        word, kind = self.word(random), random.random()
        if kind < 0.06:
            return word + random.choice((".", ".", ",", ",", "!", "!", ":", "?", "'s", "'s", "*", ";", "..."))
        if kind < 0.085:
            return word[:7] + random.choice(_JOINTS) + self.word(random)[:7]
        if kind < 0.095:
            return random.choice(
                ("({})", '"{}"', "www.{}.com", "{}.com", "@{}", "#{}", "[{}]", "{}(x)", "{}_id")
            ).format(word)
        return word
