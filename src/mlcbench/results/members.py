"""The stored scores that an ensemble mixes: for each result, those of the option that it was decided from."""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mlcbench.conditions import NO_CONDITION
from mlcbench.results.schema import USED_PART, Row
from mlcbench.results.scores import read_scores
from mlcbench.scores import Option, ScoredTestRows, Scores


class Member(NamedTuple):
    """One method in one outer fold."""

    row: Row
    scores: Scores
    out_of_fold: np.ndarray
    test: ScoredTestRows

    def equals(self, other: "Member") -> bool:
        return np.array_equal(self.out_of_fold, other.out_of_fold) and np.array_equal(
            self.test.answer.scores, other.test.answer.scores
        )


def can_be_member(row: Row) -> bool:
    """Not an ensemble, whose training scores are not out of fold; nor a fit on changed training rows."""
    return row["origin"] != "ensemble" and row["condition"] == NO_CONDITION


def read_member(root: Path, row: Row) -> Member | None:
    """None if the folder has no out-of-fold scores for this result."""
    stored = row["scores_key"] and read_scores(root, row["scores_key"])
    if not stored:
        return None
    # A file may be left from before an edit, if the later run kept no scores.
    parts = json.loads(row["parts"])
    if any(parts.get(USED_PART + label, value) != value for label, value in stored.used.items()):
        return None
    scores = stored.scores
    for option, test in scores.test.items():
        if option in scores.out_of_fold and (not scores.has_options or _is_chosen(option, scores, row)):
            return Member(row, scores, scores.out_of_fold[option].scores, test)
    return None


def _is_chosen(option: Option, scores: Scores, row: Row) -> bool:
    is_candidate = option.candidate is None or scores.candidates[option.candidate] == row["chosen"]
    beta = None if row["beta"] is None or np.isnan(row["beta"]) else row["beta"]
    return is_candidate and option.beta == beta
