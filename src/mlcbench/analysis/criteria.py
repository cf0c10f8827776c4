"""The criteria of a report, and how they are written for readers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from mlcbench import metrics
from mlcbench.analysis.words import listing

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
    found = metrics.TABLE[name]
    return f"{found.title} loss" if found.complement else found.title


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


def direction_sentence(criteria: Iterable[Criterion]) -> str:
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
