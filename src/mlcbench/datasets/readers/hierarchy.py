"""Clus's class hierarchies: a tree of paths such as 20/01/10, or a graph of edges written parent/child."""

from collections import defaultdict
from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter

from mlcbench.datasets.lists import UnclearList
from mlcbench.datasets.text import quoted


def path_ancestors(paths: Sequence[str]) -> dict[str, set[str]]:
    """Each path with its ancestors."""
    return {path: {path.rsplit("/", cut)[0] for cut in range(path.count("/") + 1)} for path in paths}


def graph_ancestors(edges: Sequence[str]) -> dict[str, set[str]]:
    """Each term with its ancestors. The root is not a label."""
    parents: dict[str, set[str]] = defaultdict(set)
    for edge in edges:
        parent, _, child = edge.rpartition("/")
        parents[child] |= {parent} - {"root", ""}
    ancestors: dict[str, set[str]] = {}
    for term in TopologicalSorter(parents).static_order():
        ancestors[term] = {term}.union(*(ancestors[parent] for parent in parents[term]))
    return dict(sorted(ancestors.items()))


def ancestors_of(cells: Sequence[str], declared: Sequence[str]) -> list[list[str]]:
    """For each cell, such as 1/2@2/1, its classes and all those above them."""
    is_graph = all(entry.count("/") <= 1 for entry in declared) and not any("/" in cell for cell in cells)
    try:
        if is_graph:
            ancestors = graph_ancestors(declared)
        else:
            ancestors = path_ancestors(sorted(set().union(*path_ancestors(declared).values())))
    except CycleError as error:
        problem = f"the declared hierarchy has a cycle through {quoted(error.args[1][0])}. Correct it."
        raise UnclearList(cells[0], problem) from None
    ancestors = {"": set(), "root": set()} | ancestors
    lists = []
    for cell in cells:
        terms = [term.strip() for term in cell.split("@")]
        if unknown := [term for term in terms if term not in ancestors]:
            raise UnclearList(cell, f"{quoted(unknown[0])} is not in the declared hierarchy. Declare it.")
        lists.append(sorted(set().union(*map(ancestors.__getitem__, terms))))
    return lists
