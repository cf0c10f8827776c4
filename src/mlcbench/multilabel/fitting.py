"""Fit methods that differ only in what comes after the base fits: the search, if any, then the final fits."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from mlcbench.errors import InputError
from mlcbench.learners.protocol import first_best
from mlcbench.learners.table import Table
from mlcbench.metrics import criteria
from mlcbench.multilabel.decide import Choice, choose
from mlcbench.multilabel.model import Method, MultiLabelModel, resampling_for
from mlcbench.multilabel.responses import Resampling, Responses
from mlcbench.multilabel.size import check_size
from mlcbench.multilabel.tuning import Candidate, describe
from mlcbench.numerics import Array
from mlcbench.timing import clock

# Gives a method's responses. The number is that of its candidate in a search.
Respond = Callable[[Method, Resampling, int | None], Responses]


@dataclass
class _Fit:
    """One method's fit, while it is under way."""

    method: Method
    rule_set: Any
    seconds: float
    trials: dict[int, tuple[float, Choice]] = field(default_factory=dict)  # by candidate: its loss and choice
    fault: Exception | None = None


def fit_model(method: Method, table: Table, Y: Array, groups: Array | None) -> MultiLabelModel:
    """Fit one method, for test rows that come later."""
    table.groups = groups
    for text in check_size(method.transformation, method.base, lambda: table, Y, method.seed):
        warnings.warn(text, stacklevel=1)

    def respond(method: Method, resampling: Resampling, _: int | None) -> Responses:
        return method.transformation.responses(method.base, table, Y, None, resampling)

    (model,) = fit_models([method], table, Y, respond)
    return model if model.X is None else replace(model, X=model.X.copy())  # the caller may change its own


def fit_models(methods: Sequence[Method], table: Table, Y: Array, respond: Respond) -> list[MultiLabelModel]:
    """A model of each method. They share the transformation, the base and the candidates of any search."""
    fits = []
    for method in methods:
        start = clock()
        rule_set = method.rules.mine(Y, source=method.source, target=method.target) if method.rules else None
        fits.append(_Fit(method, rule_set, clock() - start))
    if methods[0].tuning is not None:
        return _tuned(fits, methods[0].tuning.candidates(methods[0].seed), table, Y, respond)
    responses = respond(methods[0], resampling_for(methods), None)
    searching = [method.decider for method in methods if method.decider.needs_inner_folds]
    choices = choose(responses.stages[1:], table.X, Y, methods[0].transformation, searching)
    final, models = responses._replace(stages=responses.stages[:1]), []
    for fit in fits:
        choice = choices.get(fit.method.decider, Choice(fit.method.decider.settings[0], None))
        fit.seconds += resampling_for([fit.method]).fit_seconds(responses.seconds) + choice.seconds
        models.append(_model(fit, choice, final, table, Y))
    return models


def _model(fit: _Fit, choice: Choice, final: Responses, table: Table, Y: Array) -> MultiLabelModel:
    X = None if fit.method.decider.correction is None else table.X
    return MultiLabelModel(
        fit.method, choice._replace(inner=None), Y, fit.rule_set, final, X, None, fit.seconds
    )


def _tuned(
    fits: list[_Fit], candidates: list[Candidate], table: Table, Y: Array, respond: Respond
) -> list[MultiLabelModel]:
    """Each method has its own winner, and keeps the β and thresholds with which that won."""
    for number, candidate in enumerate(candidates):
        for group, method, responses in _attempts(fits, candidate, number, Y.shape[1], respond):
            _judge(group, method, number, candidate, responses, table, Y)
    winners = [_winner(fit, len(candidates)) for fit in fits]
    finals, models = {}, []
    for fit, number in zip(fits, winners, strict=True):
        if number not in finals:
            alike = [other.method for other, winner in zip(fits, winners, strict=True) if winner == number]
            resampling = replace(resampling_for(alike), inner=False)
            finals[number] = respond(fit.method.under(candidates[number]), resampling, number)
        fit.method = fit.method.under(candidates[number])
        fit.seconds += replace(resampling_for([fit.method]), inner=False).fit_seconds(finals[number].seconds)
        model = _model(fit, fit.trials[number][1], finals[number], table, Y)
        models.append(replace(model, chosen=candidates[number]))
    return models


def _inner_only(fits: Sequence[_Fit]) -> Resampling:
    return replace(resampling_for([fit.method for fit in fits]), inner=True, final=False)


def _attempts(
    fits: list[_Fit], candidate: Candidate, number: int, n_labels: int, respond: Respond
) -> Iterator[tuple[list[_Fit], Method, Responses]]:
    """A candidate's responses, for the methods under which it does not fail."""
    try:
        method = fits[0].method.under(candidate)
        method.transformation.n_problems(n_labels)  # refuses settings that do not suit these labels
        responses = respond(method, _inner_only(fits), number)
    except MemoryError:  # which says more of the machine than of the candidate
        raise
    except Exception as error:
        needs = defaultdict(list)
        for fit in fits:
            needs[_inner_only([fit])].append(fit)
        if len(needs) > 1:  # it may fail only in fits that some do not need, and no result may hang on others
            for group in needs.values():
                yield from _attempts(group, candidate, number, n_labels, respond)
            return
        cause = f"{type(error).__name__}: {error}".splitlines()[0]
        warnings.warn(f"tuning skips {describe(candidate)}, which failed with {cause}", stacklevel=1)
        for fit in fits:
            fit.fault = fit.fault or error
    else:
        yield fits, method, responses


def _judge(
    fits: list[_Fit],
    method: Method,
    number: int,
    candidate: Candidate,
    responses: Responses,
    table: Table,
    Y: Array,
) -> None:
    if not responses.stages:
        raise InputError("tuning needs inner folds, and the training rows are a single row or group")
    deciders = [fit.method.decider for fit in fits]
    choices = choose(responses.stages, table.X, Y, method.transformation, deciders)
    for fit in fits:
        start, choice, tuning = clock(), choices[fit.method.decider], fit.method.tuning
        assert choice.inner is not None and tuning is not None
        model = MultiLabelModel(
            replace(fit.method, transformation=method.transformation), choice, Y, fit.rule_set
        )
        (loss,) = criteria(
            Y[:, model.scored],
            *model.answer(choice.inner),
            names=[tuning.criterion],
            zero_division=tuning.zero_division,
        ).values()
        if np.isnan(loss):
            warnings.warn(
                f"tuning skips {describe(candidate)}, whose {tuning.criterion} is NaN", stacklevel=1
            )
        else:
            fit.trials[number] = loss, choice._replace(inner=None)
        fit.seconds += _inner_only([fit]).fit_seconds(responses.seconds) + choice.seconds + clock() - start


def _winner(fit: _Fit, n_candidates: int) -> int:
    if fit.trials:
        return list(fit.trials)[first_best(-np.array([loss for loss, _ in fit.trials.values()]))]
    text = f"all {n_candidates} candidates of the search failed or scored NaN"
    if fit.fault is None or isinstance(fit.fault, InputError):
        raise InputError(text + (f"; the first with: {fit.fault}" if fit.fault else ""))
    raise RuntimeError(text) from fit.fault  # the traceback shows where
