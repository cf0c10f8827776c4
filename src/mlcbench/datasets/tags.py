"""All labels in one column: a list of tags in each cell, or a multi-hot vector."""

from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy import sparse

from mlcbench.datasets.binary import MISSING, check_missing, read_binary, truth
from mlcbench.datasets.limits import check_label_limits
from mlcbench.datasets.lists import UnclearList, split_cells
from mlcbench.datasets.mappings import has_mappings, tags_of_mappings
from mlcbench.datasets.missing import is_missing
from mlcbench.datasets.names import one_form, spelling_twins
from mlcbench.datasets.options import MISSING_MARKS, Options
from mlcbench.datasets.readers.hierarchy import ancestors_of
from mlcbench.datasets.sheet import Sheet
from mlcbench.datasets.text import is_number, listed, number
from mlcbench.errors import InputError


class _Cells(NamedTuple):
    """A column's distinct cells, each as a run of `items`."""

    words: list[str]
    items: np.ndarray  # positions in `words`, one cell after the other
    lengths: np.ndarray  # of each cell
    codes: np.ndarray  # each row's cell; -1 where it is missing

    def counts(self) -> sparse.csr_array:
        cells = np.repeat(np.arange(len(self.lengths)), self.lengths)
        shape = len(self.lengths), len(self.words)
        return sparse.csr_array((np.ones(len(cells), np.int32), (cells, self.items)), shape=shape)


def read_tags(table: Sheet, j: int, options: Options) -> tuple[np.ndarray, list[str]]:
    """The label matrix and the labels' names. Tags are sorted, and a vector's labels are numbered from 1."""
    column = table.columns[j]
    cells = _of_vectors(table, j) if column.kind == "vector" else _of_text(table, j, options)
    if not column.parts and _is_multi_hot(cells, options):
        return _multi_hot(table, j, cells, options)
    check_missing(table, j, cells.codes < 0, options)
    words = _one_spelling(one_form(cells.words))
    names = sorted(set(words) - {""})
    check_label_limits(len(cells.codes), len(names), table.path)
    position = {name: k for k, name in enumerate(names)}
    indicators = np.zeros((len(cells.lengths) + 1, len(names) + 1), np.int8)
    labels = np.array([position.get(word, -1) for word in words], int)[cells.items]
    indicators[np.repeat(np.arange(len(cells.lengths)), cells.lengths), labels] = 1
    indicators[-1] = MISSING
    Y = np.ascontiguousarray(indicators[cells.codes, :-1])
    if twins := spelling_twins(names):
        row = int(Y[:, position[twins[1]]].argmax())
        raise InputError(f"{table.where(row, j)}: {listed(twins)} look like one tag. Use one spelling.")
    return Y, names


def _of_vectors(table: Sheet, j: int) -> _Cells:
    vectors = table.columns[j].levels
    values, items = np.unique(np.concatenate([v for v in vectors if len(v)]), return_inverse=True)
    words = ["" if value != value else str(value) for value in values.tolist()]
    return _Cells(words, items, np.array(list(map(len, vectors))), table.codes(j))


def _of_text(table: Sheet, j: int, options: Options) -> _Cells:
    levels, codes = table.as_levels(j)
    used = [code for code in np.unique(codes[codes >= 0]) if not _is_unknown(levels[code], options)]
    position = np.full(len(levels) + 1, -1)
    position[used] = range(len(used))
    texts, codes = [levels[code] for code in used], position[codes]
    check_missing(table, j, codes < 0, options)
    entries = table.columns[j].parts
    if not (entries or options.tag_separator) and any(texts) and all(map(_is_one_label, filter(None, texts))):
        raise InputError(
            f"{table.where(0, j)}: the column is one yes/no label, and multi-label data needs two or more. "
            "Give all the label columns in dataset.labels, as a list, a glob or a count."
        )
    try:
        if entries:
            lists = ancestors_of(texts, entries)
        elif has_mappings(texts):
            lists = tags_of_mappings(texts, options.binarize)
        else:
            lists = split_cells(texts, options.tag_separator)
    except UnclearList as error:
        row = int(np.argmax(codes == texts.index(error.cell)))
        raise InputError(f"{table.where(row, j)}: {error}") from None
    # Where a row with no label is written [], an empty cell is a missing one.
    if "" in texts and lists.count([]) > 1:
        codes[codes == texts.index("")] = -1
    known: dict[str, int] = {}
    items = np.array([known.setdefault(word, len(known)) for word in chain.from_iterable(lists)], int)
    return _Cells(list(known), items, np.array(list(map(len, lists)), int), codes)


def _is_unknown(cell: str, options: Options) -> bool:
    """An empty cell has no tag. Python prints a missing list as None, unless the user lists other marks."""
    if cell == "None" and options.missing == MISSING_MARKS:
        return True
    return cell != "" and is_missing(cell, options.missing)


def _one_spelling(words: list[str]) -> list[str]:
    """With 2.0 as 2 where both occur. A spreadsheet writes a cell with one numbered tag as a number."""
    whole = set(filter(str.isdecimal, words))
    return [short if (short := word.removesuffix(".0")) in whole else word for word in words]


def _is_one_label(text: str) -> bool:
    return truth(text) is not None and not (len(text) > 1 and text.isdigit())  # 01 is two labels


def _is_multi_hot(cells: _Cells, options: Options) -> bool:
    """Numbered tags differ in their count and do not repeat within a cell, as a vector's values do."""
    words = [word for word in cells.words if not is_missing(word, options.missing)]
    values = [number(word) if is_number(word) else truth(word) for word in words]
    if not values:
        return False
    lengths = cells.lengths[cells.lengths > 0]
    repeating = int(np.sum(np.diff(cells.counts().indptr) < cells.lengths))
    if None in values:  # a typo among zeros and ones must not turn them into tags
        return {0, 1} <= set(values) and repeating > 0
    is_even = bool(lengths.min() == lengths.max() > 1)
    if all(abs(value or 0) <= 1 for value in values):
        return is_even or repeating > 0
    return (is_even and repeating > 0) or 2 * repeating > len(lengths)


def _multi_hot(table: Sheet, j: int, cells: _Cells, options: Options) -> tuple[np.ndarray, list[str]]:
    lengths = np.r_[cells.lengths, 0][cells.codes]
    n_labels = int(np.bincount(lengths[lengths > 0]).argmax())
    if (odd := (lengths > 0) & (lengths != n_labels)).any():
        row = int(odd.argmax())
        raise InputError(
            f"{table.where(row, j)}: {lengths[row]} values, where most rows have one for each of {n_labels} "
            "labels. Complete the row; if these are numbered tags, give each once."
        )
    check_label_limits(len(lengths), n_labels, table.path)
    starts = np.r_[np.cumsum(cells.lengths) - cells.lengths, 0][cells.codes] * (lengths > 0)
    Y = np.empty((len(lengths), n_labels), np.int8)
    for k in range(n_labels):
        codes = np.where(lengths > 0, cells.items[starts + k], -1)
        Y[:, k] = read_binary(table, j, cells.words, codes, options)
    return Y, [f"{table.columns[j].name}_{k + 1}" for k in range(n_labels)]
