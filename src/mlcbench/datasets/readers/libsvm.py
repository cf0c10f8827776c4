"""The multi-label LIBSVM reader: `1,4 2:0.5 7:1`."""

import re
from array import array
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy import sparse

from mlcbench.datasets.limits import check_label_limits, check_limit
from mlcbench.datasets.sheet import Column, Sheet
from mlcbench.datasets.text import number, quoted, read_text, split_lines
from mlcbench.errors import InputError

_ROW = re.compile(r"(\d{1,9}(?:\s*,\s*\d{1,9})*(?![\d:]))?((?:(?:^|\s+)\d{1,9}:[^\s:]+)*+)")
_SIZES = re.compile(r"(\d{1,9}) \d+ \d+")  # the Extreme Classification Repository's first line


def read_libsvm(paths: Sequence[Path], encoding: str) -> Sheet:
    """Read a file, or a training and a test file: neither need mention every feature or label.

    Feature 7 is called `f7` and label 4 `label4`. Features start at 1 unless index 0 occurs, and the
    labels are those that occur. scikit-learn's reader is not used because its errors name no line.
    """
    data, indices, ends = array("d"), array("i"), array("i", [0])
    tags, tag_ends, lines = array("i"), array("i", [0]), array("i")
    sources = []
    for path in paths:
        start, announced = len(lines), None
        for line, raw in enumerate(split_lines(read_text(path, encoding)), 1):
            if not (text := raw.partition("#")[0].strip()):
                continue
            if line == 1 and (sizes := _SIZES.fullmatch(text)):
                announced = int(sizes.group(1))
                continue
            labels, positions, row = _row(text, f"{path}, line {line}")
            tags.extend(labels)
            tag_ends.append(len(tags))
            indices.extend(positions)
            data.extend(row)
            ends.append(len(data))
            lines.append(line)
        count = len(lines) - start
        if not count or announced not in (None, count):
            raise InputError(
                f"{path} has {count} data rows, of {announced or 'one or more'}. Is it complete?"
            )
        sources.append((path, count))
    first, stop = min(1, int(np.min(indices, initial=1))), int(np.max(indices, initial=0)) + 1
    label_ids, label_positions = np.unique(tags, return_inverse=True)
    check_label_limits(len(lines), len(label_ids), paths[0])
    X = sparse.csr_array((data, np.asarray(indices) - first, ends), shape=(len(lines), stop - first))
    Y = sparse.csr_array((np.ones(len(tags)), label_positions, tag_ends), shape=(len(lines), len(label_ids)))
    columns = [Column(f"f{j}") for j in range(first, stop)] + [Column(f"label{j}") for j in label_ids]
    return Sheet(columns, sparse.hstack([X, Y], format="csc"), np.asarray(lines), sources, -len(label_ids))


def _row(text: str, where: str) -> tuple[set[int], list[int], list[float]]:
    problem = InputError(
        f"{where}: write labels and features as in '1,4 2:0.5 7:1', with each index once and finite "
        f"values. The line is {quoted(text)}"
    )
    if not (match := _ROW.fullmatch(text)):
        raise problem
    cells = match.group(2).replace(":", " ").split()
    try:
        positions, row = list(map(int, cells[::2])), list(map(number, cells[1::2]))
    except ValueError:
        raise problem from None
    if len(set(positions)) < len(positions):
        raise problem
    check_limit("columns", max(positions, default=0), where)
    return set(map(int, re.findall(r"\d+", match.group(1) or ""))), positions, row
