"""Read tables of scores that other tools wrote as CSV."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from mlcbench.analysis.criteria import SCORE, Criterion
from mlcbench.analysis.directions import Named, maximised, stated_directions
from mlcbench.analysis.results import ROW_ID
from mlcbench.analysis.sources import source_names
from mlcbench.analysis.words import listing
from mlcbench.errors import InputError

UNNAMED = "score"  # the criterion of a table that names none
# What other tools call each column.
_ROLES = {
    "dataset": ("dataset", "dataset_name", "data_set", "datasets"),
    "method": ("method", "method_name", "classifier", "classifier_name", "algorithm", "model", "estimator"),
    "criterion": ("criterion", "metric", "measure"),
    **{name: (name,) for name in ("value", "fold", "seed", "higher_is_better")},
}
_SUMMARY = re.compile(r"(mean|average|avg\.?|median)([ _]ranks?)?|ranks?|total|wins", re.I)
_NO_VALUE = ("", "na", "nan", "n/a")
_FLAGS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def _read_cells(path: Path) -> pd.DataFrame:
    """A CSV file's cells as text, under the names in its first line. Line numbers are the index."""
    try:
        # With no header row of its own, pandas refuses a line with extra cells rather than shifting columns.
        cells = pd.read_csv(
            path, header=None, dtype=str, keep_default_na=False, skip_blank_lines=False, encoding="utf-8-sig"
        )
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot read {path}: {str(error).strip()}. Give a UTF-8 CSV file with commas between its cells, "
            "decimal points, and the column names in its first line."
        ) from error
    cells = cells.fillna("").map(lambda text: unicodedata.normalize("NFC", text.strip()))
    cells.index += 1
    table = cells.iloc[1:].set_axis(list(cells.iloc[0]), axis="columns")
    return table[(table != "").any(axis="columns")]


def read_values(path: Path, keys: Sequence[str]) -> pd.DataFrame:
    """Read a CSV file of text columns and a numeric `value`, which the keys identify. Lines are the index."""
    return _checked(_read_cells(path).rename(columns=str.lower), path, keys)


def _checked(
    table: pd.DataFrame, path: Path, keys: Sequence[str], optional_keys: Sequence[str] = ()
) -> pd.DataFrame:
    header = list(table.columns)
    if wrong := [name for name in (*keys, "value") if header.count(name) != 1]:
        raise InputError(
            f"{path} needs one column each named {listing(wrong)}, but its first line has {header}. "
            f"Write {','.join(keys)},value there, with commas between the cells."
        )
    table = table.loc[:, ~table.columns.duplicated()]
    if table.empty:
        raise InputError(f"{path} has no rows below its header. Add a row for each score.")
    ids = [*keys, *(name for name in optional_keys if name in table)]
    for name in keys:
        if (blank := table[name] == "").any():
            raise InputError(f"{path}, line {blank.idxmax()}: the {name} is empty. Fill it in on every row.")
    if (repeated := table.duplicated(ids)).any():
        row = table[repeated].iloc[0]
        hint = (
            f", or tell them apart with a column named {' or '.join(optional_keys)}" if optional_keys else ""
        )
        raise InputError(
            f"{path}, line {row.name}: a second value for {', '.join(row[ids])}. Keep one{hint}."
        )
    values = pd.to_numeric(table["value"], errors="coerce").astype(float)
    if (bad := ~np.isfinite(values) & ~table["value"].str.lower().isin(_NO_VALUE)).any():
        raise InputError(
            f"{path}, line {bad.idxmax()}: the value {table['value'][bad].iloc[0]!r} is not a finite "
            "number. Write it like 0.25, or leave the cell empty."
        )
    return table.assign(value=values)


def _roles(names: Sequence[str]) -> dict[int, str]:
    """What the columns at some positions hold. The others have a method's or a criterion's scores each."""
    roles: dict[int, str] = {}
    for role, aliases in _ROLES.items():
        # Only the first alias that occurs counts, as `method` may stand beside a `model`.
        alias = next((alias for alias in aliases if alias in names), None)
        roles |= {i: role for i, name in enumerate(names) if name == alias}
    if {"method", "criterion"} <= set(roles.values()) and "value" not in names and "score" in names:
        roles[names.index("score")] = "value"
    if not {"method", "dataset"} & set(roles.values()):
        roles.setdefault(0, "dataset")
    return roles


def _long_form(cells: pd.DataFrame, path: Path) -> pd.DataFrame:
    """Any layout as a row per score."""
    names = [re.sub(r"[ _-]+", "_", name.lower()) for name in cells.columns]
    roles = _roles(names)
    table = cells.iloc[:, list(roles)].set_axis(list(roles.values()), axis="columns")
    if "value" not in table:
        spread = "criterion" if "method" in table else "method"
        # A first column with no name is a row number, as pandas writes it.
        rest = [
            i for i, name in enumerate(names) if i not in roles and (name or (i and any(cells.iloc[:, i])))
        ]
        if not rest or spread in table or "dataset" not in table or table.columns.has_duplicates:
            raise InputError(
                f"{path} has the columns {list(cells.columns)}. Name them dataset,method,criterion,value, or "
                "give a row per dataset and a column per method, with commas between the cells."
            )
        parts = [table.assign(**{spread: cells.columns[i]}, value=cells.iloc[:, i]) for i in rest]
        table = pd.concat(parts).sort_index(kind="stable")
    return table if "criterion" in table else table.assign(criterion=UNNAMED)


def _refuse_summaries(path: Path, names: Sequence[str]) -> None:
    if found := [name for name in names if _SUMMARY.fullmatch(name)]:
        raise InputError(
            f"{path}: {found[0]!r} looks like a summary of the scores, and would count as a dataset or a "
            "method. Remove that row or column, or give it another name."
        )


def load_scores(
    path: str | Path, higher_is_better: Named = False, lower_is_better: Named = False
) -> tuple[pd.DataFrame, list[Criterion]]:
    """Read a table with the columns dataset, method, criterion and value, and optionally seed and fold.

    In place of `method` and `value` it may have a column per method, or in place of `criterion` and `value`
    a column per criterion.

    Parameters
    ----------
    higher_is_better, lower_is_better : bool or collection of str
        The names of the criteria to maximise and to minimise, or True for all that the other does not name.
        A column `higher_is_better` in the file says the same. Other criteria must have a name that settles
        their direction, such as `accuracy` or `hamming_loss`.

    Returns
    -------
    results : DataFrame
        A row per dataset, method, seed and fold, and a column per criterion.
    criteria : list of Criterion
    """
    path = Path(path)
    table = _long_form(_read_cells(path), path)
    table = _checked(table, path, ["dataset", "method", "criterion"], ["fold", "seed"])
    _refuse_summaries(path, [*table["dataset"].unique(), *table["method"].unique()])
    titles = list(table["criterion"].unique())
    stated = stated_directions(titles, higher_is_better, lower_is_better)
    if "higher_is_better" in table:
        stated = _flagged(table, stated, path)
    higher = maximised(titles, stated)
    criteria = [Criterion(SCORE + title, title, title in higher) for title in titles]
    table = table.assign(**{name: "0" for name in ROW_ID if name not in table})
    wide = table.pivot(index=ROW_ID, columns="criterion", values="value").add_prefix(SCORE)
    in_file_order = pd.MultiIndex.from_frame(table[ROW_ID].drop_duplicates())
    results = wide.reindex(in_file_order).rename_axis(columns=None).reset_index()
    return results.assign(source=source_names(results)), criteria


def _flagged(table: pd.DataFrame, stated: dict[str, bool], path: Path) -> dict[str, bool]:
    flags = table["higher_is_better"].str.lower().map(_FLAGS)
    higher = flags.eq(True).groupby(table["criterion"]).first().to_dict() | stated
    if (bad := flags.ne(table["criterion"].map(higher))).any():
        raise InputError(
            f"{path}, line {bad.idxmax()}: higher_is_better must be true or false, the same on every row of "
            f"{table['criterion'][bad].iloc[0]!r} and in line with --higher-is-better and --lower-is-better."
        )
    return higher
