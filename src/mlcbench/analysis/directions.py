"""Which end of a criterion is good, for the criteria that are not built in."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from mlcbench.analysis.criteria import BUILT_IN, Criterion
from mlcbench.analysis.words import listing
from mlcbench.errors import InputError

Named = bool | Collection[str]  # some criteria by name, or True for all that the opposite option leaves

_SCORES = (
    "accuracy|acc|auc|auroc|auprc|aupr|precision|recall|sensitivity|specificity|f ?[12]|f ?(score|measure)|"
    "jaccard|iou|dice|n?dcg|m?ap|lrap|mrr|mcc|kappa|r2|exact ?match"
)
_COSTS = "loss|errors?|err|r?mse|mae|brier|fdr|fnr|fpr|coverage|time|runtime|seconds"
# Words that say how or where a criterion was measured. Any other, such as `neg` or `drop`, may turn it round.
_NEUTRAL = (
    "micro|macro|example|instance|samples?|label|based|weighted|balanced|subset|mean|average|averaged|avg|"
    "test|train|val|validation|score|index|rate|roc|pr|ranking|top|at|k"
)
_OF_A_COST = "hamming|log|zero|one(?! minus)|0[ /]1|squared|absolute|root|fit|predict|training|cpu"


def _only(words: str, name: str) -> bool:
    return re.fullmatch(rf"(({words})( ?\d+)?( |$))+", name) is not None


def by_name(name: str) -> bool | None:
    """Whether higher is better; None if the name does not settle it.

    Examples
    --------
    >>> [by_name(name) for name in ("Jaccard", "nDCG@5", "microF1", "micro_f1_loss", "one-error", "fit time")]
    [True, True, True, False, False, False]
    >>> {by_name(name) for name in ("score", "hamming", "neg_log_loss", "1-F1", "accuracy drop", "F1 std")}
    {None}
    """
    text = re.sub("(?<=micro|macro)", " ", name.lower())
    text = re.sub(r"[\s_@()%.-]+", " ", text).strip()
    if re.search(rf"\b({_COSTS})$", text) and _only(f"{_COSTS}|{_OF_A_COST}|{_SCORES}|{_NEUTRAL}", text):
        return False
    if re.search(rf"\b({_SCORES})\b", text) and _only(f"{_SCORES}|{_NEUTRAL}", text):
        return True
    return None


def stated_directions(names: Sequence[str], higher: Named, lower: Named) -> dict[str, bool]:
    """Whether higher is better, for those of the criteria that the two options speak of."""
    up, down = (set() if isinstance(option, bool) else set(option) for option in (higher, lower))
    if unknown := sorted((up | down) - set(names)):
        raise InputError(
            f"There is no criterion {unknown[0]!r} to give a direction. Choose from {listing(names)}."
        )
    if up & down or higher is lower is True:
        raise InputError(
            "--higher-is-better and --lower-is-better overlap. Give each criterion to one of them."
        )
    rest = dict.fromkeys(names, higher is True) if higher is True or lower is True else {}
    return rest | dict.fromkeys(up, True) | dict.fromkeys(down, False)


def maximised(names: Sequence[str], stated: Mapping[str, bool]) -> set[str]:
    """The criteria for which higher is better. Each needs a stated direction, or a name that settles it."""
    higher = {name: stated.get(name, by_name(name)) for name in names}
    if unsettled := [name for name in names if higher[name] is None]:
        raise _question(unsettled, "The name does not tell")
    return {name for name in names if higher[name]}


def with_own_directions(criteria: Sequence[Criterion], higher: Named, lower: Named) -> list[Criterion]:
    """An output folder's criteria. The user's own are losses, but a score's name needs a direction."""
    own = [criterion.name for criterion in criteria if criterion not in BUILT_IN]
    if (higher or lower) and not own:
        raise InputError(
            "Every built-in criterion is a loss, so its direction cannot be set. --as-scores shows F1 in "
            "place of its loss."
        )
    stated = stated_directions(own, higher, lower)
    if doubtful := [name for name in own if name not in stated and by_name(name)]:
        raise _question(doubtful, "Your own criteria are taken as losses, but the name is that of a score")
    return [replace(criterion, higher_is_better=stated.get(criterion.name, False)) for criterion in criteria]


def _question(names: Sequence[str], why: str) -> InputError:
    return InputError(
        f"Is higher or lower better for {listing(map(repr, names))}? {why}. Give --higher-is-better or "
        "--lower-is-better, with the criteria's names or, for all of them, with none."
    )
