"""The criteria, the axes along which methods differ, and how both are written for readers."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

# `settings` holds what a sweep changed outside the five config groups, such as inner_folds.
AXES = ("transformation", "base", "correction", "threshold", "rules", "settings")

# The choices in reading order, baselines first.
_CHOICES = {
    "transformation": {"br": "BR", "lpw": "LPW", "chain": "Chain", "mlknn": "ML-kNN", "native": "Native"},
    "base": {
        "j48": "J48",
        "svm": "SVM",
        "nb": "NB",
        "knn": "KNN",
        "linear_svm": "Linear SVM",
        "logistic": "Logistic",
        "forest": "Forest",
        "extra_trees": "Extra trees",
        "lightgbm": "LightGBM",
        "none": "no base",
    },
    "correction": {"none": "uncorrected", "bmc": "BMC", "scm": "SCM"},
    "threshold": {"fixed": "fixed", "scut": "S-Cut", "lca": "LCA", "own": "own decision"},
    "rules": {"none": "no rules", "lcs": "LCS", "lrwar": "LRwAR", "lrwar_fill": "LRwAR fill", "irar": "IRAR"},
    "settings": {"default": "default"},
}


@dataclass(frozen=True)
class Criterion:
    """A column of scores: its name, how tables write it, and which end is good."""

    name: str
    title: str
    higher_is_better: bool = False

    @property
    def sign(self) -> int:
        """The factor that turns a score into a loss."""
        return -1 if self.higher_is_better else 1

    @property
    def direction(self) -> str:
        return "higher is better" if self.higher_is_better else "a loss: lower is better"


LOSSES = (
    Criterion("hamming_loss", "Hamming loss"),
    Criterion("zero_one_loss", "zero-one loss"),
    *(
        Criterion(f"{average}_{name}", f"{average} {title}")
        for average in ("example", "macro", "micro")
        for name, title in (("fdr", "FDR"), ("fnr", "FNR"), ("f1_loss", "F1 loss"))
    ),
)


def key_criteria(criteria: Iterable[Criterion]) -> list[Criterion]:
    """The few criteria for figures that have no room for all: those that are not half of a trade-off."""
    given = list(criteria)
    names = ("hamming_loss", "zero_one_loss", "macro_f1_loss", "micro_f1_loss")
    return [criterion for criterion in given if criterion.name in names] or given[:4]


def directions(criteria: Iterable[Criterion]) -> str:
    """One sentence that says which end of each criterion is good."""
    given = list(criteria)
    higher = [criterion.title for criterion in given if criterion.higher_is_better]
    if not higher:
        return "Every criterion is a loss: lower is better."
    if len(higher) == len(given):
        return "Higher is better for every criterion."
    return f"Higher is better for {listing(higher)}; the other criteria are losses, where lower is better."


def level_title(axis: str, level: str) -> str:
    """How a level is written: `scm [epsilon=0.1]` becomes `SCM [epsilon=0.1]`. Users' names stay."""
    choice, bracket, settings = level.partition(" [")
    return _CHOICES.get(axis, {}).get(choice, choice) + bracket + settings


def level_order(axis: str, level: str) -> tuple[int, list[str | float]]:
    """A sort key that puts the baseline first and the known choices in the paper's order."""
    known = list(_CHOICES.get(axis, {}))
    choice = level.partition(" [")[0]
    pieces = re.split(r"(\d+(?:\.\d+)?)", level.removesuffix("]"))  # so that C=2 comes before C=10
    natural = [float(piece) if i % 2 else piece for i, piece in enumerate(pieces)]
    return (known.index(choice) if choice in known else len(known), natural)


def levels_title(levels: Mapping[str, str]) -> str:
    """A title for one level of each of several axes, such as `LPW / J48`."""
    shown = {axis: level for axis, level in levels.items() if (axis, level) != ("base", "none")} or levels
    return " / ".join(level_title(axis, level) for axis, level in shown.items())


def rival_titles(rivals: Sequence[Mapping[str, str]]) -> list[str]:
    """`levels_title` for each method of a comparison. Rules do not repeat the baseline's threshold."""
    with_rules = [levels for levels in rivals if levels.get("rules", "none") != "none"]
    plain = [levels for levels in rivals if levels not in with_rules]
    thresholds = {levels.get("threshold") for levels in with_rules}
    implied = len(thresholds) == 1 and bool(plain) and plain[0].get("threshold") in thresholds
    return [
        levels_title(
            {k: v for k, v in levels.items() if not (k == "threshold" and implied and levels in with_rules)}
        )
        for levels in rivals
    ]


def listing(items: Iterable[str], most: int | None = None) -> str:
    """`a, b and c`; past `most` items, the rest is counted."""
    words = list(items)
    if most is not None and len(words) > most + 1:
        words = [*words[:most], f"{len(words) - most} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def counted(n: int, noun: str, plural: str = "") -> str:
    """`1 dataset`, `2 datasets`."""
    return f"{n:,} {noun if n == 1 else plural or noun + 's'}"
