"""Code a table's feature columns as numbers."""

import re
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from mlcbench.datasets import bags
from mlcbench.datasets.dataset import Matrix, canonical
from mlcbench.datasets.labels import spelling_twins, truth
from mlcbench.datasets.limits import check_limit
from mlcbench.datasets.options import Options
from mlcbench.datasets.sheet import Sheet, interleave, select
from mlcbench.datasets.text import is_number, listed, quoted
from mlcbench.errors import InputError

# Starts as a number, an amount or a date does, or is an error value of a spreadsheet.
_NUMBER_LIKE = re.compile(r"\W{0,3}\d|[+-]?inf(inity)?$|#[A-Z/0]+[!?]$", re.IGNORECASE)


class Features(NamedTuple):
    X: Matrix
    names: list[str]
    categories: dict[str, list[str]]  # the levels of each nominal column


def read_features(table: Sheet, chosen: list[int], options: Options) -> Features:
    """The features, in file order.

    A nominal column with two levels becomes one 0/1 column, and one with more levels a column per
    level. A missing value is NaN in all the columns that it becomes.
    """
    nominal = set(select(table.names, options.nominal, "dataset.nominal", table.path))
    n_rows, is_sparse = len(table.lines), sparse.issparse(table.values)
    kept: list[int] = []
    blocks: dict[int, Any] = {}
    names: list[str] = []
    categories: dict[str, list[str]] = {}
    n_stored = 0
    for j in chosen:
        column = table.columns[j]
        if re.fullmatch(r"unnamed_\d+|Unnamed: \d+", column.name):
            raise InputError(
                f"{table.where(0, j)}: the column has no name in the header, like a saved row index. "
                f"Name it, or add {quoted(column.name)} to dataset.drop."
            )
        already_coded = column.kind == "nominal" and column.levels == ["0", "1"]
        if already_coded:
            categories[column.name] = column.levels
        if already_coded or (column.kind == "numeric" and j not in nominal):
            kept.append(j)
            names.append(column.name)
            continue
        if column.kind == "bag":
            block, block_names = bags.flatten(table, j, options)
        else:
            categories[column.name], codes = _levels(table, j, options, confirmed=j in nominal)
            block, block_names = indicators(column.name, categories[column.name], codes)
        blocks[j] = sparse.csc_array(block)
        names += block_names
        n_stored += blocks[j].nnz if is_sparse else n_rows * len(block_names)
        check_limit("columns", len(names), table.path)
        check_limit("stored values", n_stored, table.path)
    if not names:
        raise InputError(f"{table.path}: no feature column is left. Check dataset.labels and dataset.drop.")
    X = interleave(table.values, kept, blocks)
    if not is_sparse:
        return Features(np.ascontiguousarray(X), names, categories)
    X = canonical(X)
    # Some files use the sparse syntax for data that is not sparse.
    return Features(X.toarray() if 2 * X.nnz > n_rows * len(names) else X, names, categories)


def _levels(table: Sheet, j: int, options: Options, confirmed: bool) -> tuple[list[str], np.ndarray]:
    levels, codes = table.as_levels(j)
    is_text = table.columns[j].kind == "text"
    if is_text:
        occurring = (levels[code] for code in np.unique(codes[codes >= 0]))
        known = sorted(level for level in occurring if level.lower() not in options.missing)
        position = {level: code for code, level in enumerate(known)}
        levels, codes = known, np.array([*(position.get(level, -1) for level in levels), -1])[codes]
        meanings = list(map(truth, levels))
        # Both must occur, or a column of N for north would be taken for "no".
        if set(meanings) == {0, 1} and len(levels) > 2 and not confirmed and "-1" not in levels:
            return ["0", "1"], np.array([*meanings, -1])[codes]
    if not confirmed:
        if is_text:
            _refuse_damaged_numbers(table, j, levels, codes)
        _refuse_identifier(table, j, levels, codes)
        if is_text and (twins := spelling_twins(levels)):
            problem = f"{listed(twins)} look like one value. Use one spelling"
            raise _doubt(table, j, codes == levels.index(twins[1]), problem)
    return levels, codes


def _doubt(table: Sheet, j: int, rows: np.ndarray, problem: str) -> InputError:
    name = table.columns[j].name
    name = name if name.isidentifier() and name.isascii() else f'"{name}"'
    return InputError(
        f"{table.where(int(rows.argmax()), j)}: {problem}, leave the column out with "
        f"'dataset.drop=[{name}]', or use its values as categories with 'dataset.nominal=[{name}]'."
    )


def _refuse_damaged_numbers(table: Sheet, j: int, levels: list[str], codes: np.ndarray) -> None:
    """A column of numbers must not turn into categories because of a typo, a unit or a decimal comma."""
    if not any(map(_NUMBER_LIKE.match, levels)):
        return
    odd = [code for code, level in enumerate(levels) if not is_number(level)]
    # Blame a cell that is no number with either decimal mark, or else one with the rarer mark.
    worse = [code for code in odd if not is_number(levels[code].replace(",", "."))]
    pointed = [code for code, level in enumerate(levels) if "." in level]
    rarer_mark = pointed if len(pointed) <= len(odd) else odd
    rows = np.isin(codes, worse or rarer_mark or odd or range(len(levels)))
    problem = (
        f"{quoted(levels[codes[rows.argmax()]])} is not read as a number, in a column that looks numeric. "
        "Write plain numbers with one decimal mark (dataset.decimal=comma or point), "
        "list marks for missing values in dataset.missing"
    )
    raise _doubt(table, j, rows, problem)


def _refuse_identifier(table: Sheet, j: int, levels: list[str], codes: np.ndarray) -> None:
    known = codes[codes >= 0]
    distinct = len(np.unique(known))
    if distinct == len(known) > 4 or distinct > max(20, len(known) / 2):
        problem = (
            f"{distinct} different values in {len(known)} rows, such as {quoted(levels[known[0]])}, "
            "look like an ID or free text. Turn them into numbers"
        )
        raise _doubt(table, j, codes >= 0, problem)


def indicators(name: str, levels: list[str], codes: np.ndarray) -> tuple[Any, list[str]]:
    """The 0/1 columns of a nominal one, and their names. The code -1 is a missing value.

    The code `len(levels)` is a level that training never saw: none of several, and unknown between two.
    """
    if len(levels) <= 2:
        meanings = list(map(truth, levels))
        one = 0 if meanings in ([1, 0], [1]) else 1
        if len(levels) == 2 and set(meanings) != {0, 1}:
            name = f"{name}={levels[1]}"
        return np.where((codes < 0) | (codes >= len(levels)), np.nan, codes == one)[:, None], [name]
    check_limit("stored values", int(np.sum(codes < 0)) * len(levels), f"column {quoted(name)}")
    unknown = sparse.csr_array(np.full((1, len(levels)), np.nan))
    by_code = sparse.vstack([sparse.eye_array(len(levels) + 1, len(levels)), unknown], format="csr")
    return by_code[codes], [f"{name}={level}" for level in levels]
