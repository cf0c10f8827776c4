"""A fitted multi-label model, for estimators that meet their test rows later."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from mlcbench.learners.protocol import Model
from mlcbench.learners.table import Table
from mlcbench.multilabel.decide import Choice, Decider, choose, final_thresholds, label_scores
from mlcbench.multilabel.decompositions import Decomposition
from mlcbench.multilabel.responses import Base, Resampling, Stage, base_responses
from mlcbench.numerics import Array, Matrix


@dataclass(frozen=True)
class MultiLabelModel:
    decomposition: Decomposition
    decider: Decider
    choice: Choice
    models: list[Model]
    stage: Stage
    X: Matrix | None  # the training rows, if a correction needs them as neighbours
    Y: Array

    @property
    def beta(self) -> float | None:
        return None if self.choice.setting is None else self.choice.setting.beta

    def scores(self, table: Table) -> Array:
        rows, setting = np.arange(table.n_rows), self.choice.setting
        supports = np.array([model.support(table, rows) for model in self.models])
        stage = self.stage._replace(queries=rows, supports=supports)
        return label_scores(stage, self.X, table.X, self.decomposition, self.Y.shape[1], [setting])[setting]

    def thresholds(self, scores: Array) -> Array:
        return final_thresholds(self.decider.threshold, self.choice, scores, self.Y)


def seed_from(random_state: Any) -> int:
    if isinstance(random_state, int | np.integer):
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31))


def fit_model(
    table: Table,
    Y: Array,
    decomposition: Decomposition,
    base: Base,
    decider: Decider,
    seed: int,
    inner_folds: int,
    validation_folds: int,
) -> MultiLabelModel:
    corrects = decider.correction is not None
    resampling = Resampling(seed, inner_folds, validation_folds, decider.needs_inner_folds, corrects)
    (*inner, final), models = base_responses(table, Y, None, decomposition, base, resampling)
    choice = choose(inner, table.X, Y, decomposition, [decider])[decider]
    return MultiLabelModel(
        decomposition, decider, choice, models, final, table.X.copy() if corrects else None, Y
    )
