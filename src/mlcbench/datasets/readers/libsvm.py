"""The multi-label LIBSVM reader: `1,4 2:0.5 7:1`."""

import re
from array import array
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from scipy import sparse

from mlcbench.datasets.limits import check_label_limits, check_limit
from mlcbench.datasets.sheet import Column, Sheet
from mlcbench.datasets.sizes import line_starts, rows_among
from mlcbench.datasets.text import number, quoted, text_lines
from mlcbench.errors import InputError

_LABEL = r"\+?(\d{1,9})(?:\.0*)?"
_ROW = re.compile(
    rf"(?P<labels>{_LABEL}(?:\s*,\s*{_LABEL})*(?![\d:]))?(?P<features>(?:(?:^|\s+)\d{{1,9}}:[^\s:]+)*+)"
)
_SIZES = re.compile(r"(\d{1,18})\s+(\d{1,18})\s+(\d{1,18})")  # the Extreme Classification Repository's line


def read_libsvm(paths: Sequence[Path], encoding: str) -> Sheet:
    """Read a file, or a training and a test file: neither need mention every feature or label.

    Feature 7 is called `f7` and label 4 `label4`. Features start at 1 unless index 0 occurs, and the labels
    are those that occur, unless a first line gives the sizes. scikit-learn's reader is not used because its
    errors name no line, and it drops the empty rows that its own writer writes.
    """
    data, indices, ends = array("d"), array("i"), array("i", [0])
    tags, tag_ends, lines = array("i"), array("i", [0]), array("i")
    sources, notes, widths = [], [], set()
    for path in paths:
        starts, sizes = line_starts(path), _sizes(path, encoding)
        check_limit("rows", rows_among(starts, "#") - bool(sizes), path)
        if sizes:
            widths.add(sizes[1:])
        numbers, n_blank = _row_lines(path, encoding, sizes[0] if sizes else None)
        if n_blank:
            notes.append(
                f"{n_blank:,} empty line(s) between the rows were passed over. A row with no label and no "
                "feature is a line with one space."
            )
        for line, text in _lines(path, encoding):
            if line in numbers:
                labels, positions, row = _row(text or "", f"{path}, line {line}")
                tags.extend(labels)
                tag_ends.append(len(tags))
                indices.extend(positions)
                data.extend(row)
                ends.append(len(data))
                lines.append(line)
        sources.append((path, len(numbers)))
    features = range(min(1, int(np.min(indices, initial=1))), int(np.max(indices, initial=0)) + 1)
    label_ids = np.unique(tags)
    if len(widths) > 1:
        raise InputError(
            f"the first lines of {paths[0]} and {paths[1]} give other sizes. Use a matching pair."
        )
    for n_features, n_labels in widths:
        features = _announced(np.asarray(indices), n_features, "features", paths[0])
        label_ids = np.array(_announced(label_ids, n_labels, "labels", paths[0]), int)
    check_label_limits(len(lines), len(label_ids), paths[0])
    X = sparse.csr_array((data, np.asarray(indices) - features.start, ends), (len(lines), len(features)))
    Y = sparse.csr_array(
        (np.ones(len(tags)), np.searchsorted(label_ids, tags), tag_ends), (len(lines), len(label_ids))
    )
    columns = [Column(f"f{j}") for j in features] + [Column(f"label{j}") for j in label_ids]
    values = sparse.hstack([X, Y], format="csc")
    return Sheet(columns, values, np.asarray(lines), sources, -len(label_ids), notes=notes)


def _sizes(path: Path, encoding: str) -> tuple[int, ...]:
    """The numbers of rows, features and labels, if the first line has them."""
    if not (match := _SIZES.fullmatch(next(text_lines(path, encoding), "").partition("#")[0].strip())):
        return ()
    n_rows, n_features, n_labels = map(int, match.groups())
    check_limit("rows", n_rows, path)
    check_limit("columns", n_features + n_labels, path)
    check_label_limits(n_rows, n_labels, path)
    return n_rows, n_features, n_labels


def _lines(path: Path, encoding: str) -> Iterator[tuple[int, str | None]]:
    """The lines but the comments. `dump_svmlight_file`'s empty row, one space, is "", and a blank is None."""
    for line, raw in enumerate(text_lines(path, encoding), 1):
        if text := raw.partition("#")[0].strip():
            yield line, text
        elif "#" not in raw:
            yield line, "" if raw.rstrip("\r\n") == " " else None


def _row_lines(path: Path, encoding: str, announced: int | None) -> tuple[set[int], int]:
    """The numbers of the lines that are rows, and the count of blank lines between them that are not."""
    kinds: dict[bool | None, set[int]] = {True: set(), False: set(), None: set()}
    for line, text in _lines(path, encoding):
        if announced is None or line > 1:
            kinds[None if text is None else bool(text)].add(line)
    filled, spaces, blanks = kinds.values()
    last = max(filled | spaces, default=0)
    between = {line for line in blanks if line < last}
    rows = filled | spaces
    if announced is not None:  # the count tells which blank lines are rows
        after = sorted(blanks - between)[: max(announced - len(rows) - len(between), 0)]
        fitting = (r for r in (rows, filled, rows | between | set(after)) if len(r) == announced)
        rows, between = next(fitting, rows), set()
    if not filled or announced not in (None, len(rows)):
        raise InputError(
            f"{path} has {len(rows)} data rows, of {announced or 'one or more'}. Is it complete?"
        )
    check_limit("rows", len(rows), path)
    return rows, len(between)


def _announced(used: np.ndarray, count: int, what: str, path: Path) -> range:
    """The indices that the first line stands for: from 0, or from 1 if the last one proves that."""
    start = int(used.max(initial=0) == count and 0 not in used)
    if used.max(initial=-1) >= start + count:
        raise InputError(
            f"{path}, line 1 gives {count:,} {what}, but index {used.max():,} occurs. Correct or remove it."
        )
    return range(start, start + count)


def _row(text: str, where: str) -> tuple[set[int], list[int], list[float]]:
    problem = InputError(
        f"{where}: write labels and features as in '1,4 2:0.5 7:1', with labels that are whole numbers from "
        f"0, each index once and finite values. The line is {quoted(text)}"
    )
    if not (match := _ROW.fullmatch(text)):
        raise problem
    cells = match["features"].replace(":", " ").split()
    try:
        positions, row = list(map(int, cells[::2])), list(map(number, cells[1::2]))
    except ValueError:
        raise problem from None
    if len(set(positions)) < len(positions):
        raise problem
    check_limit("columns", max(positions, default=0), where)
    return set(map(int, re.findall(_LABEL, match["labels"] or ""))), positions, row
