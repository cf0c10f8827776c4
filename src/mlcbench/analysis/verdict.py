"""A leaderboard in a sentence or two, and in a few lines for the console."""

from typing import Any

import numpy as np
import pandas as pd

from mlcbench.analysis.criteria import Criterion, direction_sentence, key_criteria, leading
from mlcbench.analysis.digits import decimals, mean_and_sd, number, p_clause, seconds
from mlcbench.analysis.failures import failure_counts, failure_sentences
from mlcbench.analysis.gaps import lacks_values
from mlcbench.analysis.leaderboard import Leaderboard
from mlcbench.analysis.origins import imported_times
from mlcbench.analysis.titles import Titles
from mlcbench.analysis.words import listing
from mlcbench.conditions import NO_CONDITION, under

MAX_NAMED = 3
REMEDY = "Add datasets, compare fewer methods, or test only one against the rest with --baseline."
FEWER_CRITERIA = "Add datasets, or test fewer criteria with --criteria."


def verdict(board: Leaderboard) -> str:
    """The best method, its margin, and whether that is significant; then what failed or counts once."""
    return " ".join([_outcome(board), *board.comparison.data_caveats])


def _outcome(board: Leaderboard) -> str:
    table, criterion, n = board.table, board.criterion, board.n_datasets
    best, where = table.iloc[0], board.comparison.scope(criterion)
    where += under(board.comparison.group.get("condition", NO_CONDITION))
    digits = decimals(table["mean"])
    value = number(best["mean"], digits)
    if len(table) == 1:
        return f"{best['name']} has a mean {criterion.title} of {value} {where}, and no rival."
    leaders = table["name"][table["place"] == 1]
    if len(leaders) == len(table):
        mean = _mean(best["mean"], digits)
        return f"No method leads: all {len(table)} tie on {criterion.title}{mean} {where}."
    rank = f", average rank {best['rank']:.2f}" if n > 1 else ""
    verb = "is the best" if len(leaders) == 1 else "tie as the best"
    mean = f"mean {value} " if np.isfinite(best["mean"]) else ""
    start = (
        f"{listing(leaders, MAX_NAMED)} {verb} of {len(table)} methods on {criterion.title} "
        f"({mean}{where}{rank})"
    )
    # Where only a control's pairs are tested, a leader that is none is measured against the best control.
    rival, role = table.index[len(leaders)], "the runner-up"
    leader = board.reference if board.reference in leaders.index else table.index[0]
    if board.reference not in leaders.index:
        rival = board.reference
        role = "your method" if rival in board.comparison.own else "the baseline"
    lead = "ahead of"
    if np.isfinite([table["mean"][rival], best["mean"]]).all():
        margin = criterion.sign * (table["mean"][rival] - best["mean"])
        rounds_to_zero = abs(margin) < 0.5 * 10.0**-digits
        size = number(abs(margin), digits + 1 if rounds_to_zero else digits)
        lead = f"{size} ahead of" if margin >= 0 else f"by rank, though its mean is {size} behind that of"
    lead += f" {role}, {table['name'][rival]}"
    if not board.comparison.can_test(criterion):
        few = "one dataset is" if n == 1 else f"{n} datasets are"
        return f"{start}, {lead}; {few} too few for a test over datasets."
    pair = board.comparison.against(rival, criterion).loc[leader]
    return f"{start}, {lead}; {_significance(pair, board)}."


def _mean(mean: float, digits: int) -> str:
    """A method that failed on some dataset has no mean."""
    return f", with a mean of {number(mean, digits)}" if np.isfinite(mean) else ""


def _significance(pair: Any, board: Leaderboard) -> str:
    procedure = board.comparison.procedure
    adjusted = "adjusted " if board.comparison.gated else ""
    test = f"{procedure.title} test, {adjusted}{p_clause(pair['p_adjusted'])}"
    level = f"at α = {procedure.alpha:g}"
    if pair["significant"]:
        favoured = "" if pair["decision"] > 0 else ", but in the other's favour"
        return f"the difference is significant {level}{favoured} ({test})"
    if pair["decision"]:
        test += f", but Friedman test, adjusted {p_clause(pair['friedman_p_holm'])}"
    return f"the difference is not significant {level} ({test})"


def standings(board: Leaderboard) -> list[str]:
    """How the best method, the baseline and the user's own methods do against all the others."""
    table, comparison = board.table, board.comparison
    mine = [method for method in table.index if method in comparison.own]
    sentences = []
    for method in dict.fromkeys([*mine[:1], board.reference]):
        name, place = table["name"][method], table["place"][method]
        is_baseline = list(comparison.controls) == [method] and mine != [method]
        yours = f"The best of your {len(mine)} methods" if len(mine) > 1 else "Your method"
        role = "The baseline" if is_baseline else yours if method in mine[:1] else ""
        mean = _mean(table["mean"][method], decimals(table["mean"]))
        said = [f"{role}, {name}, is in place {place} of {len(table)}{mean}."] if role else []
        pairs = comparison.against(method, board.criterion)
        if board.is_tested and not comparison.cannot_reject(board.criterion) and len(pairs) > 1:
            said.append(f"{'It' if role else name} {_tally(pairs)}.")
        sentences += [" ".join(said)] if said else []
    return sentences


def _tally(pairs: pd.DataFrame) -> str:
    better, worse = ((pairs["significant"] & (pairs["decision"] == side)).sum() for side in (-1, 1))
    others = f"of the other {len(pairs)} methods"
    if better:
        also = f", and worse than {worse}" if worse else ""
        return f"is significantly better than {better} {others}{also}"
    return (
        f"is significantly worse than {worse} {others}"
        if worse
        else f"differs significantly from none {others}"
    )


def too_many_criteria(criterion: Criterion) -> str:
    """The clause for a comparison whose `friedman_cannot_reject`."""
    return (
        f"the Friedman test on {criterion.title} cannot be significant once it is adjusted over the criteria"
    )


def omissions(board: Leaderboard, titles: Titles) -> list[str]:
    """The methods and folds that are missing from the ranking."""
    comparison, notes = board.comparison, []
    if names := [titles[method] for method in board.unranked["method"].unique()]:
        notes.append(f"Not ranked, for lack of results on too many datasets: {listing(names, MAX_NAMED)}.")
        notes += failure_sentences(failure_counts(board.unranked), titles.methods, ranked=False)
    gaps = comparison.left_out
    if len(short := gaps["dataset"][~lacks_values(gaps["reason"])].unique()):
        notes.append(
            f"Only folds that all ranked methods have count, which cuts {listing(short, MAX_NAMED)}."
        )
    return notes


def limits(board: Leaderboard, titles: Titles) -> list[str]:
    """The `omissions`, and whether the ranking's tests could have found anything."""
    comparison, notes = board.comparison, omissions(board, titles)
    if comparison.pairs_cannot_reject(board.criterion):
        notes.append(
            f"With {board.n_datasets} datasets and {len(comparison.methods)} methods, no pairwise test can "
            f"be significant. {REMEDY}"
        )
    elif comparison.friedman_cannot_reject(board.criterion):
        notes.append(
            f"With {board.n_datasets} datasets, {too_many_criteria(board.criterion)}. {FEWER_CRITERIA}"
        )
    return notes


def times_note(board: Leaderboard) -> str:
    """What a leaderboard's times cover."""
    note = "Times are means per fold, as if each method had run alone."
    if not board.timed_alone:
        note = "Times are rough means per fold: in older results, fitting includes compiling and predicting."
    return " ".join([note, *imported_times(board.rows, board.comparison.titles)])


def shows_times(board: Leaderboard) -> bool:
    """Whether the short ranking has room for times, which it has where there are no ranks to average."""
    return board.single and board.timed


def short_ranking(board: Leaderboard, most: int) -> tuple[str, list[str], list[list[str]]]:
    """A caption, a header and rows: the first methods, and the user's own. Of one method, its datasets."""
    comparison, table = board.comparison, board.table
    criteria = leading(board.criterion, key_criteria(comparison.criteria))[:3]
    titles = [criterion.title for criterion in criteria]
    over_folds = "Mean ± sd over folds." if comparison.n_folds.max() > 1 else "Values of a single fold."
    if len(table) == 1 and not board.single:
        means, sds = (
            found.xs(table.index[0], axis=1, level=1) for found in (comparison.means, comparison.sds)
        )
        rows = []
        for name in means.index:
            pairs = [(means[c.name][name], sds[c.name][name]) for c in criteria]
            rows.append(
                ["", name, *(mean_and_sd(mean, sd, decimals([mean], [sd]), "±") for mean, sd in pairs)]
            )
        return f"{over_folds} {direction_sentence(criteria)}", ["", "dataset", *titles], rows
    single = board.single
    columns = {"#": table["place"].astype(str), "method": table["name"]}
    for criterion in criteria:
        means, sds = comparison.scores(criterion).mean(), comparison.sds[criterion.name].mean()
        digits = decimals(means, sds if single else ())
        texts = [mean_and_sd(means[m], sds[m] if single else None, digits, "±") for m in table.index]
        columns[criterion.title] = pd.Series(texts, table.index)
    if not single:
        columns |= {"rank": table["rank"].map("{:.2f}".format), "wins": table["wins"].astype(str)}
    if shows_times(board):
        columns["fit, s"] = table["fit_seconds"].map(seconds)
    shown = pd.DataFrame(columns)[
        [i < most or method in comparison.own for i, method in enumerate(table.index)]
    ]
    caption = f"Means {comparison.scope(board.criterion)}, in order of average rank."
    if single:
        caption = over_folds
    if shows_times(board) and (not board.timed_alone or imported_times(board.rows, comparison.titles)):
        caption += f" {times_note(board)}"
    if len(shown) < len(table):
        caption += f" {len(shown)} of {len(table)} methods; the report has them all."
    return f"{caption} {direction_sentence(criteria)}", list(columns), shown.to_numpy().tolist()
