"""Read and check what a method outside mlcbench answered for one fold, as people's programs save it."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from mlcbench.datasets.readers.arrays import load_arrays
from mlcbench.datasets.text import listed, quoted, text_lines
from mlcbench.errors import InputError

TEST_MATRICES, INNER_MATRICES = ("scores", "predicted"), ("inner_scores", "inner_predicted")
DECISIONS = ("predicted", "inner_predicted")
NUMBERS = ("fit_seconds", "predict_seconds", "inner_seconds", "fold_id")
NAMES = (*TEST_MATRICES, *INNER_MATRICES, *NUMBERS)
_ARRAYS, _TEXTS = (".npz", ".npy", ".mat"), (".csv", ".tsv", ".txt")
_WORDS = {"true": "1", "false": "0", "na": "nan", "": "nan", "?": "nan"}


@dataclass
class Answer:
    """One fold's arrays by name. Each matrix has a row for each row of the data, unless it is square."""

    path: Path  # of the file with the scores, or else with the decisions
    matrices: dict[str, np.ndarray] = field(default_factory=dict)
    numbers: dict[str, float] = field(default_factory=dict)
    was_transposed: dict[str, bool] = field(default_factory=dict)  # of the matrices that are not square
    unknown: list[str] = field(default_factory=list)  # the names of the arrays that were not read


def answer_files(folder: Path) -> tuple[dict[int, list[Path]], list[str]]:
    """By number, the files of each fold: `fold0.mat`, or one for each array, as `fold0_inner_scores.csv`.

    Also returns the unknown names for which there are such files.
    """
    files: dict[int, list[Path]] = {}
    unknown = []
    for path in sorted(folder.glob("fold*")):
        found = re.fullmatch(r"fold(\d+)(?:[_.-](.+))?", path.stem)
        if not found or path.suffix.lower() not in (*_ARRAYS, *_TEXTS):
            continue
        if found[2] and not _known_name(found[2]):
            unknown.append(found[2])
        else:
            files.setdefault(int(found[1]), []).append(path)
    return files, unknown


def read_answer(paths: Sequence[Path], n_train: int, n_test: int, labels: Sequence[str]) -> Answer:
    """The answer in these files, or an InputError that names the file at fault."""
    answer = Answer(paths[0])
    sources: dict[str, Path] = {}
    n_rows = dict.fromkeys(TEST_MATRICES, n_test) | dict.fromkeys(INNER_MATRICES, n_train)
    for path in paths:
        own_name = _known_name(re.sub(r"^fold\d+", "", path.stem)) or "scores"
        if path.suffix.lower() in _TEXTS:
            arrays = {
                own_name: _read_text(path, n_rows.get(own_name, 1), labels if own_name in n_rows else [""])
            }
        else:
            arrays = _read_arrays(path, own_name)
        for given_name, array in arrays.items():
            if (name := _known_name(given_name)) is None:
                answer.unknown.append(given_name)
                continue
            if sources.setdefault(name, path) != path:
                raise InputError(f"Both {sources[name]} and {path} hold {name}. Remove one of them.")
            values = _numbers(array, f"{path}: {name}")
            if name in NUMBERS:
                answer.numbers[name] = _one_number(values, f"{path}: {name}")
                continue
            shape = n_rows[name], len(labels)
            answer.matrices[name] = _matrix(values, shape, name in DECISIONS, f"{path}: {name}")
            if shape[0] != shape[1]:
                answer.was_transposed[name] = values.shape == shape[::-1]
    if sources.keys().isdisjoint(TEST_MATRICES):
        found = listed([*sources, *answer.unknown]) or "nothing"
        raise InputError(f"{paths[0]} has no `scores` for the test rows, only {found}.")
    if "inner_scores" in sources and "scores" not in sources:
        raise InputError(f"{sources['inner_scores']} has inner_scores, but no `scores` for the test rows.")
    answer.path = sources.get("scores") or sources["predicted"]
    return answer


def _plain(name: str) -> str:
    """What is left of a name once R, MATLAB or Java have spelt it in their way."""
    return re.sub(r"[\W_]", "", name).casefold()


def _known_name(name: str) -> str | None:
    return next((known for known in NAMES if _plain(known) == _plain(name)), None)


def _read_arrays(path: Path, own_name: str) -> dict[str, Any]:
    kind = path.suffix.lower()[1:]
    try:
        arrays = load_arrays(path, kind)
    except InputError as error:
        if kind != "mat" or "-v7" in str(error):
            raise
        raise InputError(f"{error} In Octave, write save('-v7', ...), as its default is text.") from None
    names = list(arrays)
    if len(names) == 1 and _known_name(names[0]) is None:
        return {own_name: arrays[names[0]]}
    return arrays


def _numbers(array: Any, place: str) -> np.ndarray:
    if array.dtype.kind not in "biuf":
        raise InputError(f"{place} is not a plain array of numbers, but of type {array.dtype}.")
    values = np.asarray(array.toarray() if sparse.issparse(array) else array, float)
    if n_bad := np.count_nonzero(~np.isfinite(values)):
        kind = "NaN or missing" if np.isnan(values).any() else "infinite"
        raise InputError(f"{place} is {kind} in {n_bad:,} of its {values.size:,} values.")
    return values


def _one_number(values: np.ndarray, place: str) -> float:
    if values.size != 1 or values.item() < 0:
        raise InputError(f"{place} must be one number, from 0 up.")
    return values.item()


def _matrix(values: np.ndarray, shape: tuple[int, int], are_decisions: bool, place: str) -> np.ndarray:
    if values.shape == shape[::-1] and values.shape != shape:
        values = values.T
    elif 1 in shape and values.shape == (max(shape),):
        values = values.reshape(shape)
    if values.shape != shape:
        raise InputError(
            f"{place} has shape {values.shape}, where {shape[0]:,} rows and {shape[1]:,} labels are needed. "
            "Is it the answer to this fold, and are these the overrides that you gave to export?"
        )
    if not are_decisions:
        return values
    if not (np.isin(values, (0, 1)).all() or np.isin(values, (-1, 1)).all()):
        found = ", ".join(f"{value:.4g}" for value in np.unique(values)[:4])
        raise InputError(f"{place} must hold 0 and 1, or -1 and +1, but has {found}.")
    return values == 1


def _read_text(path: Path, n_rows: int, labels: Sequence[str]) -> np.ndarray:
    """A table of numbers, less the header and the row numbers that R and pandas add."""
    lines = [line.strip(" \r\n") for line in text_lines(path) if line.strip(",; \t\r\n")]
    delimiter = next((mark for mark in ";\t," if lines and mark in lines[-1]), " ")
    try:
        cells = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        rows = [[cell.strip() for cell in row] for row in cells]
    except csv.Error as error:
        raise InputError(f"{path} cannot be read as a table: {error}.") from None
    header = rows.pop(0) if rows and _is_header(rows, n_rows, labels) else []
    if not rows:
        raise InputError(f"{path} has no rows of numbers.")
    if all(row[-1] == "" for row in rows):  # a loop that prints a delimiter after every value
        rows, header = [row[:-1] for row in rows], header[:-1] if header[-1:] == [""] else header
    if (len(rows), len(rows[0])) == (n_rows, len(labels) + 1) and _counts([row[0] for row in rows]):
        rows, header = [row[1:] for row in rows], header[-len(labels) :]
    values = np.empty((len(rows), len(rows[0])))
    for number, row in enumerate(rows):
        if len(row) != values.shape[1]:
            raise InputError(f"{path}: row {number + 1} has {len(row)} cells, and row 1 has {len(rows[0])}.")
        try:
            values[number] = list(map(_number, row))
        except ValueError:
            text = quoted(next(cell for cell in row if not _is_number(cell)))
            raise InputError(f"{path}: row {number + 1} has {text}, which is not a number.") from None
    return values[:, _label_order(header, labels, path)] if len(header) == values.shape[1] else values


def _number(cell: str) -> float:
    return float(_WORDS.get(cell.lower(), cell).replace(",", "."))


def _is_number(cell: str) -> bool:
    try:
        _number(cell)
    except ValueError:
        return False
    return True


def _counts(cells: list[str]) -> bool:
    """Whether these are 0, 1, 2, ... or 1, 2, 3, ..."""
    return any(cells == list(map(str, range(start, start + len(cells)))) for start in (0, 1))


def _is_header(rows: list[list[str]], n_rows: int, labels: Sequence[str]) -> bool:
    first = rows[0][1:] if rows[0][0] == "" else rows[0]
    if not all(map(_is_number, first)):
        return True
    # Names that are numbers. With up to two labels, such a line could as well be a row of decisions.
    is_plausible = _counts(first) or sorted(first) == sorted(labels)
    return is_plausible and (len(first) > 2 or len(rows) == n_rows + 1)


def _label_order(header: list[str], labels: Sequence[str], path: Path) -> list[int]:
    """The column of each label: by name where the header names them all, and else by position."""
    spell = _plain if max(Counter(map(_plain, labels)).values()) == 1 else str
    names, wanted = list(map(spell, header)), list(map(spell, labels))
    if sorted(names) == sorted(wanted):
        if names != wanted and _counts(header):
            raise InputError(
                f"The header of {path} may count the columns, or name the labels in another order than "
                "Y_train has. Keep that order, and save no header."
            )
        return [names.index(label) for label in wanted]
    for given, name, label in zip(header, names, wanted, strict=False):
        if name in wanted and name != label and not _counts(header):
            raise InputError(
                f"{path} has the label {quoted(given)} in another column than Y_train has, and does not "
                "name all the labels. Name them all, or keep their order."
            )
    return list(range(len(header)))
