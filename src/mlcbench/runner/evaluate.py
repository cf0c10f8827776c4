"""The second stage: from a fold's scores to one method's decisions and criteria. It fits no model."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mlcbench.config.methods import build_decision_rule, tuning_criterion
from mlcbench.config.specs import MethodSpec
from mlcbench.datasets import Dataset
from mlcbench.decisions.decider import Decider, DecisionRule
from mlcbench.decisions.selection import select_again
from mlcbench.numerics import Array
from mlcbench.results.decisions import Decisions
from mlcbench.runner import optional_tables, user_criteria
from mlcbench.runner.fingerprints import selection_key
from mlcbench.runner.outer_fold import OuterFold
from mlcbench.scores import LabelScores, Scores, Selected
from mlcbench.timing import clock


class NeedsFit(Exception):
    """These scores were kept for other rules, and lack some that this one needs."""


@dataclass
class FoldResult:
    values: dict[str, Any]  # columns of `metrics/`
    tables: dict[str, pd.DataFrame]
    fault: str = ""  # of a user's criterion
    decisions: Decisions | None = None


def evaluate(
    spec: MethodSpec,
    scores: Scores,
    data: Dataset,
    fold: OuterFold,
    tables: Collection[str] = (),
    criteria: dict[str, str] | None = None,
    keep_decisions: bool = False,
) -> FoldResult:
    """One method's result. `tables` are the optional ones to fill, and `criteria` the user's own."""
    rule, Y = build_decision_rule(spec, data), fold.labels(data)
    selected = _selected(spec, rule, scores, Y)
    option = selected.option
    if option not in scores.test or (rule.threshold.learns and option not in scores.out_of_fold):
        raise NeedsFit
    test = scores.test[option]
    # Fresh and stored scores get the same memory layout, as the order of a sum can change its last bit.
    answer = test.answer._replace(scores=np.ascontiguousarray(test.answer.scores))

    start = clock()
    decider = rule.learn(Y, scores, option)
    learnt = clock()
    predicted = rule.scored(decider.predict(answer))
    learning, deciding = learnt - start, clock() - learnt

    truth = data.Y[fold.test]  # nothing before this has seen a test label
    own, fault = user_criteria.measure(
        criteria or {}, rule.scored(truth), predicted, rule.scored(answer.scores)
    )
    predicting = test.score_seconds + deciding + (test.own_seconds if rule.reads_own_decisions else 0)
    training = test.train_seconds + selected.seconds + learning
    if scores.has_options or rule.threshold.learns:
        training += scores.inner_seconds + (scores.inner_own_seconds if rule.reads_own_decisions else 0)
    skipped = scores.skipped_by(selected)
    values: dict[str, Any] = decider.losses(truth, answer) | own
    values |= {
        "beta": np.nan if option.beta is None else option.beta,
        "chosen": scores.chosen(option),
        "skipped_candidates": json.dumps(skipped, ensure_ascii=False) if skipped else None,
        "warnings": json.dumps(scores.warnings, ensure_ascii=False) if scores.warnings else None,
        "fit_seconds": scores.fit_seconds,
        "correct_seconds": scores.correct_seconds + selected.seconds + learning + deciding,
        "predict_seconds": predicting,
        "alone_seconds": training + predicting,
    }
    result = FoldResult(values, _tables(data, fold, decider, answer, predicted, tables), fault)
    if keep_decisions:
        labels = rule.scored(np.array([data.label_names]))[0].tolist()
        result.decisions = optional_tables.decisions(
            data, fold.test, labels, rule.scored(truth), rule.scored(answer.scores), predicted
        )
    return result


def _selected(spec: MethodSpec, rule: DecisionRule, scores: Scores, Y: Array) -> Selected:
    if not scores.has_options:
        return Selected(next(iter(scores.test)), 0.0)
    selected = scores.selected.get(selection_key(spec)) or select_again(
        scores, rule, Y, tuning_criterion(spec)
    )
    if selected is None:
        raise NeedsFit
    return selected


def _tables(
    data: Dataset,
    fold: OuterFold,
    decider: Decider,
    answer: LabelScores,
    predicted: Array,
    tables: Collection[str],
) -> dict[str, pd.DataFrame]:
    rule, test, extra = decider.rule, fold.test, {}
    truth, labels = rule.scored(data.Y[test]), rule.scored(np.array([data.label_names]))[0]
    if "predictions" in tables:
        places = test if data.source_rows is None else data.source_rows[test]
        scores = rule.scored(answer.scores)
        extra["predictions"] = optional_tables.predictions(test, places, labels, truth, scores, predicted)
    if "diagnostics" in tables:
        extra["label_counts"] = optional_tables.label_counts(
            labels, rule.scored(fold.labels(data)), truth, predicted
        )
        extra["threshold_curves"] = optional_tables.threshold_curves(
            truth, lambda at: rule.scored(decider.predict_at(answer.scores, at)), rule.zero_division
        )
        if decider.rule_set is not None and (curve := decider.rule_set.score_curve()) is not None:
            extra["rule_scores"] = curve
    return extra
