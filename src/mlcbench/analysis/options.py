"""The options of `mlcbench report`, which `write_report` and `Study` take as keywords."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mlcbench.analysis.bayesian import ROPE
from mlcbench.analysis.directions import Named
from mlcbench.analysis.paper.views import PUBLISHED_BR_THRESHOLD
from mlcbench.analysis.statistics import ALPHA
from mlcbench.errors import InputError


@dataclass
class ReportOptions:
    """Which results to compare, and how. Where a list is asked for, a single name will do.

    Parameters
    ----------
    against : path, "standard" or "large", optional
        Another output folder, whose methods are ranked too where the data and folds are the same.
    compare : list of str
        The axes along which methods are compared; by default the one that varies.
    where : dict
        From a column to the list of values to keep. Like `rename`, it may also be a list of texts, as on the
        command line.
    criteria : list of str
        The criteria to test and show; by default all.
    headline : str, optional
        The criterion of the leaderboard and the findings.
    baseline : str, optional
        The method that the others are tested against. P-values are adjusted over those pairs only.
    all_pairs : bool
        Test all pairs under `against` too, and not only those of your methods.
    test : {"wilcoxon", "nemenyi"}
        The test for pairs of methods.
    alpha : float
        The level of significance.
    rope : float
        The largest difference in the headline criterion that the Bayesian test takes as practically none.
    rename : dict
        New names for methods, their parts, datasets and criteria.
    as_scores : bool
        Show F1, AUC and the like in place of 1 minus them.
    per_dataset : bool
        Compare the methods on each dataset singly.
    reference : path, optional
        A CSV file of per-dataset means to set ours against.
    higher_is_better, lower_is_better : bool or list of str
        Which criteria of a CSV file, or of your own in a folder, are maximised and minimised: their names,
        or True for all the others.
    published_br : {"fixed", "scut"}
        The threshold rule that BR gets in the "as published" view.
    """

    against: str | Path | None = None
    compare: Sequence[str] = ()
    where: Mapping[str, Sequence[str]] | Sequence[str] = ()
    criteria: Sequence[str] = ()
    headline: str | None = None
    baseline: str | None = None
    all_pairs: bool = False
    test: str = "wilcoxon"
    alpha: float = ALPHA
    rope: float = ROPE
    rename: Mapping[str, str] | Sequence[str] = ()
    as_scores: bool = False
    per_dataset: bool = False
    reference: str | Path | None = None
    higher_is_better: Named = False
    lower_is_better: Named = False
    published_br: str = PUBLISHED_BR_THRESHOLD

    def __post_init__(self) -> None:
        if self.published_br not in ("fixed", "scut"):
            raise InputError(f"published_br must be fixed or scut, not {self.published_br!r}.")
        self.compare, self.criteria = _texts(self.compare or ()), _texts(self.criteria or ())
        if not isinstance(self.rename, Mapping):
            self.rename = _texts(self.rename or ())
        if not isinstance(self.higher_is_better, bool):
            self.higher_is_better = _texts(self.higher_is_better)
        if not isinstance(self.lower_is_better, bool):
            self.lower_is_better = _texts(self.lower_is_better)

    @property
    def conditions(self) -> dict[str, list[str]]:
        """`where`, from a column to its values."""
        if isinstance(self.where, Mapping):
            return {column: _texts(values) for column, values in self.where.items()}
        conditions: dict[str, list[str]] = {}
        for text in _texts(self.where or ()):
            column, equals, values = text.partition("=")
            if not equals:
                raise InputError(f"--where {text} has no value. Write it as COLUMN=VALUE, such as base=j48.")
            conditions.setdefault(column, []).append(values)
        return conditions


def _texts(values: Any) -> list[str]:
    return [str(values)] if isinstance(values, str | int | float) else [str(value) for value in values]
