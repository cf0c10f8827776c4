"""From base responses to label scores, and the choice of β and thresholds on the inner folds."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from mlcbench.compiling import compiled
from mlcbench.corrections import Correction, Local
from mlcbench.corrections.local import local_views
from mlcbench.corrections.neighbourhood import NEIGHBOURHOODS
from mlcbench.errors import InputError, check_choice, checked_grid
from mlcbench.learners.protocol import first_best
from mlcbench.metrics import f1
from mlcbench.multilabel.responses import Stage
from mlcbench.multilabel.thresholds import Own, Threshold
from mlcbench.multilabel.transformation import Transformation
from mlcbench.numerics import Array, Matrix, blocks

PAPER_BETAS = (2.0, 2.9, 3.8, 4.7, 5.6, 6.5, 7.4, 8.3, 9.2, 10.1, 11.0)


class Setting(NamedTuple):
    """One way to score: a correction at one β. None stands for no correction."""

    correction: Correction
    neighbourhood: str
    beta: float


@dataclass(frozen=True)
class Decider:
    """A correction with its grid of β, and a threshold rule."""

    threshold: Threshold
    correction: Correction | None = None
    beta: tuple[float, ...] = PAPER_BETAS
    neighbourhood: str = "paper"
    optional: bool = False  # whether the inner folds may choose no correction

    def __post_init__(self) -> None:
        object.__setattr__(self, "beta", checked_grid("beta", self.beta, 0))
        check_choice("neighbourhood", self.neighbourhood, NEIGHBOURHOODS)
        check_choice("optional", self.optional, (True, False))
        usable = callable(self.correction) and isinstance(self.correction, Hashable)
        if self.correction is not None and not usable:
            raise InputError(f"{self.correction!r} must be callable and hashable, such as a frozen dataclass")

    @property
    def settings(self) -> list[Setting | None]:
        if self.correction is None:
            return [None]
        corrected = [Setting(self.correction, self.neighbourhood, float(beta)) for beta in self.beta]
        return [None, *corrected] if self.optional else [*corrected]

    def follows_model(self, setting: Setting | None) -> bool:
        """Whether the model's own decisions count under this setting."""
        return isinstance(self.threshold, Own) and setting is None

    @property
    def needs_inner_folds(self) -> bool:
        return self.threshold.learns or len(self.settings) > 1


class Choice(NamedTuple):
    setting: Setting | None
    thresholds: Array | None  # None if the rule does not learn them


@compiled()
def _tidy(posterior: Array, support: Array) -> tuple[Array, int]:
    """Drop the last 13 bits, so that no tie hangs on the order of a matrix product. Count invalid values too.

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
) -> dict[Setting | None, Array]:
    """The (queries, labels) scores under each setting. X holds the stage's training rows."""
    n_queries = stage.supports.shape[1]
    scores = {setting: np.empty((n_labels, n_queries)) for setting in settings}
    if None in scores:
        for block in blocks(n_queries, 512):
            scores[None][:, block] = transformation.combine(stage.supports[:, block], n_labels)
    corrected = [setting for setting in scores if setting is not None]
    for kind in sorted({setting.neighbourhood for setting in corrected}):
        assert stage.validation is not None
        wanted = [setting for setting in corrected if setting.neighbourhood == kind]
        betas = sorted({setting.beta for setting in wanted})
        for block, beta, local in local_views(X, stage.validation, queries, stage.supports, betas, kind):
            for setting in wanted:
                if setting.beta == beta:
                    posterior = _corrected(setting.correction, local)
                    scores[setting][:, block] = transformation.combine(posterior, n_labels)
    return {setting: values.T for setting, values in scores.items()}


def choose(
    inner: list[Stage], X: Matrix, Y: Array, transformation: Transformation, deciders: Iterable[Decider]
) -> dict[Decider, Choice]:
    """For each decider, the β and thresholds with the best F1 on the pooled scores of the inner folds."""
    choices = {decider: Choice(decider.settings[0], None) for decider in deciders}
    searching = [decider for decider in choices if decider.needs_inner_folds]
    # A row in no inner fold, which takes a training part of one row, keeps its own labels as scores.
    pooled = {setting: np.asfortranarray(Y, float) for decider in searching for setting in decider.settings}
    own = Y.astype(bool) if inner and inner[0].decisions is not None else None
    corrects = any(setting is not None for setting in pooled)
    for stage in inner if searching else []:
        rows, queries = (X[stage.train], X[stage.queries]) if corrects else (None, None)
        scores = label_scores(stage, rows, queries, transformation, Y.shape[1], pooled)
        if own is not None:
            own[stage.queries] = stage.decisions
        for setting, values in scores.items():
            pooled[setting][stage.queries] = values
    Y = np.asfortranarray(Y)

    @cache
    def judge(rule: Threshold, setting: Setting | None, follows_model: bool) -> tuple[Array, float]:
        thresholds = rule.thresholds(pooled[setting], Y)
        predicted = own if follows_model and own is not None else pooled[setting] >= thresholds
        return thresholds, f1(Y, predicted, rule.objective)

    for decider in searching:
        rule, settings = decider.threshold, decider.settings
        verdicts = (judge(rule, setting, decider.follows_model(setting)) for setting in settings)
        thresholds, merits = zip(*verdicts, strict=True)
        best = first_best(np.array(merits))  # a tie goes to the smaller β
        choices[decider] = Choice(settings[best], thresholds[best] if rule.learns else None)
    return choices
