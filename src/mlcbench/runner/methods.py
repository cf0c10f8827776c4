"""From a method's resolved config to the objects that compute it."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from functools import partial
from typing import Any

from hydra.errors import InstantiationException
from hydra.utils import instantiate

from mlcbench.datasets import Dataset
from mlcbench.errors import InputError, check_choice
from mlcbench.learners.estimators import as_learner
from mlcbench.multilabel.chain import chain_scores
from mlcbench.multilabel.decide import Decider
from mlcbench.multilabel.decompositions import BR, LPW, Decomposition
from mlcbench.multilabel.mlknn import check_mlknn, mlknn_scores
from mlcbench.multilabel.preparation import SCALINGS
from mlcbench.multilabel.responses import Base, Resampling
from mlcbench.multilabel.thresholds import THRESHOLDS
from mlcbench.numerics import Array, Matrix

Node = dict[str, Any]


@dataclass(frozen=True)
class Scorer:
    """What gives the base responses: a base classifier under a decomposition, or a method of its own."""

    scaling: str
    decomposition: Decomposition
    base: Base | None = None
    direct: Callable[[Matrix, Array, Matrix], Array] | None = None


@contextmanager
def _options(group: str, node: Node, valid: Collection[str]) -> Iterator[Node]:
    """The node's keys but its name. An error in them is said to be of that group."""
    for key in node:
        if key != "name" and key not in valid:
            raise InputError(
                f"{group}.{key} is not a key of {group}={node['name']}; valid: {', '.join(valid) or 'none'}"
            )
    try:
        yield {key: value for key, value in node.items() if key != "name"}
    except InputError as error:
        raise InputError(f"{group}={node['name']}: {error}") from None


def _create(node: Any, key: str) -> Any:
    if not isinstance(node, dict) or "_target_" not in node:
        raise InputError(f"{key} needs a _target_, the dotted name of a class")
    try:
        return instantiate(node, _convert_="all")
    except InstantiationException as error:
        cause = str(error.__cause__ or error).splitlines()[0]
        raise InputError(f"cannot create {node['_target_']}: {cause}") from None


def _base(node: Node, seed: int) -> tuple[str, Base]:
    with _options("base", node, ("estimator", "scaling", "select_features", "retune")) as options:
        scaling = options.pop("scaling", "standard")
        check_choice("scaling", scaling, SCALINGS)
        return scaling, Base(
            as_learner(_create(options.pop("estimator", None), "estimator"), seed), **options
        )


def build_scorer(method: Node, seed: int) -> Scorer:
    node = method["transformation"]
    keys = {"br": (), "lpw": ("votes",), "chain": (), "mlknn": ("k", "smoothing", "scaling")}
    check_choice("transformation.name", node["name"], keys)
    with _options("transformation", node, keys[node["name"]]) as options:
        if node["name"] == "mlknn":
            scaling = options.pop("scaling")
            check_choice("scaling", scaling, SCALINGS)
            check_mlknn(options["k"], options["smoothing"])
            return Scorer(scaling, BR(), direct=partial(mlknn_scores, **options))
        decomposition = LPW(**options) if node["name"] == "lpw" else BR()
    scaling, base = _base(method["base"], seed)
    if node["name"] == "chain":
        return Scorer(scaling, BR(), direct=partial(chain_scores, learner=base))
    return Scorer(scaling, decomposition, base)


def build_decider(method: Node) -> Decider:
    node = method["threshold"]
    check_choice("threshold.name", node["name"], THRESHOLDS)
    rule = THRESHOLDS[node["name"]]
    with _options("threshold", node, [field.name for field in fields(rule)]) as options:
        threshold = rule(**options)
    node = method["correction"]
    if node["name"] == "none":
        with _options("correction", node, ()):
            return Decider(threshold)
    with _options("correction", node, ("method", "beta", "neighbourhood", "optional")) as options:
        return Decider(threshold, _create(options.pop("method", None), "method"), **options)


def build_rules(method: Node) -> Any:
    """An object with a `mine` method, or None."""
    node = method["rules"]
    with _options("rules", node, () if node["name"] == "none" else ("method", "scope")) as options:
        check_choice("scope", options.get("scope", "across"), ("across", "within"))
        return None if node["name"] == "none" else _create(options.get("method"), "method")


def rule_columns(method: Node, data: Dataset) -> tuple[list[int] | None, list[int] | None]:
    """The labels that rules may start from, and those that are corrected and scored. None means all."""
    group = method.get("target_group")
    if group is None:
        return None, None
    if group not in data.label_groups:
        valid = ", ".join(data.label_groups) or "none; declare them in dataset.label_groups"
        raise InputError(f"target_group={group} is not a label group of {data.name}; its groups: {valid}")
    target = list(data.label_groups[group])
    if method["rules"]["name"] == "none" or method["rules"].get("scope") == "within":
        return target, target
    source = sorted({label for labels in data.label_groups.values() for label in labels} - set(target))
    if not source:
        raise InputError(
            f"{data.name} has no label group but {group} to mine rules from; set rules.scope=within"
        )
    return source, target


def check_method(method: Node, data: Dataset | None = None) -> None:
    """Raise an InputError for a method that cannot run, or cannot run on this dataset."""
    transformation, correction = method["transformation"]["name"], method["correction"]["name"]
    scorer = build_scorer(method, seed=0)
    if scorer.direct and correction != "none":
        raise InputError(
            f"correction={correction} corrects independent binary classifiers, which transformation="
            f"{transformation} does not have; use correction=none, or transformation=br or lpw"
        )
    build_decider(method)
    build_rules(method)
    Resampling(0, method["inner_folds"], method["validation_folds"])
    if data is not None:
        scorer.decomposition.n_problems(data.Y.shape[1])
        rule_columns(method, data)
