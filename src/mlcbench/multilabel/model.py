"""A fitted method that scores and labels rows which come later. The estimators hold one."""

import warnings
from dataclasses import dataclass

import numpy as np

from mlcbench.decisions.decider import Decider
from mlcbench.learners.table import Table
from mlcbench.multilabel.correcting import label_scores
from mlcbench.multilabel.fitting import fit_methods
from mlcbench.multilabel.method import Method
from mlcbench.multilabel.size import check_size
from mlcbench.multilabel.stages import Resampling, StageFits
from mlcbench.multilabel.tuning import Candidate
from mlcbench.numerics import Array, Matrix
from mlcbench.scores import LabelScores, skip_warning
from mlcbench.timing import Stopwatch


@dataclass(frozen=True)
class MultiLabelModel:
    method: Method
    beta: float | None
    chosen: Candidate | None  # the settings that won a search, or the weights of a mix
    final: StageFits
    decider: Decider
    n_labels: int
    X: Matrix | None  # the training rows, if a correction needs them as neighbours
    reads_own_decisions: bool

    def answer(self, table: Table, decide: bool = False) -> LabelScores:
        """The (rows, labels) scores; and with `decide`, the model's own decisions where they count."""
        (stage,), fitted = self.final.stages, self.final.fitted
        assert fitted is not None
        rows, setting = np.arange(table.n_rows), self.method.correction.at(self.beta)
        decisions = fitted.decisions(table, rows) if decide and self.reads_own_decisions else None
        stage = stage._replace(
            queries=rows, problem_scores=fitted.problem_scores(table, rows), decisions=decisions
        )
        transformation = self.method.transformation
        answers = label_scores(stage, self.X, table.X, transformation, self.n_labels, [setting], Stopwatch())
        return answers[setting]


def fit_model(method: Method, table: Table, Y: Array) -> MultiLabelModel:
    """Fit one method on all rows of the table."""
    method.decision.check_labels(Y.shape[1])
    for text in check_size(method.transformation, method.base, lambda: table, Y, method.seed):
        warnings.warn(text, stacklevel=1)

    def fit_stages(method: Method, resampling: Resampling, _: int | None) -> StageFits:
        return method.transformation.fit_stages(method.base, table, Y, None, resampling)

    (fit,) = fit_methods([method], table, Y, fit_stages)
    scores, beta = fit.scores, fit.option.beta
    for candidate, reason in scores.skipped_by(scores.selected.get(method.selection_key)).items():
        warnings.warn(skip_warning(candidate, reason), stacklevel=1)
    decider = method.decision.learn(Y, scores, fit.option)
    X = None if beta is None else table.X.copy()  # the caller may change its own
    reads_own = method.decision.reads_own_decisions and beta is None and not scores.own_fault
    chosen = fit.candidate if fit.final.weights is None else fit.final.weights
    return MultiLabelModel(fit.method, beta, chosen, fit.final, decider, Y.shape[1], X, reads_own)
