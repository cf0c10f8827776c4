"""Why rows, of one output folder or of several, cannot stand together."""

import json
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations

from mlcbench.on_disk import FILE, PACKAGE, describe
from mlcbench.results.schema import ALL_CRITERIA, USED_PART, Identity, Row, identity, own_criteria


def conflicts(folders: Mapping[str, Sequence[Row]]) -> Iterator[str]:
    """A sentence for each disagreement among the rows of these folders, the most general first."""
    claims: dict[str, dict[str, dict[str, Row]]] = defaultdict(lambda: defaultdict(dict))
    for folder, rows in folders.items():
        for row in rows:
            for subject, value in _claims(row):
                claims[subject][folder].setdefault(value, row)
    for subject, held in claims.items():
        if len({frozenset(values) for values in held.values()}) > 1:
            examples = (f"{folder} ({_place(next(iter(rows.values())))})" for folder, rows in held.items())
            yield f"{subject} in {' and '.join(examples)}"
    first: dict[Identity, tuple[str, Row]] = {}
    for folder, rows in folders.items():
        for row in rows:
            other_folder, other = first.setdefault(identity(row), (folder, row))
            if other is not row and (name := _difference(other, row)):
                yield f"{_place(row)}: {name} is {other[name]} in {other_folder} and {row[name]} in {folder}"


def unlike_protocols(
    folders: Mapping[str, Sequence[Row]], strategies: Mapping[str, set[str]]
) -> Iterator[str]:
    """A sentence for each dataset whose folds were made in different ways, under whatever seeds.

    `strategies` are those known to give each `folds_hash`.
    """
    ways: dict[tuple[str, str], dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for folder, rows in folders.items():
        for row in rows:
            ways[row["dataset"], "cv.strategy"][folder] |= strategies.get(row["folds_hash"], set())
            ways[row["dataset"], "cv.folds"][folder].add(str(row["n_folds"]))
    for (dataset, key), held in ways.items():
        known = {folder: values for folder, values in held.items() if values}
        if any(a.isdisjoint(b) for a, b in combinations(known.values(), 2)):
            uses = (f"{key}={min(values)} in {folder}" for folder, values in known.items())
            yield f"{dataset} has {' and '.join(uses)}"


def mixtures(rows: Iterable[Row]) -> Iterator[str]:
    """A sentence for each dataset, set of folds or piece of code that these rows have in several forms."""
    claims: dict[str, dict[str, str]] = defaultdict(dict)
    for row in rows:
        for subject, value in _claims(row):
            if value:
                claims[subject].setdefault(value, row["method"])
    for subject, forms in claims.items():
        if len(forms) > 1:
            yield f"{subject} ({', '.join(f'{value} in {method}' for value, method in forms.items())})"


def agreeing(candidates: Iterable[Row], held: Iterable[Row]) -> Iterator[Row]:
    """The candidates that can stand beside the held rows, and beside the candidates before them."""
    places = set()
    claims: dict[str, str] = {}
    for row in held:
        places.add(identity(row))
        claims.update(_claims(row))
    for row in candidates:
        own = dict(_claims(row))
        if identity(row) not in places and all(
            claims.get(subject, value) == value for subject, value in own.items()
        ):
            places.add(identity(row))
            claims |= own
            yield row


def _place(row: Row) -> str:
    return f"{row['dataset']}, {row['method']}, seed {row['seed']}, fold {row['fold']}"


def _claims(row: Row) -> Iterator[tuple[str, str]]:
    """What a row takes the data, the folds and each part of its method to be."""
    yield f"the data of {row['dataset']} differ", row.get("data_hash", "")
    yield f"the folds of {row['dataset']} under seed {row['seed']} differ", row.get("folds_hash", "")
    for name, value in json.loads(row.get("parts") or "{}").items():
        if name == "nominal":  # a chain's mark also says that its labels are nominal, on any dataset
            yield f"the nominal features of {row['dataset']} differ", value.removesuffix("+labels")
        elif name.startswith((USED_PART + FILE, USED_PART + PACKAGE)):
            # Two people's methods may each have their own params.json, and their own NumPy.
            yield f"{describe(name.removeprefix(USED_PART))} differs for {row['method']}", value
        else:
            yield f"{name} differs", value


def _difference(one: Row, other: Row) -> str | None:
    """The first column in which two rows of one fold disagree. Machines may round a mean differently."""
    for name in ("key", *ALL_CRITERIA, *own_criteria(one), "beta", "chosen"):
        a, b = one.get(name), other.get(name)
        if a is None or b is None or a == b or (a != a and b != b):
            continue
        if not (isinstance(a, float) and math.isclose(a, b, rel_tol=1e-12, abs_tol=1e-12)):
            return name
    return None
