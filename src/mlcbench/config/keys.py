"""How a result's key spells a method. Stored keys depend on every detail here, so none may change.

A key holds no path by which our code is imported: a module of ours can move, and stored rows still hold.
"""

from typing import Any

from mlcbench.config.specs import MethodSpec, Node

# A class of ours is spelt `mlcbench.NAME`. These few keep the infix that the first stored keys gave them.
_INFIXES = {
    "BMC": "corrections",
    "SCM": "corrections",
    "IRAR": "rules",
    "LCS": "rules",
    "LRwAR": "rules",
    "LinearSVM": "learners.linear_svm",
    "LogisticClassifier": "learners.logistic",
    "CLR": "multilabel.decompositions",
    "ECC": "multilabel.chain",
    "LP": "multilabel.powerset",
    "RandomLabelsets": "multilabel.powerset",
    "Native": "multilabel.native",
}
# Settings that are left out while they have the value that changes nothing. Add each new one here.
NEUTRAL: dict[str, Node] = {
    "method": {
        "tuning": {"name": "none"},
        "zero_division": "mulan",
        "scale_terms": False,
        "text_features": {"name": "words", "max_features": 5000, "min_df": 1, "sublinear_tf": False},
    },
    "base": {"features": "auto", "labels": "int", "undersample": None},
    "correction": {"max_rows": None},
    "transformation/chain": {"order": "file"},
}


def spelt_method(method: MethodSpec) -> Node:
    config = _without_neutral("method", method.to_config())
    return {
        group: spelt_step(group, node) if isinstance(node, dict) else node for group, node in config.items()
    }


def spelt_step(group: str, node: Node) -> Node:
    """One group's config, or its file."""
    return _without_paths(_without_neutral(group, node))


def stamp(versions: dict[str, int]) -> dict[str, int] | int:
    """The versions of a method's parts. A part at version 1 is left out, and with none above it this is 1."""
    return {part: version for part, version in versions.items() if version > 1} or 1


def _without_neutral(group: str, node: Node) -> Node:
    neutral = NEUTRAL.get(group, {}) | NEUTRAL.get(f"{group}/{node.get('name')}", {})
    return {key: value for key, value in node.items() if key not in neutral or value != neutral[key]}


def _without_paths(node: Any) -> Any:
    if isinstance(node, list):
        return [_without_paths(child) for child in node]
    if not isinstance(node, dict):
        return node
    node = {key: _without_paths(child) for key, child in node.items()}
    if str(node.get("_target_")).startswith("mlcbench."):
        name = node["_target_"].rpartition(".")[2]
        node["_target_"] = ".".join(filter(None, ["mlcbench", _INFIXES.get(name), name]))
    return node
