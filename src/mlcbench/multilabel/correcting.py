"""From a stage's fits to label scores: the correction at each β, and then the transformation's votes."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mlcbench.compiling import compiled
from mlcbench.corrections import Correction, Local
from mlcbench.corrections.local import local_views
from mlcbench.corrections.neighbourhood import NEIGHBOURHOODS
from mlcbench.errors import InputError, check_choice, check_number, checked_grid
from mlcbench.multilabel.stages import Stage
from mlcbench.multilabel.transformation import Transformation
from mlcbench.numerics import Array, Matrix, blocks
from mlcbench.scores import LabelScores
from mlcbench.timing import Stopwatch

PAPER_BETAS = (2.0, 2.9, 3.8, 4.7, 5.6, 6.5, 7.4, 8.3, 9.2, 10.1, 11.0)


class NeighbourSettings(NamedTuple):
    """Which rows a query is weighed against, and how: the last arguments of `local_views`."""

    kind: str
    max_rows: int | None
    seed: int


class Setting(NamedTuple):
    """One way to score: a correction at one β. None stands for no correction."""

    correction: Correction
    neighbours: NeighbourSettings
    beta: float


@dataclass(frozen=True)
class CorrectionGrid:
    """A correction with its values of β."""

    correction: Correction | None = None
    beta: tuple[float, ...] = PAPER_BETAS
    neighbourhood: str = "paper"
    optional: bool = False  # whether the inner folds may choose no correction
    max_rows: int | None = None
    seed: int = 0  # of the sample that `max_rows` takes

    def __post_init__(self) -> None:
        object.__setattr__(self, "beta", checked_grid("beta", self.beta, 0))
        check_choice("neighbourhood", self.neighbourhood, NEIGHBOURHOODS)
        check_choice("optional", self.optional, (True, False))
        if self.max_rows is not None:
            check_number("max_rows", self.max_rows, 2, whole=True)
        usable = callable(self.correction) and isinstance(self.correction, Hashable)
        if self.correction is not None and not usable:
            raise InputError(f"{self.correction!r} must be callable and hashable, such as a frozen dataclass")

    @property
    def betas(self) -> list[float | None]:
        """In the order in which they win ties. None stands for no correction."""
        if self.correction is None:
            return [None]
        betas = [float(beta) for beta in self.beta]
        return [None, *betas] if self.optional else [*betas]

    def at(self, beta: float | None) -> Setting | None:
        if self.correction is None or beta is None:
            return None
        return Setting(self.correction, NeighbourSettings(self.neighbourhood, self.max_rows, self.seed), beta)


def accounts_of(settings: Iterable[Setting | None]) -> list[Hashable]:
    """The stopwatch's accounts that these settings pay for. Work that several share has its own account."""
    accounts: list[Hashable] = []
    for setting in settings:
        accounts.append(setting)  # correcting and combining
        if setting is not None:
            # Copying a stage's rows, their distances, and the local matrices at this β.
            accounts += ["rows", setting.neighbours, (setting.neighbours, setting.beta)]
    return accounts


@compiled()
def _tidy(posterior: Array, support: Array) -> tuple[Array, int]:
    """`without_noise` and a count of the invalid values, in one pass over what may be thousands of problems.

    The rounding keeps ties from hanging on the order of a matrix product.
    A problem with no rows, whose support is NaN, stays without an opinion.
    """
    tidy, n_invalid = np.empty(support.shape), 0
    for problem in range(support.shape[0]):
        for query in range(support.shape[1]):
            value, has_rows = posterior[problem, query], support[problem, query] >= 0
            high = 8193 * value
            tidy[problem, query] = high - (high - value) if has_rows else np.nan
            n_invalid += has_rows & (not abs(value - 0.5) <= 0.5 + 1e-13)
    return tidy, n_invalid


def _corrected(correction: Correction, local: Local) -> Array:
    posterior = np.require(correction(local), np.float64, ["C", "W"])
    if posterior.shape != local.support.shape:
        raise InputError(
            f"{correction!r} gave shape {posterior.shape}, not (problems, queries) = {local.support.shape}"
        )
    posterior, n_invalid = _tidy(posterior, local.support)
    if n_invalid:
        raise InputError(f"{correction!r} gave supports that are NaN or outside 0 to 1")
    return posterior


def label_scores(
    stage: Stage,
    X: Matrix,
    queries: Matrix,
    transformation: Transformation,
    n_labels: int,
    settings: Iterable[Setting | None],
    watch: Stopwatch,
) -> dict[Setting | None, LabelScores]:
    """The scores and decisions under each setting. X holds the stage's training rows."""
    n_queries = stage.problem_scores.shape[1]
    scores = {setting: np.empty((n_labels, n_queries)) for setting in settings}
    decisions = {setting: stage.decisions if setting is None else None for setting in scores}
    if transformation.decides_from_problems:
        decisions = {setting: np.empty((n_queries, n_labels), bool) for setting in scores}

    def combine(setting: Setting | None, block: slice, problem_scores: Array) -> None:
        scores[setting][:, block] = transformation.combine(problem_scores, n_labels)
        if transformation.decides_from_problems and (decided := decisions[setting]) is not None:
            decided[block] = transformation.decide(problem_scores, scores[setting][:, block]).T
        watch.lap(setting)

    if None in scores:
        for block in blocks(n_queries, 512):
            combine(None, block, stage.problem_scores[:, block])
    corrected = [setting for setting in scores if setting is not None]
    for near in dict.fromkeys(setting.neighbours for setting in corrected):
        assert stage.validation is not None
        alike = [setting for setting in corrected if setting.neighbours == near]
        betas = sorted({setting.beta for setting in alike})
        for block, beta, local in local_views(
            X, stage.validation, queries, stage.problem_scores, betas, *near
        ):
            watch.lap(near if beta == betas[0] else (near, beta))  # the first β also timed the distances
            for setting in alike:
                if setting.beta == beta:
                    combine(setting, block, _corrected(setting.correction, local))
    return {setting: LabelScores(values.T, decisions[setting]) for setting, values in scores.items()}


def out_of_fold_scores(
    inner: Sequence[Stage],
    X: Matrix,
    Y: Array,
    transformation: Transformation,
    settings: Iterable[Setting | None],
    watch: Stopwatch,
) -> dict[Setting | None, LabelScores]:
    """Under each setting, every training row's scores from the inner fold that held it out."""
    # With a single training row there is no inner fold, and that row keeps its own labels as scores.
    pooled = {setting: np.asfortranarray(Y, float) for setting in settings}
    own: dict[Setting | None, Array] = {}
    corrects = any(setting is not None for setting in pooled)
    for stage in inner:
        rows, queries = (X[stage.train], X[stage.queries]) if corrects else (None, None)
        watch.lap("rows")
        answers = label_scores(stage, rows, queries, transformation, Y.shape[1], pooled, watch)
        for setting in pooled:
            scores, decisions = answers.pop(setting)  # frees their memory before the next stage
            pooled[setting][stage.queries] = scores
            if decisions is not None:
                own.setdefault(setting, Y.astype(bool))[stage.queries] = decisions
            watch.lap(setting)
    return {setting: LabelScores(scores, own.get(setting)) for setting, scores in pooled.items()}
