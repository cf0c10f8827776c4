"""A version for each part that computes numbers. Raising one supersedes the stored rows that used it."""

from collections.abc import Collection, Iterator
from typing import Any

# Raise a part's version with any change that can alter one of its numbers; tests/golden holds us to that.
VERSIONS = {
    "protocol": 1,  # what all methods share: preparation, inner folds, the choice of β, the criteria
    "tuning": 1,  # the candidates of a search, and the choice among them
    "c45": 1,
    "naive_bayes": 1,
    "knn": 1,
    "svm": 1,
    "linear_svm": 3,
    "logistic": 2,
    "cfs": 1,
    "adapter": 1,  # how other people's classifiers are fitted and read
    "margins": 2,  # how their margins become scores
    "br": 1,
    "lpw": 1,
    "chain": 1,
    "mlknn": 1,
    "lp": 1,
    "rakel": 1,
    "ecc": 1,
    "clr": 1,
    "undersample": 1,
    "local": 1,  # the RRC, the neighbourhoods and the local matrices
    "sample": 1,  # of the validation rows
    "bmc": 1,
    "scm": 1,
    "scut": 1,
    "fixed": 1,
    "lca": 2,
    "own": 1,
    "irar": 1,
    "lcs": 1,
    "lrwar": 1,
}

# The parts behind each of our classes that a `_target_` can name.
_CLASSES = {
    "C45Classifier": ["c45"],
    "KernelNaiveBayes": ["naive_bayes"],
    "TunedKNN": ["knn"],
    "TunedSVM": ["svm"],
    "LinearSVM": ["linear_svm", "adapter"],
    "LogisticClassifier": ["logistic", "adapter"],
    "CFSSelector": ["cfs"],
    "BR": ["br"],
    "LPW": ["lpw"],
    "Chain": ["chain"],
    "MLKNN": ["mlknn"],
    "LP": ["lp"],
    "RandomLabelsets": ["rakel", "lp"],
    "ECC": ["ecc", "chain"],
    "CLR": ["clr", "lpw", "br"],
    "Native": ["adapter"],
    "BMC": ["bmc"],
    "SCM": ["scm"],
    "IRAR": ["irar"],
    "LCS": ["lcs"],
    "LRwAR": ["lrwar"],
}

_FORESTS = ("sklearn.ensemble.RandomForestClassifier", "sklearn.ensemble.ExtraTreesClassifier")

NOMINAL_READERS = {"c45", "naive_bayes", "cfs"}  # the parts that treat a nominal feature unlike a numeric one


def _objects(node: Any) -> Iterator[dict[str, Any]]:
    """Every node of a config that has a `_target_`."""
    if isinstance(node, dict):
        if isinstance(node.get("_target_"), str):
            yield node
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            yield from _objects(child)


def targets(node: Any) -> Iterator[str]:
    """Every `_target_` in a config."""
    return (found["_target_"] for found in _objects(node))


def _may_saturate(node: dict[str, Any]) -> bool:
    """Whether someone else's class may have margins that take its scores to the ends of [0, 1]."""
    if node["_target_"] == "lightgbm.LGBMClassifier":  # whose margins stay within ±20 at its default pace
        return (node.get("n_estimators"), node.get("learning_rate")) != (100, 0.1)
    return node["_target_"] not in _FORESTS


def versions_of(method: dict[str, Any], calls_us: bool = False) -> dict[str, int]:
    """The version of each part that a method's resolved config uses.

    A user's code that imports mlcbench (`calls_us`) may call any part, so it counts as using all.
    """
    parts = {"protocol", *(method[axis]["name"] for axis in ("transformation", "threshold"))}
    if method["base"].get("select_features"):
        parts.add("cfs")
    if method["base"].get("undersample") is not None:
        parts.add("undersample")
    if "tuning" in method:
        parts.add("tuning")
    if method["correction"]["name"] != "none":
        parts.add("local")
    if method["correction"].get("max_rows") is not None:
        parts.add("sample")
    for node in _objects(method):
        package, name = node["_target_"].partition(".")[0], node["_target_"].rpartition(".")[2]
        if package == "mlcbench":
            parts.update(_CLASSES.get(name, VERSIONS))
        else:
            parts.update(["adapter", "margins"] if _may_saturate(node) else ["adapter"])
    return {part: version for part, version in VERSIONS.items() if calls_us or part in parts}


def reads_nominal(method: dict[str, Any]) -> bool:
    """Whether a method has a part that would treat nominal features as such."""
    return not NOMINAL_READERS.isdisjoint(versions_of(method))


def nominal_mark(parts: Collection[str], declared: str) -> str:
    """What a method reads of nominal features; "" if it would give the same numbers without them.

    `declared` is a hash of those that its dataset has, or "". A chain's labels are nominal on any dataset.
    """
    return (declared + "+labels" * ("chain" in parts)) * (not NOMINAL_READERS.isdisjoint(parts))


def stamp(versions: dict[str, int]) -> dict[str, int] | int:
    """The versions as a result's key holds them. Keys of format 1 hold a single 1, for all parts."""
    return {part: version for part, version in versions.items() if version > 1} or 1
