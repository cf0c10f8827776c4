"""Count a text file's rows without parsing or holding it, so that one past a limit is refused at once."""

from pathlib import Path

import numpy as np

from mlcbench.datasets.limits import check_limit
from mlcbench.datasets.text import blocks


def line_starts(path: Path, quotes: bool = False) -> np.ndarray:
    """For each of the 256 bytes, how many lines start with it. With `quotes`, a line in them is none."""
    counts, n_lines, n_quotes, last = np.zeros(256, int), 0, 0, b"\n"
    for block in blocks(path):
        content = np.frombuffer(last + block, np.uint8)
        ends = np.flatnonzero(content[:-1] == ord("\n" if b"\n" in block or last == b"\n" else "\r"))
        n_lines += len(ends)
        check_limit("lines", n_lines, path)
        if quotes and (n_quotes % 2 or b'"' in block):
            marks = np.flatnonzero(content[1:] == ord('"'))
            ends = ends[(n_quotes + np.searchsorted(marks, ends)) % 2 == 0]
            n_quotes += len(marks)
        counts += np.bincount(content[ends + 1], minlength=256)
        last = block[-1:]
    return counts


def rows_among(starts: np.ndarray, marks: str = "") -> int:
    """A lower bound of the rows: the lines that start with neither white space nor one of `marks`."""
    return int(starts.sum() - starts[list({*f"\0\t\r\n {marks}".encode()})].sum())
