"""Multi-instance bags as single rows."""

from collections.abc import Sequence

import numpy as np

from mlcbench.datasets.limits import check_limit
from mlcbench.datasets.options import Options
from mlcbench.datasets.sheet import Sheet
from mlcbench.errors import InputError


def flatten(table: Sheet, j: int, options: Options) -> tuple[np.ndarray, list[str]]:
    """The features that stand for the bag column `j`, and their names."""
    column = table.columns[j]
    if options.bags is None:
        raise InputError(
            f"{table.where(0, j)}: each row holds a bag of instances. Set dataset.bags=concatenate "
            "(for bags of one size) or dataset.bags=medoids."
        )
    bags = [np.empty(0) if np.isnan(code) else column.levels[int(code)] for code in table.column(j)]
    for row, bag in enumerate(bags):
        if not len(bag):
            raise InputError(f"{table.where(row, j)}: the bag is empty or missing. Remove the row.")
        if options.bags == "concatenate" and len(bag) != len(bags[0]):
            raise InputError(
                f"{table.where(row, j)}: the bag has {len(bag)} instances and the first has {len(bags[0])}, "
                "so they cannot be concatenated. Set dataset.bags=medoids."
            )
        if options.bags == "medoids" and np.isnan(bag).any():
            raise InputError(f"{table.where(row, j)}: distances need bags with no missing value. Fill it in.")
    if options.bags == "concatenate":
        names = [f"{column.name}{i + 1}_{part}" for i in range(len(bags[0])) for part in column.parts]
        return np.array([bag.ravel() for bag in bags]), names
    check_limit("bags to cluster", len(bags), table.path)
    if options.n_medoids > len(bags):
        raise InputError(f"{table.path} has {len(bags)} bags; lower dataset.n_medoids ({options.n_medoids}).")
    distances = hausdorff(bags)
    names = [f"{column.name}_to_medoid{i + 1}" for i in range(options.n_medoids)]
    return distances[:, k_medoids(distances, options.n_medoids)], names


def hausdorff(bags: Sequence[np.ndarray]) -> np.ndarray:
    """The (n_bags, n_bags) Hausdorff distances, over Euclidean distances between instances."""
    from scipy.spatial.distance import cdist  # slow to import

    instances = np.vstack(bags)
    starts = np.cumsum([0, *map(len, bags[:-1])])
    directed = np.array([np.maximum.reduceat(cdist(bag, instances).min(axis=0), starts) for bag in bags])
    return np.maximum(directed, directed.T)


def k_medoids(distances: np.ndarray, k: int) -> np.ndarray:
    """The `k` medoids, ascending: PAM's greedy start, then Voronoi iteration. Nothing is random."""
    medoids: list[int] = []
    nearest = np.full(len(distances), np.inf)
    for _ in range(k):
        costs = np.minimum(distances, nearest).sum(axis=1)
        costs[medoids] = np.inf
        medoids.append(int(costs.argmin()))
        nearest = np.minimum(nearest, distances[medoids[-1]])
    seen = set()
    while tuple(medoids) not in seen:
        seen.add(tuple(medoids))
        cluster = distances[medoids].argmin(axis=0)
        cluster[medoids] = range(k)  # identical bags must not leave a cluster empty
        members = [np.flatnonzero(cluster == c) for c in range(k)]
        medoids = [int(rows[distances[np.ix_(rows, rows)].sum(axis=1).argmin()]) for rows in members]
    return np.sort(medoids)
