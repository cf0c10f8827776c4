"""Genes annotated in two ontologies, FunCat and GO, from Clus's hierarchical ARFF files."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from mlcbench.datasets.dataset import Dataset
from mlcbench.datasets.readers.arff import read_arff
from mlcbench.datasets.readers.hierarchy import graph_ancestors, path_ancestors
from mlcbench.datasets.sheet import Sheet


def read_funcat_go(name: str, paths: Sequence[Path]) -> Dataset:
    """Join FunCat's training, validation and test files with GO's, which follow them in `paths`.

    The files name no genes, so rows are matched by their features. The validation rows count as
    training rows.
    """
    tables = [read_arff(path) for path in paths]
    ancestors = {
        "funcat": path_ancestors(tables[0].columns[-1].parts),
        "go": graph_ancestors(tables[3].columns[-1].parts),
    }
    names = [f"{group}/{term}" for group, terms in ancestors.items() for term in terms]
    position = {label: j for j, label in enumerate(names)}
    rows: list[np.ndarray] = []
    label_sets, n_train = [], 0
    for funcat, go in zip(tables[:3], tables[3:], strict=True):
        n_train = len(rows)
        annotations = {"funcat": _annotations(funcat), "go": _annotations(go)}
        for row in funcat.values[:, :-1]:
            if (key := row.tobytes()) in annotations["go"]:
                rows.append(row)
                given = [(group, term) for group, genes in annotations.items() for term in genes[key]]
                label_sets.append([position[f"{g}/{up}"] for g, term in given for up in ancestors[g][term]])
    Y = np.zeros((len(rows), len(names)), np.int8)
    for row, labels in zip(Y, label_sets, strict=True):
        row[labels] = 1
    groups = {group: [position[f"{group}/{term}"] for term in terms] for group, terms in ancestors.items()}
    return Dataset(name, np.array(rows), Y, tables[0].names[:-1], names, groups, np.arange(n_train, len(Y)))


def _annotations(table: Sheet) -> dict[bytes, list[str]]:
    levels = table.columns[-1].levels
    return {row[:-1].tobytes(): levels[int(row[-1])].split("@") for row in table.values}
