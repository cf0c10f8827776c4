"""A whole method on prepared features, and its fitted form. The runner and the estimators both use these."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from mlcbench.learners.table import Table
from mlcbench.multilabel.base import Base
from mlcbench.multilabel.decide import Choice, Decider, Outputs, label_outputs
from mlcbench.multilabel.responses import Resampling, Responses
from mlcbench.multilabel.shared_fits import Decomposition
from mlcbench.multilabel.thresholds import thresholds_for
from mlcbench.multilabel.transformation import Transformation
from mlcbench.multilabel.tuning import Candidate, Tuning
from mlcbench.numerics import Array, Matrix
from mlcbench.timing import Stopwatch


@dataclass(frozen=True)
class Method:
    """Every step, checked and seeded."""

    transformation: Transformation
    base: Base | None
    decider: Decider
    seed: int
    inner_folds: int = 3
    validation_folds: int = 2
    rules: Any = None  # an object with `mine`
    source: Sequence[int] | None = None  # the labels that rules start from, and those that they correct
    target: Sequence[int] | None = None
    tuning: Tuning | None = None

    def __post_init__(self) -> None:
        self.transformation.check(self.base, resampling_for([self]).decide)

    def under(self, candidate: Candidate) -> "Method":
        """This method with a candidate's settings."""
        assert self.tuning is not None
        transformation, base = self.tuning.apply(candidate, self.transformation, self.base)
        return replace(self, transformation=transformation, base=base)


def resampling_for(methods: Sequence[Method]) -> Resampling:
    """The responses that serve all of these methods, which differ only in what comes after the fits."""
    first, deciders = methods[0], [method.decider for method in methods]
    transformation = first.transformation
    return Resampling(
        first.seed,
        first.inner_folds,
        first.validation_folds,
        inner=any(decider.needs_inner_folds for decider in deciders),
        validate=any(decider.correction is not None for decider in deciders),
        decide=not isinstance(transformation, Decomposition)  # whose fits decide nothing
        and any(None in each.settings and each.follows_model(None, transformation) for each in deciders),
    )


@dataclass(frozen=True)
class MultiLabelModel:
    method: Method
    choice: Choice
    Y: Array
    rule_set: Any
    responses: Responses | None = None  # of the final stage alone; None for a candidate of a search
    X: Matrix | None = None  # the training rows, if a correction needs them as neighbours
    chosen: Candidate | None = None
    seconds: float = 0.0  # that its fit would have taken alone

    @property
    def beta(self) -> float | None:
        return None if self.choice.setting is None else self.choice.setting.beta

    @property
    def follows_model(self) -> bool:
        return self.method.decider.follows_model(self.choice.setting, self.method.transformation)

    def respond(self, table: Table, decide: bool = False) -> Outputs:
        """The (rows, labels) scores; and with `decide`, the model's own decisions where they count."""
        assert self.responses is not None
        (stage,), fitted, _ = self.responses
        assert fitted is not None
        rows, setting = np.arange(table.n_rows), self.choice.setting
        decisions = fitted.decisions(table, rows) if decide and self.follows_model else None
        stage = stage._replace(queries=rows, supports=fitted.supports(table, rows), decisions=decisions)
        transformation, n_labels = self.method.transformation, self.Y.shape[1]
        return label_outputs(stage, self.X, table.X, transformation, n_labels, [setting], Stopwatch())[
            setting
        ]

    def thresholds(self, scores: Array, decisions: Array | None = None) -> Array:
        """For a batch of scores: one per label, or one per row and label that gives the model's decisions."""
        if self.follows_model and decisions is not None:
            return thresholds_for(decisions, scores)
        if self.choice.thresholds is not None:
            return self.choice.thresholds
        return self.method.decider.threshold.thresholds(scores, self.Y)

    def predict(self, scores: Array, thresholds: Array | float) -> Array:
        """The decisions, after the rules."""
        return scores >= thresholds if self.rule_set is None else self.rule_set.apply(scores, thresholds)

    def answer(self, outputs: Outputs) -> tuple[Array, Array]:
        """The decisions and the scores of the labels that are scored."""
        predicted = self.predict(outputs.scores, self.thresholds(*outputs))
        return predicted[:, self.scored], outputs.scores[:, self.scored]

    @property
    def scored(self) -> Array:
        return np.arange(self.Y.shape[1]) if self.method.target is None else np.array(self.method.target)


def seed_from(random_state: Any) -> int:
    if isinstance(random_state, int | np.integer):
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31))
