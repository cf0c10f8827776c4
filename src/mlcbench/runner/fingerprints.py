"""Hashes of the code that a config names."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from importlib import import_module, metadata
from pathlib import Path
from typing import Any

from mlcbench.config.keys import spelt_method
from mlcbench.config.specs import NONE, MethodSpec, Step
from mlcbench.hashing import digest
from mlcbench.on_disk import locate, source_hash, sources
from mlcbench.paths import is_installed
from mlcbench.user_code import stated_imports
from mlcbench.versions import packages_behind, targets, versions_of

_SLOW_TO_IMPORT = {"sklearn": "scikit-learn", "lightgbm": "lightgbm"}  # with their distributions


def code_fingerprints(node: Any) -> dict[str, str]:
    """For each package named by a `_target_` in `node`: its version if installed, else its source's hash.

    The user's own modules that such a source imports count too. mlcbench is left out: `versions.py`
    says when its numbers change.
    """
    found: dict[str, str] = {}
    pending = [(package, True) for target in targets(node) for package in packages_behind(target)]
    while pending:
        name, is_target = pending.pop(0)
        if name in found or name == "mlcbench" or name in sys.stdlib_module_names:
            continue
        place = locate(name)
        if place is None:
            continue
        if not is_installed(place):
            found[name] = source_hash(place)
            pending += [(imported, False) for imported in _imports(place)]
        elif is_target:
            found[name] = _version(name) or source_hash(place)
    return found


def selection_key(method: MethodSpec) -> str:
    """A hash of all that a method's choice of β and of a candidate depends on, apart from its scores."""
    threshold = method.threshold
    if threshold.name == "matched":  # which chooses as S-Cut does
        threshold = Step("scut", {"objective": threshold.settings.get("objective")})
    choosing = replace(method, threshold=threshold)
    if not method.is_tuned:  # β goes by the F1 of all labels, before any rules
        choosing = replace(choosing, rules=NONE, target_group=None, zero_division="skip")
    return digest(
        spelt_method(choosing), code_fingerprints(choosing.rules.to_config()), versions_of(choosing)
    )


def _version(name: str) -> str:
    if name in _SLOW_TO_IMPORT and name not in sys.modules:
        return metadata.version(_SLOW_TO_IMPORT[name])
    return str(getattr(import_module(name), "__version__", "") or "")


def imports_mlcbench(names: Iterable[str]) -> bool:
    """Whether any of the user's own modules among these packages does."""
    own = [place for place in map(locate, names) if place is not None and not is_installed(place)]
    return any("mlcbench" in _imports(place) for place in own)


def looked_up(node: Any) -> Iterator[str]:
    """The packages that a config names through `hydra.utils.get_method` and its like."""
    if isinstance(node, dict):
        if str(node.get("_target_")).startswith("hydra.utils.get_"):
            paths = [node.get("path"), *(node.get("_args_") or ())]
            yield from (path.partition(".")[0] for path in paths if isinstance(path, str))
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            yield from looked_up(child)


def _imports(place: Path) -> Iterator[str]:
    for path in sources(place):
        with suppress(SyntaxError, ValueError):  # importing it gives the better message
            yield from stated_imports(path.read_bytes())
