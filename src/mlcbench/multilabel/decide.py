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
from mlcbench.errors import InputError, check_choice, check_number, checked_grid
from mlcbench.learners.protocol import first_best
from mlcbench.metrics import f1
from mlcbench.multilabel.responses import Stage
from mlcbench.multilabel.thresholds import Own, Threshold
from mlcbench.multilabel.transformation import Transformation
from mlcbench.numerics import Array, Matrix, blocks
from mlcbench.timing import Stopwatch

PAPER_BETAS = (2.0, 2.9, 3.8, 4.7, 5.6, 6.5, 7.4, 8.3, 9.2, 10.1, 11.0)


class Neighbours(NamedTuple):
    """Which rows a query is weighed against, and how: the last arguments of `local_views`."""

    kind: str
    max_rows: int | None
    seed: int


class Setting(NamedTuple):
    """One way to score: a correction at one β. None stands for no correction."""

    correction: Correction
    neighbours: Neighbours
    beta: float


@dataclass(frozen=True)
class Decider:
    """A correction with its grid of β, and a threshold rule."""

    threshold: Threshold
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
    def settings(self) -> list[Setting | None]:
        if self.correction is None:
            return [None]
        neighbours = Neighbours(self.neighbourhood, self.max_rows, self.seed)
        corrected = [Setting(self.correction, neighbours, float(beta)) for beta in self.beta]
        return [None, *corrected] if self.optional else [*corrected]

    def follows_model(self, setting: Setting | None, transformation: Transformation) -> bool:
        """Whether the model's own decisions count under this setting."""
        return isinstance(self.threshold, Own) and (setting is None or transformation.decides_from_supports)

    @property
    def needs_inner_folds(self) -> bool:
        return self.threshold.learns or len(self.settings) > 1


class Outputs(NamedTuple):
    scores: Array  # (queries, labels)
    decisions: Array | None  # the model's own; None where they are the scores from 0.5 up


class Choice(NamedTuple):
    setting: Setting | None
    thresholds: Array | None  # None if the rule does not learn them
    inner: Outputs | None = None  # under that setting, for each training row, from its inner fold
    seconds: float = 0.0  # that this choice would have taken alone


def accounts_of(setting: Setting | None) -> list[Hashable]:
    """Those to which `label_outputs` charges a setting's time."""
    return [None] if setting is None else [setting, setting.neighbours, setting[1:]]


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


def label_outputs(
    stage: Stage,
    X: Matrix,
    queries: Matrix,
    transformation: Transformation,
    n_labels: int,
    settings: Iterable[Setting | None],
    watch: Stopwatch,
) -> dict[Setting | None, Outputs]:
    """The scores and decisions under each setting. X holds the stage's training rows."""
    n_queries = stage.supports.shape[1]
    scores = {setting: np.empty((n_labels, n_queries)) for setting in settings}
    decisions = {setting: stage.decisions if setting is None else None for setting in scores}
    if transformation.decides_from_supports:
        decisions = {setting: np.empty((n_queries, n_labels), bool) for setting in scores}

    def combine(setting: Setting | None, block: slice, supports: Array) -> None:
        scores[setting][:, block] = transformation.combine(supports, n_labels)
        if transformation.decides_from_supports and (decided := decisions[setting]) is not None:
            decided[block] = transformation.decide(supports, scores[setting][:, block]).T
        watch.lap(setting)

    if None in scores:
        for block in blocks(n_queries, 512):
            combine(None, block, stage.supports[:, block])
    corrected = [setting for setting in scores if setting is not None]
    for near in dict.fromkeys(setting.neighbours for setting in corrected):
        assert stage.validation is not None
        wanted = [setting for setting in corrected if setting.neighbours == near]
        betas = sorted({setting.beta for setting in wanted})
        for block, beta, local in local_views(X, stage.validation, queries, stage.supports, betas, *near):
            watch.lap(near if beta == betas[0] else (near, beta))  # the first β has waited for the distances
            for setting in wanted:
                if setting.beta == beta:
                    combine(setting, block, _corrected(setting.correction, local))
    return {setting: Outputs(values.T, decisions[setting]) for setting, values in scores.items()}


def choose(
    inner: list[Stage], X: Matrix, Y: Array, transformation: Transformation, deciders: Iterable[Decider]
) -> dict[Decider, Choice]:
    """For each decider, the β and thresholds with the best F1 on the pooled scores of the inner folds."""
    watch, deciders = Stopwatch(), list(deciders)
    # A row in no inner fold, which takes a training part of one row, keeps its own labels as scores.
    pooled = {setting: np.asfortranarray(Y, float) for decider in deciders for setting in decider.settings}
    own: dict[Setting | None, Array] = {}
    corrects = any(setting is not None for setting in pooled)
    for stage in inner if deciders else []:
        rows, queries = (X[stage.train], X[stage.queries]) if corrects else (None, None)
        watch.lap("rows")
        outputs = label_outputs(stage, rows, queries, transformation, Y.shape[1], pooled, watch)
        for setting in pooled:
            scores, decisions = outputs.pop(setting)  # none is left to take room during the next stage
            pooled[setting][stage.queries] = scores
            if decisions is not None:
                own.setdefault(setting, Y.astype(bool))[stage.queries] = decisions
            watch.lap(setting)
    Y = np.asfortranarray(Y)

    @cache
    def judge(rule: Threshold, setting: Setting | None, follows_model: bool) -> tuple[Array, float]:
        thresholds = rule.thresholds(pooled[setting], Y)
        predicted = own[setting] if follows_model and setting in own else pooled[setting] >= thresholds
        merit = f1(Y, predicted, rule.objective, "mulan")  # one rule, so that all can share a choice
        watch.lap((rule, setting))
        return thresholds, merit

    choices = {}
    for decider in deciders:
        rule, settings = decider.threshold, decider.settings
        verdicts = (
            judge(rule, setting, decider.follows_model(setting, transformation)) for setting in settings
        )
        thresholds, merits = zip(*verdicts, strict=True)
        best = first_best(np.array(merits))  # a tie goes to the smaller β
        accounts = [account for setting in settings for account in (*accounts_of(setting), (rule, setting))]
        choices[decider] = Choice(
            settings[best],
            thresholds[best] if rule.learns else None,
            Outputs(pooled[settings[best]], own.get(settings[best])),
            watch.total([*accounts, *["rows"] * (decider.correction is not None)]),
        )
    return choices
