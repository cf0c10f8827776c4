"""What the numbers say, in plain sentences."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mlcbench.analysis import statistics
from mlcbench.analysis.analyse import Analysis
from mlcbench.analysis.compared import Comparison
from mlcbench.analysis.criteria import Criterion
from mlcbench.analysis.digits import decimals, number
from mlcbench.analysis.page.document import Part, Section, Text, view_tabs
from mlcbench.analysis.page.pair_tables import change_digits
from mlcbench.analysis.statistics import MIN_DATASETS
from mlcbench.analysis.verdict import FEWER_CRITERIA, REMEDY, too_many_criteria
from mlcbench.analysis.words import counted, listing

MAX_NAMED = 4  # more methods or groups than this are counted rather than told one by one


def findings_section(analysis: Analysis, opening: Sequence[Part], closing: Sequence[Part]) -> Section:
    """The findings of each view, between two further parts; none that the top of the page has told."""
    is_told = list(analysis.along) == ["method"] and any(board.comparison.own for board in analysis.boards)
    parts: list[Part] = []
    if any(not analysis.is_a_board(c) or (c.testable and not is_told) for c in analysis.groups):
        if list(analysis.along) != ["method"]:
            axes = listing(analysis.along)
            parts.append(Text(f"These comparisons are within groups, whose methods differ only in {axes}."))
        parts += [*cautions(analysis), *opening]
        parts.append(view_tabs("", {view: list(findings(analysis, view)) for view in analysis.views}))
    return Section("Findings", [*parts, *closing])


def findings(analysis: Analysis, view: str = "") -> list[Text]:
    """A paragraph for each transformation, or for each dataset where they are compared singly."""
    batches: dict[tuple[tuple[str, str], ...], list[Comparison]] = {}
    for comparison in analysis.filled(view):
        batches.setdefault(tuple(comparison.group.items())[:1], []).append(comparison)
    paragraphs = []
    for shared, batch in batches.items():
        title = batch[0].title if len(batch) == 1 and shared else analysis.titles.levels(dict(shared))
        lead = ", ".join(filter(None, [title, view])) or "All methods"
        if "dataset" not in batch[0].group:
            names = listing((_within(analysis, comparison) for comparison in batch), MAX_NAMED)
            groups = f"{names}; " if len(batch) > 1 else ""
            sizes = _span([comparison.n_datasets for comparison in batch])
            lead += f" ({groups}{sizes} {'dataset' if sizes == '1' else 'datasets'})"
        tested = [comparison for comparison in batch if comparison.testable]
        sentences = _tested(analysis, tested, alone=len(batch) == 1) if tested else []
        sentences += [_best_mean(analysis, c, alone=len(batch) == 1) for c in batch if not c.testable]
        paragraphs.append(Text("\n".join(sentences), lead, "finding"))
    pairs = [comparison.pairs for comparison in analysis.filled(view) if comparison.testable]
    if unconfirmed := sum(((found["decision"] != 0) & ~found["significant"]).sum() for found in pairs):
        text = (
            "Significant means that both the Friedman test and the pairwise test say so. The pairwise test "
            f"alone finds {counted(unconfirmed, 'more difference')}, marked † in the tables."
        )
        paragraphs.append(Text(text, style="aside"))
    return paragraphs


def cautions(analysis: Analysis) -> list[Text]:
    """What limits the tests within the groups."""
    notes = []
    if few := [c for c in analysis.groups if not c.testable and "dataset" not in c.group]:
        which = "" if len(few) == len(analysis.groups) else f" in {_titles(few)}"
        notes.append(
            f"There are too few datasets for a statistical test{which}: "
            f"{_span([c.n_datasets for c in few])}, where a test needs {MIN_DATASETS}. The report shows the "
            "means there, and any difference may be chance."
        )
    headline = analysis.headline
    if weak := [c for c in analysis.groups if c.pairs_cannot_reject(headline)]:
        notes.append(
            f"With {_span([len(c.scores(headline)) for c in weak])} datasets and "
            f"{_span([len(c.methods) for c in weak])} methods, no pairwise test can be significant on "
            f"{headline.title} in: {_titles(weak)}. {REMEDY}"
        )
    if gated := [c for c in analysis.groups if c not in weak and c.friedman_cannot_reject(headline)]:
        notes.append(
            f"With {_span([len(c.scores(headline)) for c in gated])} datasets, {too_many_criteria(headline)} "
            f"in: {_titles(gated)}. {FEWER_CRITERIA}"
        )
    if analysis.caveats:
        notes.append(" ".join(analysis.caveats))
    return [Text(note, style="note") for note in notes]


def _titles(comparisons: Sequence[Comparison]) -> str:
    return listing(dict.fromkeys(comparison.title for comparison in comparisons), 6)


def _span(values: Sequence[int]) -> str:
    return str(min(values)) if min(values) == max(values) else f"{min(values)} to {max(values)}"


def _within(analysis: Analysis, comparison: Comparison) -> str:
    """What tells a comparison from the others of its paragraph."""
    return analysis.titles.levels(dict(list(comparison.group.items())[1:]))


def _tested(analysis: Analysis, batch: Sequence[Comparison], *, alone: bool) -> list[str]:
    with_baseline = [comparison for comparison in batch if analysis.baseline_of(comparison)]
    rivals = dict.fromkeys((c.methods[0], method) for c in with_baseline for method in c.methods[1:])
    if len(rivals) > MAX_NAMED:
        with_baseline, rivals = [], {}
    sentences = [
        _against_baseline(
            analysis, [c for c in with_baseline if c.methods[0] == a and b in c.titles], b, alone=alone
        )
        for a, b in rivals
    ]
    criteria = [analysis.headline]
    if alone and len(analysis.criteria) <= MAX_NAMED + 1:
        criteria += [criterion for criterion in analysis.criteria if criterion != analysis.headline]
    for comparison in (comparison for comparison in batch if comparison not in with_baseline):
        sentences += [_leader(analysis, comparison, criterion, alone=alone) for criterion in criteria]
        if baseline := analysis.baseline_of(comparison):
            sentences[-len(criteria)] += _tally(comparison, analysis.headline, baseline)
        if alone and comparison.gated and len(criteria) < len(analysis.criteria):
            n_tested = comparison.friedman["p"].count()
            differing = (comparison.friedman["p_holm"] < analysis.procedure.alpha).sum() or "none"
            sentences.append(f"The Friedman test finds a difference on {differing} of {n_tested} criteria.")
    return sentences


def _tally(comparison: Comparison, criterion: Criterion, baseline: str) -> str:
    """Where there are too many methods to name: how many beat the baseline."""
    pairs = comparison.pairs
    found = pairs[pairs["significant"] & (pairs["criterion"] == criterion.name) & (pairs["a"] == baseline)]
    better, worse = ((found["decision"] == side).sum() for side in (1, -1))
    return (
        f" Of the {len(comparison.methods) - 1} methods set against {comparison.titles[baseline]}, "
        f"significantly better: {better or 'none'}; worse: {worse or 'none'}."
    )


def _against_baseline(analysis: Analysis, batch: Sequence[Comparison], method: str, *, alone: bool) -> str:
    baseline = batch[0].methods[0]
    name, other = batch[0].titles[method], batch[0].titles[baseline]
    pairs = pd.concat([c.pairs.assign(within=_within(analysis, c)) for c in batch])
    pairs = pairs[(pairs["a"] == baseline) & (pairs["b"] == method)]
    better, worse = (pairs[pairs["significant"] & (pairs["decision"] == side)] for side in (1, -1))
    pairs = pairs[pairs["p_adjusted"].notna()]  # a criterion that some method lacks was not tested
    if better.empty and worse.empty:
        text = f"{name} does not differ significantly from {other} ({counted(len(pairs), 'test')})."
    elif len(batch) == 1:
        titles = {criterion.name: criterion.title for criterion in analysis.criteria}
        sides = [
            f"{word} than {other} on {listing(found['criterion'].map(titles))}"
            for word, found in (("better", better), ("worse", worse))
            if not found.empty
        ]
        where = "" if alone else f"With {_within(analysis, batch[0])}, "
        text = f"{where}{name} is significantly {', and '.join(sides)}."
    else:
        text = (
            f"{name} is significantly better than {other} in {len(better) or 'none'} of {len(pairs)} tests"
            f"{_on_which(analysis, better)}, "
            f"and worse in {len(worse) or 'none'}{_on_which(analysis, worse)}."
        )
    sized = pairs[pairs["criterion"] == analysis.headline.name].dropna(subset="median")
    headline = sized.sort_values("median").to_dict("records")
    if not headline:
        return text
    digits = change_digits(batch[0], analysis.headline)
    first, last = headline[0], headline[-1]
    text += (
        f" Its median change in {analysis.headline.title} is {number(first['median'], digits, signed=True)}"
    )
    if len(batch) > 1 and first["median"] == last["median"]:
        return f"{text} in every group."
    if len(batch) > 1:
        return (
            f"{text} ({first['within']}) to {number(last['median'], digits, signed=True)} ({last['within']})."
        )
    low, high = (number(first[end], digits, signed=True) for end in ("low", "high"))
    wins = f"it wins on {first['wins']} of {len(batch[0].losses(analysis.headline))} datasets"
    return f"{text}{'' if alone else ' with ' + first['within']} (95% interval {low} to {high}; {wins})."


def _on_which(analysis: Analysis, found: pd.DataFrame) -> str:
    """Name the criteria behind a count, where they are few enough to read."""
    titles = [criterion.title for criterion in analysis.criteria if criterion.name in set(found["criterion"])]
    return f" (on {listing(titles)})" if 0 < len(titles) <= MAX_NAMED else ""


def _leader(analysis: Analysis, comparison: Comparison, criterion: Criterion, *, alone: bool) -> str:
    ranks, titles = comparison.ranks.loc[criterion.name], comparison.titles
    start = (
        f"On {criterion.title}" if alone else f"With {_within(analysis, comparison)}, on {criterion.title}"
    )
    if ranks.isna().any():
        return f"{start}, no fold has a value for every method."
    if ranks.min() == ranks.max():
        return f"{start}, all methods have the same average rank."
    best, *level = ranks.index[ranks == ranks.min()]
    pairs = comparison.pairs_on(criterion).query("significant")
    winners, losers = (pairs["b"].where(pairs["decision"] == side, pairs["a"]) for side in (1, -1))
    beaten = [titles[method] for method in losers[winners == best]]
    shared = f", shared with {listing(map(titles.__getitem__, level), MAX_NAMED)}" if level else ""
    if not comparison.can_test(criterion) or comparison.cannot_reject(criterion):
        verdict = "on too few datasets for any difference to be significant"
    elif comparison.controls and best not in comparison.controls:  # so it was tested against those alone
        named = listing(beaten or map(titles.__getitem__, comparison.controls), MAX_NAMED)
        verdict = f"and is{'' if beaten else ' not'} significantly better than {named}"
    elif not beaten:
        verdict = "but is not significantly better than any other method"
    elif len(beaten) == len(titles) - 1 > 1:
        verdict = "and is significantly better than all the others"
    else:
        verdict = f"and is significantly better than {listing(beaten, MAX_NAMED)}"
    return f"{start}, {titles[best]} has the best average rank ({ranks.min():.2f}{shared}), {verdict}."


def _best_mean(analysis: Analysis, comparison: Comparison, *, alone: bool) -> str:
    """What can be said with no test: who has the best mean, beside the baseline's."""
    title, titles = analysis.headline.title, comparison.titles
    means, n = comparison.scores(analysis.headline).mean(), len(comparison.losses(analysis.headline))
    if not n:
        return f"{comparison.title}: no fold has the {title} of every method."
    if np.isinf(means).all():
        return f"{comparison.title}: every method failed somewhere, so none has a mean {title}."
    ranks = statistics.ranks([analysis.headline.sign * means])[0]
    best = list(means.index[ranks == ranks.min()])
    digits = decimals(means)
    if len({number(mean, digits) for mean in means}) < len(set(ranks)):
        digits += 1  # to tell near means apart
    value = number(means[best[0]], digits)
    measure = title if comparison.single else f"mean {title} {comparison.scope(analysis.headline)}"
    start = "The" if alone else f"With {_within(analysis, comparison)}, the"
    if len(best) == len(means):
        return f"{start} {measure} is {value}{' for every method' if len(means) > 1 else ''}."
    text = f"{start} best {measure} is {value}, for {listing(map(titles.__getitem__, best), MAX_NAMED)}"
    if (baseline := analysis.baseline_of(comparison)) and baseline not in best:
        text += f"; the baseline ({titles[baseline]}) has {number(means[baseline], digits)}"
    return f"{text}."
