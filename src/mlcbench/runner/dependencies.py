"""Which stored results no longer hold: by their keys, or by what they depend on beyond those.

The latter are wrapped libraries, and the code and files that the fits used.
A row keeps them in `parts`, as `library/DISTRIBUTION` and `used/LABEL`; `on_disk.py` has the labels.
"""

import json
import sys
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from mlcbench.config.specs import MethodSpec
from mlcbench.files import read_json
from mlcbench.on_disk import ABSENT, FILE, PACKAGE, hash_of, locate, sources
from mlcbench.paths import is_installed
from mlcbench.results.edits import edited_since, used_parts
from mlcbench.results.legacy import (
    may_have_tied_margins,
    predates_seeding,
    unrecorded_libraries,
    written_after,
)
from mlcbench.results.schema import LIBRARY_PART, USED_PART, Row, identity
from mlcbench.runner.fingerprints import code_fingerprints, looked_up
from mlcbench.versions import VERSIONS, nominal_mark, targets

_distributions = cache(metadata.packages_distributions)


def libraries(method: Any) -> dict[str, str]:
    """The parts for the installed packages that a method computes with, and no `_target_` names."""
    found = {}
    if any(target.startswith("mlcbench.") and target.endswith(".LinearSVM") for target in targets(method)):
        imported = sys.modules.get("sklearn")
        found["scikit-learn"] = imported.__version__ if imported else metadata.version("scikit-learn")
    for name in set(looked_up(method)) - {"mlcbench"}:
        if (place := locate(name)) and is_installed(place):
            found |= {package: metadata.version(package) for package in _distributions().get(name, [])}
    return {LIBRARY_PART + name: version for name, version in sorted(found.items())}


def with_used(row: Row, used: dict[str, str]) -> Row:
    """The row, with a `used/` part for each module, package or file that its key does not cover."""
    parts = json.loads(row["parts"])
    new = {label: value for label, value in sorted(used.items()) if f"code/{label}" not in parts}
    if [label for label in new if not label.startswith((FILE, PACKAGE))] == ["mlcbench"]:
        del new["mlcbench"]  # only modules in the key import us, so it has our versions
    return row | {"parts": json.dumps(parts | {USED_PART + label: value for label, value in new.items()})}


def outdated_by_key(
    planned: Sequence[Row], folds: dict[tuple[str, int], str], nominal: dict[str, str], texts: dict[str, str]
) -> Callable[[Row], bool]:
    """A test for the stored rows that no longer hold.

    `planned` are the rows that a command asks for; `folds` has its folds' hashes by dataset and seed, and
    `nominal` the hash of each dataset's nominal features; `texts` has the parts for their raw texts.
    """
    keys = {identity(row): row["key"] for row in planned}
    data = {row["dataset"]: row["data_hash"] for row in planned}
    parts = defaultdict(set, {f"version/{part}": {str(version)} for part, version in VERSIONS.items()})
    parts |= {name: {value} for name, value in texts.items()}
    for text in {row["parts"] for row in planned}:
        for name, value in json.loads(text).items():
            parts[name].add(value)

    def is_outdated(row: Row) -> bool:
        if identity(row) in keys:
            return keys[identity(row)] != row["key"]
        stored = json.loads(row["parts"])
        mark = stored.pop("nominal", "")
        used = [name.removeprefix("version/") for name in stored]
        return (
            (row["dataset"] in nominal and mark != nominal_mark(used, nominal[row["dataset"]]))
            or data.get(row["dataset"], row["data_hash"]) != row["data_hash"]
            or folds.get((row["dataset"], row["seed"]), row["folds_hash"]) != row["folds_hash"]
            or any(name in parts and value not in parts[name] for name, value in stored.items())
        )

    return is_outdated


def outdated_beyond_key(
    root: Path, planned: Sequence[Row], specs: dict[str, MethodSpec]
) -> Callable[[Row], bool]:
    """A test for the stored rows that no longer hold, whatever their key. `specs` are the planned methods."""
    methods = {name: spec.to_config() for name, spec in specs.items()}
    edited, now_of = edited_since(root, specs), cache(hash_of)
    planned_parts = {row["method"]: row["parts"] for row in planned}
    record = cache(lambda run_id: read_json(root / "provenance" / f"{run_id}.json"))
    now = {name: version for method in methods.values() for name, version in libraries(method).items()}

    @cache
    def is_outdated(method: str, text: str, run_id: str) -> bool:
        parts = json.loads(text)
        if method in methods:  # it is planned, so all that it used would be found if it were still there
            found_then = (label for label, value in used_parts(text).items() if value != ABSENT)
            if not all(map(now_of, found_then)):
                return True
        if predates_seeding(parts, json.loads(planned_parts.get(method, "{}"))):
            return True
        run = record(run_id)
        then = parts | unrecorded_libraries(parts, json.loads(planned_parts.get(method, "{}")), run)
        if any(then.get(name, version) != version for name, version in now.items()):
            return True
        return written_after(_unhashed_files(methods.get(method), parts), run)

    @cache
    def has_margins(method: str) -> bool:
        from mlcbench.config.methods import gives_margins  # late, as it imports scikit-learn

        return gives_margins(specs[method])

    def no_longer_holds(row: Row) -> bool:
        if "run_id" not in row:  # a row of the plan, which has used nothing yet
            return False
        method = row["method"]
        if method in specs and may_have_tied_margins(row, specs[method]) and has_margins(method):
            return True
        return bool(edited(row)) or is_outdated(method, row["parts"], row["run_id"])

    return no_longer_holds


def _unhashed_files(method: Any, parts: Collection[str]) -> Iterator[Path]:
    """The user's source files that a method names through `get_method`, and that a row has no hash of."""
    for name in code_fingerprints([{"_target_": name} for name in looked_up(method)]):
        place = locate(name)
        is_hashed = USED_PART + name in parts or f"code/{name}" in parts
        if place is not None and not is_installed(place) and not is_hashed:
            yield from sources(place)
