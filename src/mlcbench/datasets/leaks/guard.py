"""Run every check on a user's file: keep related rows together, and stop on any other leak."""

import shlex
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from mlcbench.datasets.dataset import Dataset
from mlcbench.datasets.groups import id_codes
from mlcbench.datasets.leaks import together
from mlcbench.datasets.leaks.agreement import commonest_labels
from mlcbench.datasets.leaks.columns import Columns, codes_of, labelset_codes, only
from mlcbench.datasets.leaks.copies import find_copies
from mlcbench.datasets.leaks.restated import restating_columns
from mlcbench.datasets.leaks.row_numbers import is_row_number
from mlcbench.datasets.leaks.sentinels import sentinel_columns
from mlcbench.datasets.leaks.ties import LEAST_VALUES, Ties
from mlcbench.datasets.names import as_option, matching
from mlcbench.datasets.options import MISSING_MARKS, Options
from mlcbench.datasets.sheet import Sheet
from mlcbench.datasets.text import listed, quoted
from mlcbench.errors import InputError

EVERYTHING = "*"  # in dataset.keep, it takes the file as it is


class Leak(InputError):
    """A file can be read, but its scores would mislead."""


def guard(data: Dataset, table: Sheet, origins: list[int], dropped: list[int], options: Options) -> Dataset:
    """The dataset with its related rows in groups, or a `Leak` that names every suspect column.

    `origins` holds the position in `table` of each feature that is not a word, and `dropped` those of the
    columns that were left out.
    """
    columns = Columns.of(data, table, origins)
    copies = find_copies(data, columns)
    if EVERYTHING in options.keep:
        if copies:
            count = _count(together.joined(*copies))
            return _noted(
                data, f"dataset.keep=* lets folds part a row from its copies. The file has {count}."
            )
        return data
    kept = {table.columns[j].name for j in matching(table.names, options.keep)}
    if ticks := [name for name in _tick_columns(columns) if name not in kept and name not in data.vectors]:
        data = _noted(
            data,
            f"all cells of {listed(ticks)} hold one value or are missing, so filling the gaps leaves a "
            "constant. If a blank means 'no', write that in the file.",
        )
    labelsets = labelset_codes(data.Y)
    ties = Ties(data, commonest_labels(data.Y), labelsets, [table.columns[j].name for j in origins])

    related = {}  # by what they share
    if copies:
        related["features"] = together.joined(*copies)
        data = _grouped(data, related["features"], "features")
        count = _count(related["features"])
        data = _noted(data, f"a row and its copies stay in one fold. The file has {count}.")
    for name, values, is_category in _dropped_columns(table, dropped, kept, options):
        if replace(ties, data=data).shows_in_features(name, values, is_category):
            related[quoted(name)] = only(codes_of(values), ~np.isnan(values))
            data = _grouped(data, related[quoted(name)], name)
            data = _noted(
                data,
                f"rows with the same value in the dropped column {quoted(name)} are alike in features and "
                f"labels, so they stay in one fold. If they are unrelated, add {_keep(options, [name])}.",
            )

    problems = [*_column_problems(table, columns, replace(ties, data=data), kept, options)]
    if data.test_rows is not None:
        problems = [*_split_problems(data, related, labelsets), *problems]
    if problems:
        raise Leak("\n".join(f"{table.path}: {problem}" for problem in problems))
    if data.test_rows is not None and related:
        left_out, copied = together.across_split(data, together.joined(*related.values()))
        if copied.any() and copied.mean() < together.FEW and data.grouped_by == ["features"]:
            # Many published splits have a few, and figures on them must stay comparable.
            data = _noted(data, f"{copied.sum():,} test rows are copies of training rows. The split is kept.")
        elif left_out.any():
            data = _noted(
                together.without_training_rows(data, left_out),
                f"{left_out.sum():,} training rows have the same {' or '.join(related)} as a test row, and "
                "are left out. 'dataset.keep=*' takes the split as it is.",
            )
    return data


def _count(codes: np.ndarray) -> str:
    count = len(codes) - int(codes.max()) - 1
    return "1 copy" if count == 1 else f"{count:,} copies"


def _noted(data: Dataset, note: str) -> Dataset:
    return replace(data, notes=[*data.notes, note])


def _grouped(data: Dataset, codes: np.ndarray, shared: str) -> Dataset:
    partitions = [codes] if data.groups is None else [codes, data.groups]
    return replace(data, groups=together.joined(*partitions), grouped_by=[*data.grouped_by, shared])


def _tick_columns(columns: Columns) -> Iterator[str]:
    """Those with gaps and a single value, such as yes or blank."""
    for k in columns.filled():
        values = columns.dense(k)
        known = values[~np.isnan(values)]
        if 1 < len(known) < len(values) and (known == known[0]).all():
            yield columns.names[k]


def _dropped_columns(
    table: Sheet, dropped: list[int], kept: set[str], options: Options
) -> Iterator[tuple[str, np.ndarray, bool]]:
    """The name and values of each that could be an ID, and whether it is text."""
    for j in dropped:
        column = table.columns[j]
        if column.name in kept or column.kind in ("bag", "vector"):
            continue
        if column.kind == "numeric":
            yield column.name, table.column(j), False
        elif LEAST_VALUES <= len(column.levels) < len(table.lines):
            yield column.name, id_codes(table, j, options.missing), True


def _split_problems(data: Dataset, related: dict[str, np.ndarray], labelsets: np.ndarray) -> Iterator[str]:
    assert data.test_rows is not None
    remedy = (
        "so the test would be on what was learnt. Give the test part other rows, or put all rows in one file "
        "with no split, whose folds keep such rows together. 'dataset.keep=*' takes the split as it is."
    )
    n_test = len(data.test_rows)
    if related:
        train, test = together.across_split(data, together.joined(*related.values()))
        if max(train.mean(), test.mean()) >= together.GOOD_PART:
            shared = " or ".join(related)
            fault = "are copies of" if shared == "features" else f"have the same {shared} as"
            yield f"{test.sum():,} of the {n_test:,} test rows {fault} training rows, {remedy}"
            return
    if count := together.n_taken_from_training(data, labelsets):
        yield f"{count:,} of the {n_test:,} test rows are copies of training rows, {remedy}"


def _column_problems(
    table: Sheet, columns: Columns, ties: Ties, kept: set[str], options: Options
) -> Iterator[str]:
    data = ties.data
    ids: dict[str, int] = {}  # with their numbers of values
    counters, could_be_ids = [], set()
    for k in columns.filled():
        name = columns.names[k]
        if name in kept or name in data.vectors:
            continue
        values = columns.dense(k)
        levels = np.unique(values[~np.isnan(values)])
        if LEAST_VALUES <= len(levels) <= len(values) - max(LEAST_VALUES, len(levels) / 10):
            could_be_ids.add(name)
        if not columns.is_category[k] and is_row_number(values, levels, ties.Y):
            counters.append(name)
        elif name in could_be_ids and ties.is_id(name, values, columns.is_category[k]):
            ids[name] = len(levels)

    if ids:  # what is constant for a patient can also seem to restate the labels, so that check waits
        name = max(ids, key=ids.__getitem__)
        yield (
            f"{quoted(name)} ties rows together, as a patient's number does: rows with the same one of its "
            f"{ids[name]:,} values have much the same labels. Keep them in one fold with "
            f"{shlex.quote(f'dataset.groups={as_option(name)}')}, {_drop_or_keep(options, [name])}"
        )
    else:
        found = restating_columns(data, table, columns, ties.labelsets) - kept
        if names := [name for name in table.names if name in found]:
            # Where each patient has labels that no other has, an ID looks the same as a code for the labels.
            could_group = could_be_ids.intersection(names)
            if_id = " If it is an ID, name it in dataset.groups." if could_group else ""
            yield (
                f"the labels are restated in {listed(names)}, so a classifier would only read them off. "
                f"Either {_drop_or_keep(options, names)}{if_id}"
            )
    if counters:
        yield (
            f"the rows are numbered in {listed(counters)}, which tells a classifier where a row stood in the "
            f"file. Either {_drop_or_keep(options, counters)}"
        )
    if codes := {name: found for name, found in sentinel_columns(columns).items() if name not in kept}:
        marks = [repr(value).removesuffix(".0") for value in sorted(set().union(*codes.values()))]
        earlier = [] if options.missing == MISSING_MARKS else map(as_option, options.missing[1:])
        yield (
            f"{', '.join(marks[:8])} lies far outside the other values of {listed([*codes])}, like a code "
            f"for a missing value. If it is one, set 'dataset.missing=[{','.join([*earlier, *marks])}]'. If "
            f"it is a true value, set {_keep(options, [*codes])}."
        )


def _drop_or_keep(options: Options, names: list[str]) -> str:
    them, drop = "it" if len(names) == 1 else "them", _setting("drop", [*options.drop, *names])
    return f"leave {them} out with {drop} or, if new rows will have {them} too, set {_keep(options, names)}."


def _keep(options: Options, names: list[str]) -> str:
    return _setting("keep", [*options.keep, *names])


def _setting(key: str, names: list[str]) -> str:
    """An override that can be pasted into a shell, unless there are too many names for that."""
    if len(names) > 30:
        return f"dataset.{key}, which takes globs"
    return shlex.quote(f"dataset.{key}=[{','.join(map(as_option, names))}]")
