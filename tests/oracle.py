"""Readers for the outputs of WEKA and of the authors' Java, independent of the package's own."""

from functools import cache

import arff
import numpy as np
import pandas as pd

N_LABELS = {"emotions": 6, "flags": 7, "yeast": 14, "medical": 45}


@cache
def inputs(shared, name, part):
    with open(shared / "oracle" / "inputs" / f"{name}-{part}.arff") as file:
        content = arff.load(file, encode_nominal=True)
    columns = []
    for values, (_, kind) in zip(np.array(content["data"], float).T, content["attributes"], strict=True):
        many_levels = isinstance(kind, list) and len(kind) > 2
        columns += [values == level for level in range(len(kind))] if many_levels else [values]
    table = np.column_stack(columns)
    return table[:, : -N_LABELS[name]], table[:, -N_LABELS[name] :].astype(np.int8)


def output(shared, name):
    return pd.read_csv(shared / "oracle" / f"{name}.csv")
