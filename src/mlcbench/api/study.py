"""`mlcbench.Study`."""

import os
from pathlib import Path

import pandas as pd

from mlcbench.errors import InputError
from mlcbench.results.reader import read_table


class Study:
    """An output folder.

    Parameters
    ----------
    path : path
        The `output` of a run.
    """

    def __init__(self, path: str | os.PathLike[str], must_exist: bool = True) -> None:
        self.path = Path(path).expanduser().absolute()
        if must_exist and not (self.path / "metrics").is_dir():
            raise InputError(f"{path} has no metrics/ folder. Name the `output` of an earlier run.")

    @property
    def metrics(self) -> pd.DataFrame:
        table = read_table(self.path, "metrics")
        return pd.DataFrame() if table is None else table.to_pandas()
