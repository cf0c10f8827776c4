"""What a method gets wrong on one dataset, from its stored decisions."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from mlcbench.analysis.failures import has_failed
from mlcbench.results.decisions import Decisions, read_decisions


def pooled_decisions(rows: pd.DataFrame, folders: Sequence[Path]) -> Decisions | None:
    """Those of one method's folds together; None unless every fold has them."""
    if "key" not in rows or has_failed(rows).any():
        return None
    folds = []
    for row in rows.sort_values("fold").to_dict("records"):
        if not (found := next(filter(None, (read_decisions(folder, row) for folder in folders)), None)):
            return None
        folds.append(found)
    of_rows = ("truth", "predicted", "squared_errors", "lines", "in_test_part")
    joined: dict[str, Any] = {
        name: np.concatenate([getattr(fold, name) for fold in folds]) for name in of_rows
    }
    return folds[0]._replace(**joined, bins=np.sum([fold.bins for fold in folds], axis=0))


def label_f1(hits: ArrayLike, support: pd.Series, predicted: pd.Series) -> pd.Series:
    """Each label's F1, from its counts of rows. NaN for a label that is never true and never predicted."""
    return 2 * np.asarray(hits) / (support + predicted)


def label_scores(decisions: Decisions) -> pd.DataFrame:
    """A row per label, the largest first: label, support, predicted, precision, recall and f1. 0/0 is NaN."""
    truth, predicted = decisions.truth, decisions.predicted
    table = pd.DataFrame(
        {"label": decisions.labels, "support": truth.sum(axis=0), "predicted": predicted.sum(axis=0)}
    )
    hits = (truth & predicted).sum(axis=0)
    table = table.assign(
        precision=hits / table["predicted"],
        recall=hits / table["support"],
        f1=label_f1(hits, table["support"], table["predicted"]),
    )
    return table.sort_values("support", ascending=False, kind="stable")


def confusions(decisions: Decisions, most: int) -> pd.DataFrame:
    """The `rows` with one label `missed` and another wrongly `added`, and all `misses` of the first."""
    from scipy import sparse  # slow to import

    missed, added = _errors(decisions)
    counts = (sparse.csc_array(missed, dtype=np.int64).T @ sparse.csc_array(added, dtype=np.int64)).tocoo()
    top = np.lexsort((counts.col, counts.row, -counts.data))[:most]
    names, first = np.array(decisions.labels), counts.row[top]
    columns = {"missed": names[first], "added": names[counts.col[top]], "rows": counts.data[top]}
    return pd.DataFrame(columns | {"misses": missed.sum(axis=0)[first]})


def worst_rows(decisions: Decisions, most: int) -> pd.DataFrame:
    """The rows with the most `wrong` labels, and among equals the largest squared error of their scores."""
    missed, added = _errors(decisions)
    n_wrong, names = (missed | added).sum(axis=1), np.array(decisions.labels)
    top = [row for row in np.lexsort((-decisions.squared_errors, -n_wrong))[:most] if n_wrong[row]]
    columns = {
        "line": decisions.lines[top],
        "in_test_part": decisions.in_test_part[top],
        "wrong": n_wrong[top],
        "missed": [names[missed[row]].tolist() for row in top],
        "added": [names[added[row]].tolist() for row in top],
    }
    return pd.DataFrame(columns)


def calibration(decisions: Decisions) -> pd.DataFrame:
    """For each tenth of [0, 1] that has scores: their `count`, their mean `score`, and the share `true`."""
    count, total, n_true = decisions.bins[decisions.bins[:, 0] > 0].T
    return pd.DataFrame({"count": count, "score": total / count, "true": n_true / count})


def _errors(decisions: Decisions) -> tuple[np.ndarray, np.ndarray]:
    """The false negatives and the false positives."""
    return decisions.truth & ~decisions.predicted, ~decisions.truth & decisions.predicted
