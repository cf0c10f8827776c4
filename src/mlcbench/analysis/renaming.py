"""The names that readers see for whole methods, and the user's own names for anything in a report."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from mlcbench.analysis.comparison import level_sets
from mlcbench.analysis.names import (
    AXES,
    UNCHANGED,
    Criterion,
    Renamed,
    level_title,
    listing,
    method_title,
    stored_name,
)
from mlcbench.errors import InputError


def method_titles(results: pd.DataFrame, renamed: Renamed = UNCHANGED) -> dict[str, str]:
    """From each stored method to its title, in reading order. Thresholds and settings show if they vary."""
    if "base" not in results:
        return {method: renamed.get(method, method) for method in results["method"].unique()}
    axes = [a for a in AXES if a not in ("threshold", "settings") or results[a].nunique() > 1]
    titles, kinds = {}, {}
    for levels in level_sets(results, [*axes, "method"]):
        method = levels.pop("method")
        titles[method], kinds[method] = method_title(levels, renamed), tuple(levels.values())
    # Short titles could make two methods look alike; those keep their stored names.
    uses = Counter(title for title, _ in set(zip(titles.values(), kinds.values(), strict=True)))
    return {m: renamed.get(m, title if uses[title] == 1 else m) for m, title in titles.items()}


def apply_names(
    results: pd.DataFrame, criteria: Sequence[Criterion], names: Renamed
) -> tuple[pd.DataFrame, list[Criterion], dict[str, str]]:
    """Rename the datasets and criteria. Returns them with the names for methods and their parts."""
    titles = method_titles(results)
    levels = {(axis, level) for axis in AXES if axis in results for level in results[axis].unique()}
    parts = {level for _, level in levels} | {level_title(*level) for level in levels}
    parts |= {name.partition(" [")[0] for name in (*parts, *titles.values())}
    parts |= {word for title in titles.values() for word in title.partition(" [")[0].split(" / ")}
    parts = parts if levels else set()
    datasets = list(results["dataset"].unique())
    aliases = {criterion: (criterion.key, criterion.title, stored_name(criterion)) for criterion in criteria}
    known = {
        *titles,
        *titles.values(),
        *parts,
        *datasets,
        *(name for some in aliases.values() for name in some),
    }
    for old, new in names.items():
        if old not in known:
            raise InputError(
                f"Cannot rename {old!r}: no method, part of a method, dataset or criterion has that name. "
                f"The methods are {listing(map(repr, titles.values()), 30)}."
            )
        if not new.strip():
            raise InputError(f"The new name for {old!r} is empty. Write it as OLD=NEW.")
    renamed = dict(names) | {method: names[title] for method, title in titles.items() if title in names}
    retitled = [
        replace(criterion, title=next((names[name] for name in some if name in names), criterion.title))
        for criterion, some in aliases.items()
    ]
    _refuse_merging("datasets", [names.get(dataset, dataset) for dataset in datasets])
    _refuse_merging("criteria", [criterion.title for criterion in retitled])
    for axis in (axis for axis in AXES if axis in results):
        _refuse_merging("methods", [level_title(axis, level, renamed) for level in results[axis].unique()])
    after = method_titles(results, renamed)
    _refuse_merging("methods", [new for _, new in {(titles[method], after[method]) for method in titles}])
    # A source goes by the name of one of its datasets.
    columns = {
        column: results[column].map(lambda name: names.get(name, name)) for column in ("dataset", "source")
    }
    return results.assign(**columns), retitled, renamed


def _refuse_merging(kind: str, names: Sequence[str]) -> None:
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"After --rename, two {kind} would be called {twice[0]!r}. Give each its own name.")
