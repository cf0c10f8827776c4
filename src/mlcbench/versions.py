"""A version for each part that computes numbers. Raising one supersedes the stored rows that used it."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any

from mlcbench.about import ABOUT, About
from mlcbench.config.specs import MethodSpec, with_class

_CHOICES = [about for choices in ABOUT.values() for about in choices.values()]

# Raise a part's version with any change that can alter one of its numbers; tests/golden holds us to that.
# A choice's version is in its YAML file. These are the parts that several choices share.
VERSIONS = {
    "protocol": 1,  # what all methods share: preparation, inner folds, the choice of β, the criteria
    "tuning": 1,  # the candidates of a search, and the choice among them
    "cfs": 1,
    "adapter": 1,  # how other people's classifiers are fitted and read
    "own_class": 3,  # the same, for a class that no built-in choice names
    "undersample": 1,
    "local": 1,  # the RRC, the neighbourhoods and the local matrices
    "text": 1,  # n-grams and embeddings
    "sample": 1,  # of the validation rows
} | {about.part: about.version for about in _CHOICES if about.version is not None}

NOMINAL_READERS = {"c45", "naive_bayes", "cfs"}  # the parts that treat a nominal feature unlike a numeric one


def targets(node: Any) -> Iterator[str]:
    """Every `_target_` in a config."""
    if isinstance(node, dict):
        if isinstance(node.get("_target_"), str):
            yield node["_target_"]
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            yield from targets(child)


def _parts_by_class() -> dict[str, set[str]]:
    """The parts behind each of our classes: those of the choices whose files name it."""
    parts = defaultdict(set, CFSSelector={"cfs"})
    for about in _CHOICES:
        for target in targets(with_class(about.settings)):
            if target.startswith("mlcbench."):
                parts[target.rpartition(".")[2]] |= _parts_of(about)
    return dict(parts)


def _parts_of(about: About) -> set[str]:
    return {about.part, *about.uses} & VERSIONS.keys()


_CLASSES = _parts_by_class()
_BUILT_IN_TARGETS = {target for about in _CHOICES for target in targets(about.settings)}
_LIBRARIES = {
    target.rpartition(".")[2]: about.libraries
    for about in _CHOICES
    for target in targets(about.settings)
    if about.libraries
}


def packages_behind(target: str) -> list[str]:
    """The package of a `_target_`; for a class of ours, also those that it leaves its fits to."""
    package, name = target.partition(".")[0], target.rpartition(".")[2]
    return [package, *_LIBRARIES.get(name, ())] if package == "mlcbench" else [package]


def versions_of(method: MethodSpec, calls_us: bool = False) -> dict[str, int]:
    """The version of each part that a method uses.

    A user's code that imports mlcbench (`calls_us`) may call any part, so it counts as using all.
    """
    parts = {"protocol", method.transformation.name, method.threshold.name}
    if threshold := ABOUT["threshold"].get(method.threshold.name):
        parts.update(threshold.uses)
    if method.base.settings.get("select_features"):
        parts.add("cfs")
    if method.base.settings.get("undersample") is not None:
        parts.add("undersample")
    if method.is_tuned:
        parts.add("tuning")
    if method.text_features.name != "words":
        parts.add("text")
    if method.is_corrected:
        parts.add("local")
    if method.correction.settings.get("max_rows") is not None:
        parts.add("sample")
    if method.estimator is not None:
        parts.update(("adapter", "own_class"))
    for target in targets([method.base.to_config(), method.transformation.to_config()]):
        if target not in _BUILT_IN_TARGETS and not target.startswith(("mlcbench.", "scipy.stats.")):
            parts.add("own_class")
    for target in targets(method.to_config()):
        package, name = target.partition(".")[0], target.rpartition(".")[2]
        if package == "mlcbench":
            parts.update(_CLASSES.get(name) or VERSIONS)
        else:
            parts.add("adapter")
    return {part: version for part, version in VERSIONS.items() if calls_us or part in parts}


def reads_nominal(method: MethodSpec) -> bool:
    """Whether a method has a part that would treat nominal features as such."""
    return not NOMINAL_READERS.isdisjoint(versions_of(method))


def nominal_mark(parts: Collection[str], declared: str) -> str:
    """What a method reads of nominal features; "" if it would give the same numbers without them.

    `declared` is a hash of those that its dataset has, or "". A chain's labels are nominal on any dataset.
    """
    if NOMINAL_READERS.isdisjoint(parts):
        return ""
    return f"{declared}+labels" if "chain" in parts else declared
