"""What the numbers say, in plain sentences."""

from collections.abc import Sequence

import pandas as pd

from mlcbench.analysis import statistics
from mlcbench.analysis.comparison import Comparison
from mlcbench.analysis.names import counted, level_title, levels_title, listing
from mlcbench.analysis.page.document import Text, decimals, number, sentence_case
from mlcbench.analysis.statistics import ALPHA, MIN_DATASETS
from mlcbench.analysis.study import Study

MAX_NAMED = 4  # more methods or groups than this are counted rather than told one by one


def findings(study: Study) -> list[Text]:
    """A paragraph for each view and transformation, or for each dataset where they are compared singly."""
    paragraphs = []
    for view in study.views:
        batches: dict[tuple[tuple[str, str], ...], list[Comparison]] = {}
        for comparison in study.filled(view):
            batches.setdefault(tuple(comparison.group.items())[:1], []).append(comparison)
        for shared, batch in batches.items():
            title = batch[0].title if len(batch) == 1 and shared else levels_title(dict(shared))
            lead = ", ".join(filter(None, [title, view]))
            tested = [comparison for comparison in batch if comparison.testable]
            sentences = _tested(study, tested, alone=len(batch) == 1) if tested else []
            sentences += _untested(study, [c for c in batch if not c.testable], alone=len(batch) == 1)
            paragraphs.append(Text(" ".join(sentences), f"{lead}." if lead else "", "finding"))
    return paragraphs


def cautions(study: Study) -> list[Text]:
    """What limits the findings: too few datasets, or too few for so many pairs."""
    comparisons = [c for view in study.views for c in study.filled(view) if len(c.methods) > 1]
    notes = []
    if few := [c for c in comparisons if not c.testable]:
        which = (
            "" if len(few) == len(comparisons) else f" in {listing(dict.fromkeys(c.title for c in few), 6)}"
        )
        notes.append(
            f"There are too few datasets for a statistical test{which}: {_span([c.n_datasets for c in few])}, where "
            f"a test needs {MIN_DATASETS}. The report shows the means there, and any difference may be chance."
        )
    # Even a method that wins everywhere has a Wilcoxon p-value of 2 / 2**n, which Holm multiplies.
    if weak := [c for c in comparisons if c.testable and _n_pairs(c) * 2.0 ** (1 - c.n_datasets) >= ALPHA]:
        notes.append(
            f"With {_span([c.n_datasets for c in weak])} datasets and {_span([_n_pairs(c) for c in weak])} pairs of "
            f"methods, no pairwise test can be significant in: {listing(dict.fromkeys(c.title for c in weak), 6)}. "
            "Add datasets or compare fewer methods."
        )
    return [Text(note, style="note") for note in notes]


def _n_pairs(comparison: Comparison) -> int:
    return len(comparison.methods) * (len(comparison.methods) - 1) // 2


def _span(values: Sequence[int]) -> str:
    return str(min(values)) if min(values) == max(values) else f"{min(values)} to {max(values)}"


def _within(comparison: Comparison) -> str:
    """What tells a comparison from the others of its paragraph."""
    return levels_title(dict(list(comparison.group.items())[1:]))


def _tested(study: Study, batch: Sequence[Comparison], *, alone: bool) -> list[str]:
    with_baseline = [comparison for comparison in batch if study.baseline_of(comparison)]
    rivals = dict.fromkeys((c.methods[0], method) for c in with_baseline for method in c.methods[1:])
    if len(rivals) > MAX_NAMED:
        with_baseline, rivals = [], {}
    sentences = [
        _against_baseline(
            study, [c for c in with_baseline if c.methods[0] == a and b in c.titles], b, alone=alone
        )
        for a, b in rivals
    ]
    return sentences + [_leader(study, c, alone=alone) for c in batch if c not in with_baseline]


def _against_baseline(study: Study, batch: Sequence[Comparison], method: str, *, alone: bool) -> str:
    baseline = batch[0].methods[0]
    name, other = batch[0].titles[method], batch[0].titles[baseline]
    pairs = pd.concat([c.pairs.assign(within=_within(c)) for c in batch])
    pairs = pairs[(pairs["a"] == baseline) & (pairs["b"] == method)]
    better, worse = (pairs[pairs["significant"] & (pairs["decision"] == side)] for side in (1, -1))
    if better.empty and worse.empty:
        text = f"{name} does not differ significantly from {other} in {'any of ' * (len(pairs) > 1)}"
        text += f"{counted(len(pairs), 'test')}."
    elif len(batch) == 1:
        titles = {criterion.name: criterion.title for criterion in study.criteria}
        on = [listing(found["criterion"].map(titles)) or "no criterion" for found in (better, worse)]
        where = "" if alone else f"With {_within(batch[0])}, "
        text = f"{where}{name} is significantly better than {other} on {on[0]}, and worse on {on[1]}."
    else:
        text = (
            f"{name} is significantly better than {other} in {len(better) or 'none'} of {len(pairs)} tests"
            f"{_on_which(study, better)}, "
            f"and worse in {len(worse) or 'none'}{_on_which(study, worse)}."
        )
    headline = pairs[pairs["criterion"] == study.headline.name].sort_values("median").to_dict("records")
    digits = decimals(batch[0].losses(study.headline))
    first, last = headline[0], headline[-1]
    text += f" Its median change in {study.headline.title} is {number(first['median'], digits, signed=True)}"
    if len(batch) > 1:
        return (
            f"{text} ({first['within']}) to {number(last['median'], digits, signed=True)} ({last['within']})."
        )
    low, high = (number(first[end], digits, signed=True) for end in ("low", "high"))
    wins = f"it wins on {first['wins']} of {batch[0].n_datasets} datasets"
    return f"{text}{'' if alone else ' with ' + first['within']} (95% interval {low} to {high}; {wins})."


def _on_which(study: Study, found: pd.DataFrame) -> str:
    """Name the criteria behind a count, where they are few enough to read."""
    titles = [criterion.title for criterion in study.criteria if criterion.name in set(found["criterion"])]
    return f" (on {listing(titles)})" if 0 < len(titles) <= MAX_NAMED else ""


def _leader(study: Study, comparison: Comparison, *, alone: bool) -> str:
    name, title = study.headline.name, study.headline.title
    ranks = comparison.ranks.loc[name]
    start = f"On {title}" if alone else f"With {_within(comparison)}, on {title}"
    differing = int((comparison.friedman["p_holm"] < ALPHA).sum())
    overall = f" The Friedman test finds a difference on {differing or 'none'} of the {len(study.criteria)} criteria."
    overall *= alone and len(study.criteria) > 1
    if ranks.min() == ranks.max():
        return f"{start}, all methods have the same average rank.{overall}"
    best, *level = ranks.index[ranks == ranks.min()]
    pairs = comparison.pairs[comparison.pairs["significant"] & (comparison.pairs["criterion"] == name)]
    winners, losers = (pairs["b"].where(pairs["decision"] == side, pairs["a"]) for side in (1, -1))
    beaten = [comparison.titles[method] for method in losers[winners == best]]
    shared = f", shared with {listing((comparison.titles[method] for method in level), MAX_NAMED)}" * bool(
        level
    )
    verdict = f"and is significantly better than {listing(beaten, MAX_NAMED)}"
    return (
        f"{start}, {comparison.titles[best]} has the best average rank ({ranks.min():.2f} over "
        f"{comparison.n_datasets} datasets{shared}), "
        f"{verdict if beaten else 'but is not significantly better than any other method'}.{overall}"
    )


def _untested(study: Study, batch: Sequence[Comparison], *, alone: bool) -> list[str]:
    if not batch:
        return []
    clauses = []
    for comparison in batch:
        means = comparison.means[study.headline.name].mean()
        ranks = statistics.ranks([study.headline.sign * means])[0]
        best = list(means.index[ranks == ranks.min()])
        digits = decimals(means)
        names = listing((comparison.titles[method] for method in best), MAX_NAMED)
        clause = (
            f"{number(means[best[0]], digits)} for {'every method' if len(best) == len(means) > 1 else names}"
        )
        if (baseline := study.baseline_of(comparison)) and baseline not in best:
            clause += f" ({comparison.titles[baseline]}: {number(means[baseline], digits)})"
        clauses.append(clause if alone else f"with {_within(comparison)}, {clause}")
    best_of = "best " * any(len(comparison.methods) > 1 for comparison in batch)
    sizes = [comparison.n_datasets for comparison in batch]
    over = f", as a mean over {_span(sizes)} datasets," * (max(sizes) > 1)
    return [f"The {best_of}{study.headline.title}{over} is{':' * (not alone)} {'; '.join(clauses)}."]


def gain_finding(study: Study, gains: pd.DataFrame) -> list[Text]:
    """How much of the published LPW gain the thresholds give alone."""
    if gains.empty:
        return []
    rows = gains[(gains["transformation"] == "lpw") & (gains["criterion"] == study.headline.name)]
    if rows.empty:
        return []
    total, thresholds, corrected = rows[["total", "thresholds", "corrected"]].mean()
    corrections = listing(level_title("correction", name) for name in rows["correction"].unique())
    text = (
        f"As published, the corrected classifiers ({corrections}) differ from the uncorrected one by "
        f"{number(-total + 0.0, signed=True)} in {study.headline.title}, as a mean over datasets and base "
        f"classifiers. Of that, {number(-thresholds + 0.0, signed=True)} comes from S-Cut alone and "
        f"{number(-corrected + 0.0, signed=True)} from the correction."
    )
    return [Text(text, "LPW: thresholds or correction?", "finding")]


def agreement_finding(agreements: dict[str, pd.DataFrame]) -> list[Text]:
    """How many of the paper's decisions each view reproduces."""
    sentences = []
    for view, agreement in agreements.items():
        parts = [
            f"{rows['agrees'].sum()} of {len(rows)} for {level_title('transformation', str(name))}"
            for name, rows in agreement.groupby("transformation")
        ]
        opposite = (agreement["decision"] * agreement["decision_paper"] < 0).sum()
        sentences.append(
            f"{sentence_case(view)}, {agreement['agrees'].sum()} of {len(agreement)} pairwise decisions agree with "
            f"the paper's{f' ({listing(parts)})' * (len(parts) > 1)}; in {opposite or 'none'} the other method is "
            "significantly better."
        )
    return [Text(" ".join(sentences), "Against the paper.", "finding")] if sentences else []
