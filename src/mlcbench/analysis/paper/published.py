"""Set our results beside the paper's tables, and beside anyone's per-dataset means."""

import tomllib
from collections.abc import Iterable, Sequence
from importlib.resources import files
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mlcbench.analysis.compared import Comparison
from mlcbench.analysis.comparison import compare_groups
from mlcbench.analysis.criteria import BUILT_IN, LOSSES
from mlcbench.analysis.failures import has_failed
from mlcbench.analysis.pairs import Procedure
from mlcbench.analysis.paper.views import PAPER_CHOICES, PUBLISHED_BR_THRESHOLD, select_view
from mlcbench.analysis.scores import read_values
from mlcbench.analysis.statistics import ALPHA

CORRECTIONS = PAPER_CHOICES["correction"]
_REFERENCE_KEYS = ["dataset", "transformation", "base", "correction", "metric"]


def _printed() -> dict[str, Any]:
    return tomllib.loads(
        files("mlcbench.analysis.paper").joinpath("paper_tables.toml").read_text(encoding="utf-8")
    )


def paper_datasets() -> list[str]:
    """The names of the 29 datasets of Trajdos & Majak (2018)."""
    return _printed()["datasets"]


def paper_tables() -> pd.DataFrame:
    """Tables 3 to 10 of Trajdos & Majak (2018): a row for each of the 264 pairwise tests.

    `decision` is 1 where the printed p-value is below 0.05 and b has the better average rank, -1 where a
    has, and otherwise 0.
    """
    records = []
    for table in _printed()["table"]:
        for criterion in LOSSES:
            printed = table[criterion.name]
            rank = dict(zip(CORRECTIONS, printed["ranks"], strict=True))
            for (a, b), p in zip(combinations(CORRECTIONS, 2), printed["wilcoxon"], strict=True):
                records.append(
                    {
                        "table": table["number"],
                        "transformation": table["transformation"],
                        "base": table["base"],
                    }
                    | {"criterion": criterion.name, "a": a, "b": b, "rank_a": rank[a], "rank_b": rank[b]}
                    | {"friedman_p_holm": printed["friedman"], "p_holm": p}
                    | {"decision": int(np.sign(rank[a] - rank[b])) * (p < ALPHA)}
                )
    return pd.DataFrame(records)


def paper_comparisons(
    results: pd.DataFrame, view: str, br_threshold: str = PUBLISHED_BR_THRESHOLD
) -> list[Comparison]:
    """The comparisons of a view that the paper has a table for: its datasets and unchanged methods.

    As in the paper, 0/0 follows Mulan's rule, and Wilcoxon's test drops the tied datasets.
    """
    rows = results[
        results["dataset"].isin(paper_datasets())
        & results["transformation"].isin(PAPER_CHOICES["transformation"])
        & results["base"].isin(PAPER_CHOICES["base"])
        & results["correction"].isin(CORRECTIONS)
        & (results["rules"] == "none")
        & (results["settings"] == "default")
        & (results["zero_division"] == "mulan")
    ]
    comparisons = compare_groups(select_view(rows, view, br_threshold), procedure=Procedure(drop_ties=True))
    return [comparison for comparison in comparisons if tuple(comparison.methods) == CORRECTIONS]


def paper_agreement(comparisons: Iterable[Comparison]) -> pd.DataFrame:
    """Our Wilcoxon decisions beside the paper's, for those of `paper_comparisons` that can be tested.

    The paper's columns end in `_paper`. `agrees` is true where neither finds a difference, or both find
    the same method better. As in the paper's tables, the Friedman test is not asked.
    """
    ours = []
    for comparison in (comparison for comparison in comparisons if comparison.testable):
        pairs = comparison.pairs[["criterion", "a", "b", "friedman_p_holm", "p_adjusted", "decision"]]
        pairs = pairs.rename(columns={"p_adjusted": "p_holm"})  # as in `paper_tables`
        rank = comparison.ranks.stack().to_dict()
        ranks = {
            f"rank_{s}": [rank[key] for key in zip(pairs["criterion"], pairs[s], strict=True)] for s in "ab"
        }
        ours.append(pairs.assign(**comparison.group, **ranks, n_datasets=comparison.n_datasets))
    if not ours:
        return pd.DataFrame()
    keys = ["transformation", "base", "criterion", "a", "b"]
    both = paper_tables().merge(pd.concat(ours), on=keys, suffixes=("_paper", ""))
    return both.assign(agrees=both["decision"] == both["decision_paper"])


def load_reference(path: str | Path) -> pd.DataFrame:
    """Read per-dataset means with the columns dataset, transformation, base, correction, metric and value."""
    return read_values(Path(path), _REFERENCE_KEYS)[[*_REFERENCE_KEYS, "value"]].dropna()


def against_reference(results: pd.DataFrame, reference: pd.DataFrame) -> pd.DataFrame:
    """Our mean under each threshold rule (`ours`) beside the reference's (`theirs`), wherever both exist.

    Select a view from the result with `views.in_view`. `match` says how near our copy of the dataset is to
    the paper's, and `n_folds` how many folds our mean has.
    """
    rows = results[(results["rules"] == "none") & (results["settings"] == "default")]
    # A mean over only the folds that a method survived is not comparable.
    rows = rows[~has_failed(rows).groupby([rows["dataset"], rows["method"]]).transform("any")]
    keys = [*_REFERENCE_KEYS[:-1], "threshold", "match"]
    groups = rows.assign(match=rows.get("match", "")).groupby(keys, dropna=False)
    means = groups[[c.name for c in BUILT_IN if c.name in rows]].mean().assign(n_folds=groups.size())
    ours = means.reset_index().melt([*keys, "n_folds"], var_name="metric", value_name="ours")
    ours = ours.dropna(subset="ours")
    both = ours.merge(reference.rename(columns={"value": "theirs"}), on=_REFERENCE_KEYS)
    return both.assign(difference=both["ours"] - both["theirs"]).rename(columns={"metric": "criterion"})


def reference_distance(
    matched: pd.DataFrame, by: Sequence[str] = ("transformation", "correction", "threshold")
) -> pd.DataFrame:
    """The median absolute difference in rows of `against_reference`, with a column per criterion."""
    distance = matched.assign(distance=matched["difference"].abs())
    return distance.pivot_table("distance", index=list(by), columns="criterion", aggfunc="median")
