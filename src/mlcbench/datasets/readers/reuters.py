"""Reuters-21578, Distribution 1.0, as term counts with two ontologies: topics and places."""

import html
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from sklearn.preprocessing import MultiLabelBinarizer

from mlcbench.datasets.dataset import Dataset
from mlcbench.datasets.terms import count_terms
from mlcbench.datasets.text import read_text

_GROUPS = ("topics", "places")


def read_reuters(name: str, paths: Sequence[Path]) -> Dataset:
    """The stories of the Lewis split that have both a topic and a place.

    The files are not well-formed XML, but they are regular enough for regular expressions.
    """
    texts, label_sets, in_test = [], [], []
    for path in paths:
        pattern = r'<REUTERS [^>]*LEWISSPLIT="(TRAIN|TEST)"(.*?)</REUTERS>'
        for split, story in re.findall(pattern, read_text(path, "latin-1"), re.DOTALL):
            labels = [[f"{g}/{tag}" for tag in _inside("D", _inside(g.upper(), story)[0])] for g in _GROUPS]
            if all(labels):
                # The dateline names the place outright, so it stays out. Unprocessed stories have only TEXT.
                parts = _inside("TITLE", story) + _inside("BODY", story) or _inside("TEXT", story)
                texts.append(html.unescape(" ".join(parts)))
                label_sets.append({label for group in labels for label in group})
                in_test.append(split == "TEST")
    (X, vocabulary), binarizer = count_terms(texts, terms), MultiLabelBinarizer()
    Y = binarizer.fit_transform(label_sets).astype(np.int8)
    names = binarizer.classes_.tolist()
    groups = {g: [j for j, label in enumerate(names) if label.startswith(f"{g}/")] for g in _GROUPS}
    return Dataset(name, X, Y, vocabulary, names, groups, np.flatnonzero(in_test), term_counts=True)


def _inside(tag: str, text: str) -> list[str]:
    return re.findall(rf"<{tag}(?: [^>]*)?>(.*?)</{tag}>", text, re.DOTALL)


def terms(text: str) -> list[str]:
    """Words of two letters or more, without stop words, stemmed by Harman's (1991) plural rules.

    >>> terms("The companies' 3 prices and losses in U.S. business")
    ['company', 'price', 'losse', 'business']
    """
    words = [word for word in re.findall(r"[a-z]{2,}", text.lower()) if word not in ENGLISH_STOP_WORDS]
    return list(map(_stem, words))


def _stem(word: str) -> str:
    if word.endswith("ies") and not word.endswith(("aies", "eies")):
        return word[:-3] + "y"
    return word[:-1] if word.endswith("s") and not word.endswith(("us", "ss")) else word
