"""Code a table's feature columns as numbers."""

import glob
import re
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from mlcbench.datasets import bags
from mlcbench.datasets.binary import truth
from mlcbench.datasets.dataset import Matrix, canonical
from mlcbench.datasets.limits import check_limit
from mlcbench.datasets.missing import is_missing
from mlcbench.datasets.names import as_option, matching, one_form, select, spelling_twins
from mlcbench.datasets.options import Options
from mlcbench.datasets.sheet import LIST_SEPARATOR, Sheet, interleave
from mlcbench.datasets.terms import count_terms, texts_of, words
from mlcbench.datasets.text import is_number, listed, number, quoted
from mlcbench.datasets.vectors import read_vectors, vector_names
from mlcbench.errors import InputError

# Starts as a number, an amount or a date does, or is an error value of a spreadsheet.
_NUMBER_LIKE = re.compile(r"\W{0,3}\d|[+-]?inf(inity)?$|#[A-Z/0]+[!?]$", re.IGNORECASE)


class Features(NamedTuple):
    """The fields of a Dataset that describe its features, and the column of each that is not a word."""

    X: Matrix
    feature_names: list[str]
    categories: dict[str, list[str]]
    vectors: dict[str, int]
    origins: list[int]
    text: list[str]
    texts: list[str]
    term_counts: bool | range = False


def read_features(table: Sheet, chosen: list[int], options: Options) -> Features:
    """The features, in file order, and then the words of any text.

    A nominal column with two levels becomes one 0/1 column, and one with more levels a column per
    level. A missing value is NaN in all the columns that it becomes.
    """
    nominal = set(select(table.names, options.nominal, "dataset.nominal", table.path))
    texts = sorted(set(matching(table.names, options.text)).intersection(chosen))
    n_rows, is_sparse = len(table.lines), sparse.issparse(table.values)
    kept: list[int] = []
    blocks: dict[int, Any] = {}
    names: list[str] = []
    origins: list[int] = []
    categories: dict[str, list[str]] = {}
    vectors: dict[str, int] = {}
    block: Any
    n_stored = 0
    for j in sorted(set(chosen).difference(texts)):
        column = table.columns[j]
        if re.fullmatch(r"unnamed_\d+|Unnamed: \d+", column.name):
            raise InputError(
                f"{table.where(0, j)}: the column has no name in the header, like a saved row index. "
                f"Name it, or add {quoted(column.name)} to dataset.drop."
            )
        already_coded = column.kind == "nominal" and column.levels == ["0", "1"]
        if already_coded:
            categories[column.name] = column.levels
        if already_coded or (column.kind == "numeric" and j not in nominal and not column.is_categorical):
            kept.append(j)
            names.append(column.name)
            origins.append(j)
            continue
        if column.kind == "bag":
            block, block_names = bags.flatten(table, j, options)
        elif j not in nominal and (block := read_vectors(table, j, options.missing)) is not None:
            vectors[column.name] = block.shape[1]
            block_names = vector_names(column.name, block.shape[1])
        else:
            categories[column.name], codes = _levels(table, j, options, confirmed=j in nominal)
            block, block_names = indicators(column.name, categories[column.name], codes)
        blocks[j] = sparse.csc_array(block) if is_sparse else block
        names += block_names
        origins += [j] * len(block_names)
        n_stored += blocks[j].nnz if is_sparse else n_rows * len(block_names)
        check_limit("columns", len(names), table.path)
        check_limit("stored values", n_stored, table.path)
    if not names and not texts:
        raise InputError(f"{table.path}: no feature column is left. Check dataset.labels and dataset.drop.")
    X = interleave(table.values, kept, blocks)
    if texts:
        joined = texts_of(table, texts, options.missing)
        counts, terms = _terms(table, texts[0], joined)
        X = canonical(sparse.hstack([sparse.csr_array(X), counts], format="csr"))
        columns = [table.columns[j].name for j in texts]
        return Features(
            X, names + terms, categories, vectors, origins, columns, joined, range(len(names), X.shape[1])
        )
    if not is_sparse:
        return Features(np.ascontiguousarray(X), names, categories, vectors, origins, [], [])
    X = canonical(X)
    # Some files use the sparse syntax for data that is not sparse.
    return Features(
        X.toarray() if 2 * X.nnz > n_rows * len(names) else X, names, categories, vectors, origins, [], []
    )


def _terms(table: Sheet, j: int, texts: list[str]) -> tuple[sparse.csr_array, list[str]]:
    if not any(map(words, texts)):
        raise InputError(f"{table.where(0, j)}: no row has a word. Correct dataset.text.")
    counts, terms = count_terms(texts)
    return counts, [f"word:{term}" for term in terms]


def _levels(table: Sheet, j: int, options: Options, confirmed: bool) -> tuple[list[str], np.ndarray]:
    levels, codes = table.as_levels(j)
    is_text = table.columns[j].kind == "text"
    if is_text:
        _refuse_lists(table, j, levels, codes)
        levels = one_form(levels)
        occurring = {levels[code] for code in np.unique(codes[codes >= 0])}
        known = sorted(level for level in occurring if not is_missing(level, options.missing))
        if table.columns[j].is_spelled:
            known.sort(key=number)
        position = {level: code for code, level in enumerate(known)}
        levels, codes = known, np.array([*(position.get(level, -1) for level in levels), -1])[codes]
        meanings = list(map(truth, levels))
        # Both must occur, or a column of N for north would be taken for "no". T, F, N are three values.
        has_third = "-1" in levels or len({*map(str.lower, levels)} & {*"tfyn"}) == 3
        if set(meanings) == {0, 1} and len(levels) > 2 and not confirmed and not has_third:
            return ["0", "1"], np.array([*meanings, -1])[codes]
    if not confirmed:
        is_prose = is_text and _is_prose(levels)
        are_codes = table.columns[j].is_string and all(map(str.isdecimal, levels))
        if is_text and not are_codes and not table.columns[j].is_categorical:
            _refuse_damaged_numbers(table, j, levels, codes, is_prose)
        _refuse_identifier(table, j, levels, codes, is_prose)
        if is_text and (twins := spelling_twins(levels)):
            problem = f"{listed(twins)} look like one value. Use one spelling"
            raise _doubt(table, j, codes == levels.index(twins[1]), problem)
    return levels, codes


def _doubt(table: Sheet, j: int, rows: np.ndarray, problem: str) -> InputError:
    name = as_option(table.columns[j].name)
    return InputError(
        f"{table.where(int(rows.argmax()), j)}: {problem}, leave the column out with "
        f"'dataset.drop=[{name}]', or use its values as categories with 'dataset.nominal=[{name}]'."
    )


def _refuse_lists(table: Sheet, j: int, levels: list[str], codes: np.ndarray) -> None:
    """Each list would become a category of its own, whatever items it shares with the others."""
    if lists := [code for code, level in enumerate(levels) if LIST_SEPARATOR in level]:
        name = as_option(table.columns[j].name)
        raise InputError(
            f"{table.where(int(np.isin(codes, lists).argmax()), j)}: the column holds lists of texts. Use "
            f"their words as features with 'dataset.text=[{name}]', or leave it out with "
            f"'dataset.drop=[{name}]'."
        )


def _is_prose(levels: list[str]) -> bool:
    """Whether most values have several words."""
    sample = levels[:: len(levels) // 200 + 1]
    return 2 * sum(sum(not word.isdigit() for word in words(level)) > 1 for level in sample) > len(sample)


def prose_columns(table: Sheet, chosen: list[int], options: Options) -> list[str]:
    """Patterns for those of these columns that can only be free text: phrases, of which most occur once."""
    nominal = matching(table.names, options.nominal)
    return [
        glob.escape(column.name)
        for j, column in enumerate(table.columns)
        if j in chosen and j not in nominal and column.kind == "text"
        if _is_prose(column.levels) and _has_too_many_values(table.codes(j))
    ]


def _has_too_many_values(codes: np.ndarray) -> bool:
    """For categories."""
    known = codes[codes >= 0]
    distinct = len(np.unique(known))
    return distinct == len(known) > 4 or distinct > max(20, len(known) / 2)


def _prose(table: Sheet, j: int, levels: list[str], codes: np.ndarray) -> InputError:
    problem = (
        f"{quoted(levels[codes[np.argmax(codes >= 0)]])} looks like free text. Use its words as features "
        f"with 'dataset.text=[{as_option(table.columns[j].name)}]'"
    )
    return _doubt(table, j, codes >= 0, problem)


def _refuse_damaged_numbers(
    table: Sheet, j: int, levels: list[str], codes: np.ndarray, is_prose: bool
) -> None:
    """A column of numbers must not turn into categories because of a typo, a unit or a decimal comma."""
    if not any(map(_NUMBER_LIKE.match, levels)):
        return
    if is_prose:
        raise _prose(table, j, levels, codes)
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


def _refuse_identifier(table: Sheet, j: int, levels: list[str], codes: np.ndarray, is_prose: bool) -> None:
    if _has_too_many_values(codes):
        known = codes[codes >= 0]
        distinct = len(np.unique(known))
        if is_prose:
            raise _prose(table, j, levels, codes)
        problem = (
            f"{distinct} different values in {len(known)} rows, such as {quoted(levels[known[0]])}, "
            "look like an ID or free text. Name a column of text in dataset.text"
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
