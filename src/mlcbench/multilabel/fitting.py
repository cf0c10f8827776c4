"""From training rows to out-of-fold scores and final fits, for methods that share their base fits."""

import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from mlcbench.decisions.selection import Selection
from mlcbench.errors import InputError
from mlcbench.learners.table import Table
from mlcbench.multilabel.correcting import CorrectionGrid, accounts_of, out_of_fold_scores
from mlcbench.multilabel.method import Method, resampling_for
from mlcbench.multilabel.stages import Resampling, Stage, StageFits
from mlcbench.multilabel.tuning import Candidate, plain
from mlcbench.numerics import Array
from mlcbench.scores import Option, Scores
from mlcbench.timing import Stopwatch

# Up to this many scores are kept of all β values and candidates together. Beyond it, only the chosen are.
MAX_SCORES_KEPT = 500_000

# Fits a method's stages. The number is that of its candidate in a search.
StageFitter = Callable[[Method, Resampling, int | None], StageFits]


@dataclass(frozen=True)
class Fit:
    """One method, fitted on the whole training part."""

    method: Method  # with the settings of the candidate that won
    option: Option
    candidate: Candidate | None
    final: StageFits  # of the final stage alone
    scores: Scores  # shared by the methods with one correction


@dataclass
class _Family:
    """The methods with one correction, which have the same scores."""

    methods: list[Method]
    scores: Scores
    selections: dict[str, Selection] = field(default_factory=dict)
    fault: Exception | None = None  # of the first candidate that failed

    @property
    def correction(self) -> CorrectionGrid:
        return self.methods[0].correction


def fit_methods(
    methods: Sequence[Method], table: Table, Y: Array, fit_stages: StageFitter, keep: bool = False
) -> list[Fit]:
    """Fit methods with one transformation, base and search. With `keep`, the scores serve later rules too."""
    first = methods[0]
    candidates = first.tuning.candidates(first.seed) if first.tuning else []
    families = _families(methods, table, Y, candidates, keep)
    finals: dict[int | None, StageFits] = {}
    if not candidates:
        fits = fit_stages(first, resampling_for(methods, keep), None)
        finals[None] = fits._replace(stages=fits.stages[:1])
        _judge(list(families.values()), first, None, fits, fits.stages[1:], table, Y)

    for number, candidate in enumerate(candidates):
        attempts = [list(families.values())]
        while attempts:
            group = attempts.pop()
            try:
                method = first.under(candidate)
                method.transformation.n_problems(Y.shape[1])  # refuses settings that do not suit these labels
                needed = resampling_for([method for family in group for method in family.methods], keep)
                fits = fit_stages(method, replace(needed, final=False), number)
            except MemoryError:  # which says more of the machine than of the candidate
                raise
            except Exception as error:
                # It may fail only in a correction's fits, and no result may depend on the other methods.
                corrected = [family for family in group if family.correction.correction is not None]
                if 0 < len(corrected) < len(group):
                    attempts.append([family for family in group if family.correction.correction is None])
                _skip(corrected or group, number, error)
                continue
            if not fits.stages:
                raise InputError("tuning needs inner folds, and the training rows are a single row")
            _judge(group, method, number, fits, fits.stages, table, Y)

    options = [_selected(method, families[method.correction], candidates) for method in methods]
    found = []
    for method, option in zip(methods, options, strict=True):
        winner = None if option.candidate is None else candidates[option.candidate]
        method = method if winner is None else method.under(winner)
        if option.candidate not in finals:
            alike = [
                m for m, other in zip(methods, options, strict=True) if other.candidate == option.candidate
            ]
            needed = replace(resampling_for(alike, keep), inner=False)
            finals[option.candidate] = fit_stages(method, needed, option.candidate)
        scores, final = families[method.correction].scores, finals[option.candidate]
        scores.own_fault = scores.own_fault or final.own_fault
        found.append(Fit(method, option, winner, final, scores))
    return found


def _families(
    methods: Sequence[Method], table: Table, Y: Array, candidates: list[Candidate], keep: bool
) -> dict[CorrectionGrid, _Family]:
    by_correction = defaultdict(list)
    for method in methods:
        by_correction[method.correction].append(method)
    _, inner_fold = resampling_for(methods).split(table, Y)
    described = [json.dumps(plain(candidate), ensure_ascii=False) for candidate in candidates]
    families = {}
    for correction, alike in by_correction.items():
        n_scores = Y.size * len(correction.betas) * max(len(candidates), 1)
        keeps_all = keep and alike[0].has_options and n_scores <= MAX_SCORES_KEPT
        scores = Scores(
            inner_fold, has_options=alike[0].has_options, has_every_option=keeps_all, candidates=described
        )
        family = _Family(alike, scores)
        for method in alike:
            if method.needs_inner_folds and method.selection_key not in family.selections:
                criterion = method.tuning.criterion if method.tuning else None
                family.selections[method.selection_key] = Selection(
                    method.decision, Y, scores.scored, criterion
                )
        families[correction] = family
    return families


def _judge(
    families: list[_Family],
    method: Method,
    number: int | None,
    fits: StageFits,
    inner: list[Stage],
    table: Table,
    Y: Array,
) -> None:
    """Give one candidate's out-of-fold scores to the rules that choose by them."""
    families, watch = [family for family in families if family.selections], Stopwatch()
    if not families:
        return
    settings = [family.correction.at(beta) for family in families for beta in family.correction.betas]
    answers = out_of_fold_scores(inner, table.X, Y, method.transformation, settings, watch)
    for family in families:
        grid, scores = family.correction, family.scores
        options = {Option(number, beta): answers[grid.at(beta)].of_rows(scores.scored) for beta in grid.betas}
        for selection in family.selections.values():
            selection.consider(options)
        scores.out_of_fold |= options
        if not scores.has_every_option:
            leading = [winner.option for each in family.selections.values() if (winner := each.winner)]
            scores.out_of_fold = {option: scores.out_of_fold[option] for option in leading}
        scores.own_fault = scores.own_fault or fits.own_fault
        correcting = watch.total(accounts_of(map(grid.at, grid.betas)))
        scores.correct_seconds += correcting
        scores.inner_seconds += fits.inner_seconds(validated=grid.correction is not None) + correcting
        scores.inner_own_seconds += fits.seconds.get("inner decisions", 0.0)


def _skip(families: list[_Family], number: int, error: Exception) -> None:
    for family in families:
        family.scores.skipped[number] = f"{type(error).__name__}: {error}".splitlines()[0]
        family.fault = family.fault or error


def _selected(method: Method, family: _Family, candidates: list[Candidate]) -> Option:
    if not method.needs_inner_folds:
        return Option(None, method.correction.betas[0])
    if winner := family.selections[method.selection_key].winner:
        family.scores.selected[method.selection_key] = winner
        return winner.option
    text = f"all {len(candidates)} candidates of the search failed or scored NaN"
    if family.fault is None or isinstance(family.fault, InputError):
        raise InputError(text + (f"; the first with: {family.fault}" if family.fault else ""))
    raise RuntimeError(text) from family.fault  # the traceback shows where
