"""The user's own names for anything in a report."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import pandas as pd

from mlcbench.analysis.axes import AXES
from mlcbench.analysis.criteria import Criterion, stored_name
from mlcbench.analysis.titles import Titles
from mlcbench.analysis.words import listing
from mlcbench.errors import InputError


def apply_names(
    results: pd.DataFrame, criteria: Sequence[Criterion], names: Mapping[str, str] | Sequence[str]
) -> tuple[pd.DataFrame, list[Criterion], Titles]:
    """Rename the datasets and criteria, and give the titles. `names` is a dict, or texts `OLD=NEW`."""
    before = Titles(results)
    titles = before.methods
    datasets = list(results["dataset"].unique())
    aliases = {criterion: (criterion.key, criterion.title, stored_name(criterion)) for criterion in criteria}
    known = {*titles, *titles.values(), *before.parts, *datasets}.union(*aliases.values())
    new_names = dict(names) if isinstance(names, Mapping) else dict(_split(text, known) for text in names)
    for old, new in new_names.items():
        if old not in known:
            raise InputError(
                f"Cannot rename {old!r}: no method, part of a method, dataset or criterion has that name. "
                f"The methods are {listing(map(repr, titles.values()), 30)}."
            )
        if not isinstance(new, str) or not new.strip():
            raise InputError(f"The new name for {old!r} is empty. Write it as OLD=NEW.")
    by_title = {method: new_names[title] for method, title in titles.items() if title in new_names}
    after = Titles(results, new_names | by_title)
    retitled = [
        replace(c, title=next((new_names[name] for name in some if name in new_names), c.title))
        for c, some in aliases.items()
    ]
    _refuse_merging("datasets", [new_names.get(dataset, dataset) for dataset in datasets])
    _refuse_merging("criteria", [criterion.title for criterion in retitled])
    for axis in (axis for axis in AXES if axis in results):
        _refuse_merging("methods", [after.level(axis, level) for level in results[axis].unique()])
    _refuse_merging("methods", [new for _, new in {(titles[method], after[method]) for method in titles}])
    # A source goes by the name of one of its datasets.
    columns = {c: results[c].map(lambda name: new_names.get(name, name)) for c in ("dataset", "source")}
    return results.assign(**columns), retitled, after


def _split(text: str, known: Collection[str]) -> tuple[str, str]:
    """Either name may hold an equals sign, so the old one is the longest that exists."""
    splits = [(text[:i].strip(), text[i + 1 :].strip()) for i, sign in enumerate(text) if sign == "="]
    if not splits:
        raise InputError(f"--rename {text} is not of the form OLD=NEW, such as scm=ours.")
    return next((split for split in reversed(splits) if split[0] in known), splits[-1])


def _refuse_merging(kind: str, names: Sequence[str]) -> None:
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"After --rename, two {kind} would be called {twice[0]!r}. Give each its own name.")
