"""What an ensemble gains over its baseline, on each dataset and on average."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from mlcbench.analysis.criteria import Criterion
from mlcbench.analysis.digits import NO_VALUE, number
from mlcbench.analysis.fold_tests import corrected_error
from mlcbench.analysis.statistics import MIN_DATASETS, Interval, differences
from mlcbench.analysis.words import counted
from mlcbench.errors import InputError

_DIGITS = 4
_MAX_WEIGHTS = 3  # that a line of the table shows


@dataclass(frozen=True, eq=False, repr=False)
class Gain:
    """By how much an ensemble lowers a loss. A positive gain is in its favour.

    Parameters
    ----------
    mean : Interval
        The mean gain over the datasets as `estimate`, with the `low` and `high` ends of its 95% interval.
    datasets : DataFrame
        A row per dataset: the mean losses `baseline` and `ensemble`, and `gain`, `low` and `high`. The ends
        are NaN where there is one fold.
    weights : DataFrame
        A row per dataset and a column per member: its mean share of the mix.
    own : list of str
        The members that are the folder's own.
    verdict : str
        The mean gain and its interval in words.
    """

    mean: Interval
    datasets: pd.DataFrame
    weights: pd.DataFrame
    own: list[str]
    verdict: str

    def table(self) -> tuple[list[str], list[list[str]]]:
        """A header and a line for each dataset, with the largest weights of the folder's own methods."""
        lines = []
        for name, row in self.datasets.iterrows():
            weights = self.weights[self.own].loc[name].sort_values(ascending=False, kind="stable")
            shown = ", ".join(f"{method} {weight:.2f}" for method, weight in weights[:_MAX_WEIGHTS].items())
            losses = (number(row[column], _DIGITS) for column in ("baseline", "ensemble"))
            lines.append([str(name), shown, *losses, _signed(row["gain"]), _ends(row["low"], row["high"])])
        return ["dataset", "weight", "baseline", "ensemble", "gain", "95% interval"], lines

    def __repr__(self) -> str:
        header, lines = self.table()
        return f"{pd.DataFrame(lines, columns=header).to_string(index=False)}\n\n{self.verdict}"


def measure_gain(
    folds: pd.DataFrame, weights: pd.DataFrame, own: list[str], criterion: Criterion, baseline: str
) -> Gain:
    """`folds` has a row for each row of `weights`.

    Its columns are dataset, source, folds_hash, fold, n_train, n_test, and the losses baseline and ensemble.
    Datasets with one `source` are forms of one another, and count once in the mean.
    """
    mean_weights = weights.fillna(0).groupby(folds["dataset"]).mean()
    folds = folds.astype({"baseline": float, "ensemble": float}).dropna()
    if folds.empty:
        raise InputError(f"{criterion.name} has no value in any fold. Choose another --headline.")
    folds["gain"] = differences(folds["ensemble"], folds["baseline"])
    # Seeds that give the same folds test the same rows, so each such fold counts once, by its mean.
    folds = folds.groupby(["dataset", "source", "folds_hash", "fold"], as_index=False).mean()
    by_dataset = folds.groupby("dataset")
    table = by_dataset[["baseline", "ensemble", "gain"]].mean()
    test_to_train = by_dataset["n_test"].sum() / by_dataset["n_train"].sum()
    error = corrected_error(by_dataset["gain"].std(), by_dataset.size(), test_to_train)
    freedom = by_dataset.size() - 1
    table["low"], table["high"] = _t_interval(table["gain"], error, freedom)[1:]

    each = pd.DataFrame({"gain": table["gain"], "error": error, "freedom": freedom})
    each = each.groupby(by_dataset["source"].first()).mean()
    mean, basis = _mean_gain(each["gain"].to_numpy(), each["error"].to_numpy(), each["freedom"].to_numpy())
    where = f"over {counted(len(each), 'dataset')}" if len(table) > 1 else f"on {table.index[0]}"
    verdict = f"Against {baseline}, the ensemble's mean gain in {criterion.title} {where} is "
    verdict += _signed(mean.estimate)
    if np.isnan(mean.low):
        verdict += ". A dataset with one fold gives no interval."
    else:
        outcome = "It is better" if mean.low > 0 else "It is worse" if mean.high < 0 else "No gain is shown"
        verdict += f" (95% interval {_ends(mean.low, mean.high)}, from {basis}). {outcome}."
    return Gain(mean, table, mean_weights, own, verdict)


def _mean_gain(gains: np.ndarray, errors: np.ndarray, freedoms: np.ndarray) -> tuple[Interval, str]:
    """The mean over datasets, and what its interval rests on."""
    n = len(gains)
    if n >= MIN_DATASETS:
        ends = _t_interval(gains.mean(), gains.std(ddof=1) / np.sqrt(n), n - 1)
        return Interval(*map(float, ends)), "the spread between datasets"
    variance = np.sum(errors**2)
    # Welch and Satterthwaite's degrees of freedom. With no spread, any number gives an interval of no width.
    freedom = variance**2 / np.sum(errors**4 / freedoms) if variance > 0 else 1
    ends = _t_interval(gains.mean(), np.sqrt(variance) / n, freedom)
    return Interval(*map(float, ends)), "the spread between folds, so for this data only"


def _t_interval(mean: Any, error: Any, freedom: Any) -> tuple[Any, Any, Any]:
    half = error * stats.t.ppf(0.975, freedom)
    return mean, mean - half, mean + half


def _signed(value: float) -> str:
    return number(value, _DIGITS, signed=True)


def _ends(low: float, high: float) -> str:
    return NO_VALUE if np.isnan(low) else f"{_signed(low)} to {_signed(high)}"
