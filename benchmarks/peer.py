"""RapidOCR, and the best way found to search its text. As a program, it prints each photo's lines as JSON."""

import json
import os
import re
import sys

import numpy as np


def engine():
    """With the angle classifier off, which is its faster setting, and with no line dropped for its score."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    from rapidocr import RapidOCR

    return RapidOCR(params={"Global.use_cls": False, "Global.text_score": 0.0, "Global.log_level": "error"})


def read(ocr, image):
    result = ocr(image)
    return list(zip(result.txts or (), result.scores or (), strict=True))


def fuzzy_scores(queries, lines):
    """The best Levenshtein similarity to any word, plus the best partial ratio to any line."""
    from rapidfuzz import fuzz, process
    from rapidfuzz.distance import Levenshtein

    from textspot.plugin import fold

    texts = [fold(text) for text, _ in lines] or [""]
    words = [word for text in texts for word in re.findall("[a-z0-9]+", text)] or [""]
    by_word = process.cdist(queries, words, scorer=Levenshtein.normalized_similarity)
    long_enough = np.minimum(np.array([len(text) for text in texts]) / np.array([[len(q)] for q in queries]), 1)
    by_line = process.cdist(queries, texts, scorer=fuzz.partial_ratio) / 100 * long_enough
    return by_word.max(axis=1) + by_line.max(axis=1)


def exact_matches(queries, lines):
    """Whole words in the lines that pass its default score limit."""
    from textspot.plugin import fold

    words = {word for text, score in lines if score >= 0.5 for word in re.findall("[a-z0-9]+", fold(text))}
    return np.array([query in words for query in queries])


if __name__ == "__main__":
    ocr = engine()
    for path in sys.argv[1:]:
        print(json.dumps(read(ocr, path)))
