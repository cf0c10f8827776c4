"""Read tables of scores that other tools wrote as CSV."""

import unicodedata
from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from mlcbench.analysis.names import Criterion, listing
from mlcbench.analysis.results import ROW_ID
from mlcbench.errors import InputError

_NO_VALUE = ("", "na", "nan", "n/a")
_FLAGS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def read_values(path: Path, keys: Sequence[str], optional_keys: Sequence[str] = ()) -> pd.DataFrame:
    """Read a CSV file of text columns and a numeric `value`, which the keys identify. Lines are the index."""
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
    header = [name.lower() for name in cells.iloc[0]]
    if wrong := [name for name in (*keys, "value") if header.count(name) != 1]:
        raise InputError(
            f"{path} needs one column each named {listing(wrong)}, but its first line has {header}. "
            f"Write {','.join(keys)},value there, with commas between the cells."
        )
    table = cells.iloc[1:].set_axis(header, axis="columns")
    table = table.loc[(table != "").any(axis="columns"), ~table.columns.duplicated()]
    if table.empty:
        raise InputError(f"{path} has no rows below its header. Add a row for each score.")
    ids = [*keys, *(name for name in optional_keys if name in table)]
    for name in keys:
        if (blank := table[name] == "").any():
            raise InputError(f"{path}, line {blank.idxmax()}: the {name} is empty. Fill it in on every row.")
    if (repeated := table.duplicated(ids)).any():
        line = repeated.idxmax()
        hint = (
            f", or tell them apart with a column named {' or '.join(optional_keys)}" if optional_keys else ""
        )
        raise InputError(
            f"{path}, line {line}: a second value for {', '.join(table.loc[line, ids])}. Keep one{hint}."
        )
    values = pd.to_numeric(table["value"], errors="coerce").astype(float)
    if (bad := ~np.isfinite(values) & ~table["value"].str.lower().isin(_NO_VALUE)).any():
        raise InputError(
            f"{path}, line {bad.idxmax()}: the value {table['value'][bad.idxmax()]!r} is not a finite "
            "number. Write it like 0.25, or leave the cell empty."
        )
    return table.assign(value=values)


def load_scores(
    path: str | Path, higher_is_better: bool | Collection[str] = False
) -> tuple[pd.DataFrame, list[Criterion]]:
    """Read a table with the columns dataset, method, criterion and value, and optionally seed and fold.

    Parameters
    ----------
    higher_is_better : bool or collection of str
        Whether all criteria are scores to maximise, or the names of those that are. A column
        `higher_is_better` in the file says the same.

    Returns
    -------
    results : DataFrame
        A row per dataset, method, seed and fold, and a column per criterion.
    criteria : list of Criterion
    """
    table = read_values(Path(path), ["dataset", "method", "criterion"], ["fold", "seed"])
    titles = list(table["criterion"].unique())
    if isinstance(higher_is_better, bool):
        higher = set(titles) if higher_is_better else set()
    else:
        higher = set(higher_is_better)
    if unknown := sorted(higher - set(titles)):
        raise InputError(f"{path} has no criterion {unknown[0]!r}. It has {listing(titles)}.")
    if "higher_is_better" in table:
        higher = _flagged(table, higher, path)
    # The prefix keeps a criterion called "fold" or "beta" apart from the columns that have a meaning.
    criteria = [Criterion(f"score:{title}", title, title in higher) for title in titles]
    table = table.assign(**{name: "0" for name in ROW_ID if name not in table})
    wide = table.pivot(index=ROW_ID, columns="criterion", values="value").add_prefix("score:")
    in_file_order = pd.MultiIndex.from_frame(table[ROW_ID].drop_duplicates())
    return wide.reindex(in_file_order).rename_axis(columns=None).reset_index(), criteria


def _flagged(table: pd.DataFrame, asked: set[str], path: str | Path) -> set[str]:
    flags = table["higher_is_better"].str.lower().map(_FLAGS)
    higher = asked | set(table["criterion"][flags.eq(True)])
    if (bad := flags.ne(table["criterion"].isin(higher))).any():
        raise InputError(
            f"{path}, line {bad.idxmax()}: higher_is_better must be true or false, the same on every row of "
            f"{table['criterion'][bad.idxmax()]!r} and in line with --higher-is-better."
        )
    return higher
