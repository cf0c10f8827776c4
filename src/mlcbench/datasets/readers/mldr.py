"""The R data files of the mldr.datasets package."""

from pathlib import Path

import numpy as np
from scipy import sparse

from mlcbench.datasets.download import DatasetUnavailable
from mlcbench.datasets.sheet import Column, Sheet


def read_mldr(path: Path) -> Sheet:
    """Read an mldr object whose features and labels are all numeric."""
    try:
        import rdata
    except ImportError as error:
        raise DatasetUnavailable(f"{path} needs the R reader: pip install rdata") from error
    # With no constructors, a data frame stays a dict of columns and is not copied into pandas.
    (mldr,) = rdata.read_rda(path, constructor_dict={"mldr": _as_is, "data.frame": _as_is}).values()
    names = [str(name) for name in mldr["dataset"]]
    labels = [names[int(index) - 1] for index in mldr["labels"]["index"]]
    # mldr appends two columns that it computes from the labels.
    features = [name for name in names if name not in {*labels, ".labelcount", ".SCUMBLE"}]
    vectors = [np.asarray(mldr["dataset"][name], float) for name in features + labels]
    rows = [np.flatnonzero(vector) for vector in vectors]
    data = np.concatenate([vector[nonzero] for vector, nonzero in zip(vectors, rows, strict=True)])
    n_rows, ends = len(vectors[0]), np.cumsum([0, *map(len, rows)])
    values = sparse.csc_array((data, np.concatenate(rows), ends), shape=(n_rows, len(vectors)))
    columns = [Column(name) for name in features + labels]
    return Sheet(columns, values, np.arange(1, n_rows + 1), [(path, n_rows)], -len(labels), unit="row")


def _as_is(value: object, attributes: object) -> object:
    return value
