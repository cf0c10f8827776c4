"""What a comparison cannot use, as the dataset, the folds that it does use, and the reason."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from mlcbench.analysis.criteria import Criterion
from mlcbench.analysis.words import listing

_NO_VALUES = "values are missing for"


def missing_values(
    counts: pd.DataFrame, n_folds: pd.Series, criteria: Sequence[Criterion]
) -> Iterator[tuple[str, int, str]]:
    """The criteria that have fewer folds than the others."""
    for dataset, row in counts[counts.lt(n_folds, axis="index").any(axis="columns")].iterrows():
        for used in sorted(set(row) - {n_folds[dataset]}):
            titles = listing((c.title for c in criteria if row[c.name] == used), most=8)
            yield dataset, used, f"{_NO_VALUES} {titles}; other criteria are not affected"


def lacks_values(reasons: pd.Series) -> pd.Series:
    """Which reasons concern some criteria only."""
    return reasons.astype(str).str.startswith(_NO_VALUES)


def missing_folds(
    rows: pd.DataFrame,
    finished: pd.DataFrame,
    n_folds: pd.Series,
    titles: Mapping[str, str],
    failures: pd.DataFrame,
) -> Iterator[tuple[str, int, str]]:
    """The datasets on which not every method finished every fold. One that ranks last there costs no fold."""
    expected = rows.drop_duplicates(["dataset", "seed", "fold"]).groupby("dataset").size()
    if "n_folds" in rows:
        planned = rows.groupby(["dataset", "seed"])["n_folds"].max().groupby("dataset").sum()
        expected = np.maximum(expected, planned)
    done = finished.groupby(["dataset", "method"]).size().to_dict()
    for dataset, total in expected.items():
        if (used := int(n_folds.get(dataset, 0))) == total:
            continue
        failed = failures[failures["dataset"] == dataset]
        last, lost = set(failed["method"][failed["last"]]), failed["folds"][~failed["last"]].max()
        counts = {title: done.get((dataset, m), 0) for m, title in titles.items() if m not in last}
        if not counts:
            continue
        behind = [f"{title} has {count}" for title, count in counts.items() if count < total]
        if used + lost == total:
            reason = f"every method failed in {lost} of {total} folds"
        elif set(counts.values()) == {used}:
            reason = f"these results have only {used} of {total} folds"  # pending, or cut by --where
        elif min(counts.values()) > used:
            reason = "the methods ran on different data, splits or folds"
        elif total == 1:
            reason = f"scores are missing for {listing((t for t in counts if not counts[t]), most=4)}"
        else:
            reason = f"of {total} folds, {listing(behind, most=4)}"
        yield dataset, used, reason
