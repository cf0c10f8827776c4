"""What a result depends on beyond its key: the libraries that we wrap, and modules that its fits loaded.

A row keeps them in `parts`, as `library/DISTRIBUTION` and `used/MODULE`.
"""

import json
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from mlcbench.files import read_json
from mlcbench.paths import is_installed
from mlcbench.results.schema import LIBRARY_PART, USED_PART, Row
from mlcbench.runner.fingerprints import code_fingerprints, locate, sources
from mlcbench.runner.imports import on_disk
from mlcbench.versions import targets

_distributions = cache(metadata.packages_distributions)


def libraries(method: Any) -> dict[str, str]:
    """The parts for the installed packages that a method computes with, and no `_target_` names."""
    found = {}
    if any(target.startswith("mlcbench.") and target.endswith(".LinearSVM") for target in targets(method)):
        imported = sys.modules.get("sklearn")
        found["scikit-learn"] = imported.__version__ if imported else metadata.version("scikit-learn")
    for name in set(_looked_up(method)) - {"mlcbench"}:
        if (place := locate(name)) and is_installed(place):
            found |= {package: metadata.version(package) for package in _distributions().get(name, [])}
    return {LIBRARY_PART + name: version for name, version in sorted(found.items())}


def _looked_up(node: Any) -> Iterator[str]:
    """The packages that a config names through `hydra.utils.get_method` and its like."""
    if isinstance(node, dict):
        if str(node.get("_target_")).startswith("hydra.utils.get_"):
            paths = [node.get("path"), *(node.get("_args_") or ())]
            yield from (path.partition(".")[0] for path in paths if isinstance(path, str))
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            yield from _looked_up(child)


def with_used(row: Row, used: dict[str, str]) -> Row:
    """The row, with those of the modules that its key does not cover."""
    parts = json.loads(row["parts"])
    new = {USED_PART + name: value for name, value in sorted(used.items()) if f"code/{name}" not in parts}
    if new.keys() == {f"{USED_PART}mlcbench"}:  # the key covers what the modules in it import
        return row
    return row | {"parts": json.dumps(parts | new)}


def edited_since() -> Callable[[Row], bool]:
    """A test for rows whose fits loaded a module that has changed. One that is not found here has not."""
    now = cache(on_disk)

    @cache
    def is_edited(parts: str) -> bool:
        used = {name: value for name, value in json.loads(parts).items() if name.startswith(USED_PART)}
        return any(now(name.removeprefix(USED_PART)) not in (None, value) for name, value in used.items())

    return lambda row: is_edited(row["parts"])


def outdated_beyond_key(root: Path, planned: Sequence[Row], methods: dict[str, Any]) -> Callable[[Row], bool]:
    """A test for the stored rows that no longer hold, whatever their key. `methods` are the planned ones."""
    is_edited = edited_since()
    planned_parts = {row["method"]: row["parts"] for row in planned}
    record = cache(lambda run_id: read_json(root / "provenance" / f"{run_id}.json"))
    now = {name: version for method in methods.values() for name, version in libraries(method).items()}

    @cache
    def is_outdated(method: str, text: str, run_id: str) -> bool:
        parts = json.loads(text)
        if method in methods:  # it is planned, so all its modules would be found if they were still there
            used = (name.removeprefix(USED_PART) for name in parts if name.startswith(USED_PART))
            if any(on_disk(label) is None for label in used):
                return True
        # The first release recorded neither kind of part, so its provenance must tell.
        expected = json.loads(planned_parts.get(method, "{}")).keys() & now.keys()
        if "version/linear_svm" in parts and "base/linear_svm" in parts:
            expected |= now.keys() & {f"{LIBRARY_PART}scikit-learn"}
        for name in expected | (parts.keys() & now.keys()):
            then = parts.get(name) or record(run_id).get("packages", {}).get(name.removeprefix(LIBRARY_PART))
            if then not in (None, now[name]):
                return True
        named = code_fingerprints([{"_target_": name} for name in _looked_up(methods.get(method))])
        unrecorded = [name for name in named if not {USED_PART + name, f"code/{name}"} & parts.keys()]
        return any(_written_since(name, record(run_id)) for name in unrecorded)

    return lambda row: (
        is_edited(row) or ("run_id" in row and is_outdated(row["method"], row["parts"], row["run_id"]))
    )


def _written_since(name: str, run: Row) -> bool:
    place = locate(name)
    if place is None or is_installed(place) or run.get("format_version") != 1:
        return False
    with suppress(KeyError):
        started = datetime.fromisoformat(run["started"]).timestamp()
        return any(path.stat().st_mtime > started + 1 for path in sources(place))
    return False
