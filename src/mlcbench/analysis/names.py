"""The criteria, the axes along which methods differ, and how both are written for readers."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType

from mlcbench import metrics

# `settings` holds what a sweep changed outside the five config groups, such as inner_folds.
AXES = ("transformation", "base", "correction", "threshold", "rules", "settings")

# The choices in reading order, baselines first.
_CHOICES = {
    "transformation": {
        "br": "BR",
        "lpw": "LPW",
        "chain": "Chain",
        "ecc": "ECC",
        "lp": "LP",
        "rakel": "RAkEL",
        "clr": "CLR",
        "mlknn": "ML-kNN",
        "native": "Native",
    },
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
    "correction": {"none": "uncorrected", "bmc": "BMC", "scm": "SCM", "scm_adaptive": "SCM adaptive"},
    "threshold": {"fixed": "fixed", "scut": "S-Cut", "lca": "LCA", "own": "own decision"},
    "rules": {"none": "no rules", "lcs": "LCS", "lrwar": "LRwAR", "lrwar_fill": "LRwAR fill", "irar": "IRAR"},
    "settings": {"default": "default"},
}
# The levels that a method's own name leaves unsaid.
_PLAIN = {
    ("base", "none"),
    ("correction", "none"),
    ("threshold", "own"),
    ("rules", "none"),
    ("settings", "default"),
}
# The class is the first bare word among the settings. A later one is a nested class, or part of a list.
_OWN_CLASS = re.compile(r"(?:sklearn|custom) \[((?:\w+=[^,]*, )*)([^\W\d]\w*)(?:, (.*))?\]")

# From a name or title to the user's own for it.
Renamed = Mapping[str, str]
UNCHANGED: Renamed = MappingProxyType({})
# Keeps the column of a score apart from those that have a meaning, such as `fold` and `beta`.
SCORE = "score:"


@dataclass(frozen=True)
class Criterion:
    """A column of scores: its name, how tables write it, and which end is good."""

    name: str
    title: str
    higher_is_better: bool = False

    @property
    def key(self) -> str:
        """The name that users give and CSV files hold."""
        return self.name.removeprefix(SCORE)

    @property
    def sign(self) -> int:
        """The factor that turns a score into a loss."""
        return -1 if self.higher_is_better else 1

    @property
    def direction(self) -> str:
        return "higher is better" if self.higher_is_better else "a loss: lower is better"


def _loss_title(name: str) -> str:
    average, _, kind = name.rpartition("_")
    if kind in ("fdr", "fnr"):
        return f"{average} {kind.upper()}"
    return metrics.TABLE[name].title + " loss" * metrics.TABLE[name].complement


BUILT_IN = tuple(Criterion(name, _loss_title(name)) for name in metrics.TABLE)
LOSSES = tuple(criterion for criterion in BUILT_IN if criterion.name in metrics.CRITERIA)  # the paper's
# For each loss that is 1 minus a score, that score.
SCORES = {
    name: Criterion(
        SCORE + (name.removesuffix("_loss") if name.endswith("_loss") else found.title.replace(" ", "_")),
        found.title,
        higher_is_better=True,
    )
    for name, found in metrics.TABLE.items()
    if found.complement
}


def stored_name(criterion: Criterion) -> str:
    """The column of `metrics/` that a criterion comes from."""
    return next((name for name, score in SCORES.items() if score.name == criterion.name), criterion.name)


def key_criteria(criteria: Iterable[Criterion]) -> list[Criterion]:
    """The few criteria for places that have no room for all: those that are not half of a trade-off."""
    given = list(criteria)
    names = ("micro_f1_loss", "macro_f1_loss", "hamming_loss", "zero_one_loss")
    return [criterion for name in names for criterion in given if stored_name(criterion) == name] or given[:4]


def default_headline(criteria: Sequence[Criterion]) -> Criterion:
    """Micro F1, or else the first."""
    return next((c for c in criteria if stored_name(c) == "micro_f1_loss"), criteria[0])


def leading(first: Criterion, criteria: Iterable[Criterion]) -> list[Criterion]:
    """The criteria with the given one in front."""
    return list(dict.fromkeys([first, *criteria]))


def directions(criteria: Iterable[Criterion]) -> str:
    """One sentence that says which end of each criterion is good."""
    given = list(criteria)
    higher = [criterion.title for criterion in given if criterion.higher_is_better]
    if not higher:
        return "Every criterion is a loss: lower is better."
    if len(higher) == len(given):
        return "Higher is better for every criterion."
    if len(higher) > len(given) / 2:
        lower = [criterion.title for criterion in given if not criterion.higher_is_better]
        return f"Lower is better for {listing(lower)}, and higher for the other criteria."
    return f"Higher is better for {listing(higher)}; the other criteria are losses, where lower is better."


def level_title(axis: str, level: str, renamed: Renamed = UNCHANGED) -> str:
    """How a level is written: `scm [epsilon=0.1]` becomes `SCM [epsilon=0.1]`. Users' names stay."""
    if axis not in AXES:
        return f"{axis}={level}" if axis == "zero_division" else level
    choice, bracket, settings = level.partition(" [")
    title = _CHOICES[axis].get(choice, choice)
    whole = renamed.get(level) or renamed.get(title + bracket + settings)
    return whole or (renamed.get(choice) or renamed.get(title, title)) + bracket + settings


def level_order(axis: str, level: str) -> tuple[int, list[str | float]]:
    """A sort key that puts the baseline first and the known choices in the paper's order."""
    known = list(_CHOICES.get(axis, {}))
    choice = level.partition(" [")[0]
    pieces = re.split(r"(\d+(?:\.\d+)?)", level.removesuffix("]"))  # so that C=2 comes before C=10
    natural = [float(piece) if i % 2 else piece for i, piece in enumerate(pieces)]
    return (known.index(choice) if choice in known else len(known), natural)


def levels_title(levels: Mapping[str, str], renamed: Renamed = UNCHANGED) -> str:
    """A title for one level of each of several axes, such as `LPW / J48`."""
    shown = {axis: level for axis, level in levels.items() if (axis, level) != ("base", "none")} or levels
    return " / ".join(level_title(axis, level, renamed) for axis, level in shown.items())


def rival_titles(rivals: Sequence[Mapping[str, str]], renamed: Renamed = UNCHANGED) -> list[str]:
    """`levels_title` for each method of a comparison. Rules do not repeat the baseline's threshold."""
    with_rules = [levels for levels in rivals if levels.get("rules", "none") != "none"]
    plain = [levels for levels in rivals if levels not in with_rules]
    thresholds = {levels.get("threshold") for levels in with_rules}
    implied = len(thresholds) == 1 and bool(plain) and plain[0].get("threshold") in thresholds
    return [
        levels_title(
            {k: v for k, v in levels.items() if not (k == "threshold" and implied and levels in with_rules)},
            renamed,
        )
        for levels in rivals
    ]


def method_title(levels: Mapping[str, str], renamed: Renamed = UNCHANGED) -> str:
    """A whole method's name, which leaves out what it does not do. A user's class goes by its own name.

    Examples
    --------
    >>> method_title({"transformation": "br", "base": "j48", "correction": "none", "rules": "irar"})
    'BR / J48 / IRAR'
    >>> method_title({"transformation": "native", "base": "sklearn [Mine, C=2]", "settings": "default [a=1]"})
    'Mine [C=2] [a=1]'
    >>> method_title({"transformation": "br", "base": "sklearn [A=1, Bagging, MLP, sizes=[10, 20, 30]]"})
    'BR / Bagging [A=1, MLP, sizes=[10, 20, 30]]'
    """
    titles = {a: level_title(a, level, renamed) for a, level in levels.items() if (a, level) not in _PLAIN}
    for axis in ("transformation", "base"):
        if own := _OWN_CLASS.fullmatch(titles.get(axis, "")):
            settings = (own[1] + (own[3] or "")).removesuffix(", ")
            titles[axis] = renamed.get(own[2], own[2]) + (f" [{settings}]" if settings else "")
            if axis == "base" and titles.get("transformation") == "Native":
                del titles["transformation"]
    settings = titles.pop("settings", "").removeprefix("default").replace(" [tuning=grid]", ", tuned")
    return " / ".join(titles.values()) + (settings if settings[:1] in " ," else f" / {settings}")


def listing(items: Iterable[str], most: int | None = None) -> str:
    """`a, b and c`; past `most` items, the rest is counted."""
    words = list(items)
    if most is not None and len(words) > most + 1:
        words = [*words[:most], f"{len(words) - most} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def counted(n: int, noun: str, plural: str = "") -> str:
    """`1 dataset`, `2 datasets`."""
    return f"{n:,} {noun if n == 1 else plural or noun + 's'}"
