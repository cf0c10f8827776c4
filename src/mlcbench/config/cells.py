"""A cell is one resolved config: its checks, and the name of its method."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

from mlcbench.conditions import Condition
from mlcbench.config.choices import GROUPS
from mlcbench.config.keys import spelt_step
from mlcbench.config.overrides import flatten, listing
from mlcbench.config.searches import SEARCHED, setting_of, untuned, with_search_spaces, without_search
from mlcbench.config.specs import METHOD_AXES, DataSpec, MethodSpec, Node, RunSpec, with_class
from mlcbench.errors import InputError
from mlcbench.hashing import digest

STRATEGIES = ("auto", "stratified", "iterative", "shuffle", "split", "holdout", "time")
REMOVED = "<removed>"


@dataclass(frozen=True)
class Cell:
    """One method on one dataset with one seed for each repeat.

    Attributes
    ----------
    config : dict
        The resolved config, as `--cfg job` prints it. The next four are read from it.
    method : MethodSpec
    data : DataSpec
    run : RunSpec
    seeds : range
        One for each repeat of the cross-validation.
    choices : dict
        The name of the file taken from each group.
    variant : dict
        The method's settings that differ from those files, by dotted key.
    files : dict
        A hash of each of the method's files, such as `base/j48`.
    name : str
        The method's readable name.
    label : str or None
        The name that the user gave the method, which is then its `name` too.
    origin : str
        Where its scores come from: "run" if they are fitted, "imported" or "ensemble".
    optional : bool
        Whether only an experiment's grid asks for the dataset, so that it may be skipped.
    data_suffix : str
        Ends the dataset's name where one command runs it in several forms, such as " [max_rows=500]".
    experiment : str or None
    globbed : frozenset of str
        The groups whose choice was matched by `glob`, so that the cell is left out if it cannot run.
    """

    config: Node
    method: MethodSpec
    data: DataSpec
    run: RunSpec
    seeds: range
    choices: dict[str, str]
    variant: Node
    files: dict[str, str]
    name: str
    optional: bool
    label: str | None = None
    origin: str = "run"
    data_suffix: str = ""
    experiment: str | None = None
    globbed: frozenset[str] = frozenset()

    @property
    def condition(self) -> Condition:
        return Condition(**self.config["training"])

    @property
    def tables(self) -> set[str]:
        """The optional tables to save."""
        return {name for name in ("predictions", "diagnostics") if self.config[f"save_{name}"]}

    @property
    def save_scores(self) -> bool:
        return self.config["save_scores"]

    @property
    def criteria(self) -> dict[str, str]:
        """The dotted path of each of the user's own criteria."""
        return self.config["criteria"]

    @property
    def cache_bytes(self) -> int:
        return int(self.config["cache"]["size_gb"] * 1e9)

    @property
    def requires_dataset(self) -> bool:
        return self.config["require_datasets"]


def make_cell(
    config: Node, choices: dict[str, str], defaults: Node, optional: bool, overridden: Collection[str] = ()
) -> Cell:
    """Check a resolved config, and name its method by how it differs from `defaults`."""
    _check(config, defaults)
    if with_class(config["transformation"])["needs"] == "none" and choices["base"] != "none":
        raise InputError(
            "`needs: none` belongs in a transformation's own file. For a class that takes no base, it is "
            "simpler to write: transformation=native base=sklearn base.estimator._target_=CLASS."
        )
    shipped, config = defaults, with_search_spaces(config, defaults, overridden)
    is_tuned = config["tuning"]["name"] != "none"
    defaults = defaults if is_tuned else untuned(defaults)
    ours, theirs = _method_settings(config), _method_settings(defaults)
    ours |= {"tuning": choices["tuning"]} if is_tuned else {}
    if choices["text_features"] != "words":
        ours["text_features"] = choices["text_features"]
    variant = _variant(ours, theirs)
    if config["zero_division"] == "mulan":  # a study's methods have their plain names, as under the default
        del variant["zero_division"]
    name = "/".join(choices[axis] for axis in METHOD_AXES if axis != "rules" or choices[axis] != "none")
    if variant:
        uses = Counter(key.rpartition(".")[2] for key in ours | theirs if ".search." not in key)
        name += suffix({_short(key, uses, theirs): value for key, value in variant.items()})
    nodes = {
        f"{axis}/{choices[axis]}": spelt_step(axis, without_search(shipped[axis])) for axis in METHOD_AXES
    }
    if is_tuned:
        nodes |= {f"search/{group}/{choices[group]}": shipped[group].get("search") for group in SEARCHED}
        nodes[f"tuning/{choices['tuning']}"] = shipped["tuning"]
    if choices["text_features"] != "words":
        nodes[f"text_features/{choices['text_features']}"] = shipped["text_features"]
    files = {name: digest(node) for name, node in nodes.items()}
    specs = MethodSpec.from_config(config), DataSpec.from_config(config), RunSpec.from_config(config)
    seeds = range(config["seed"], config["seed"] + config["cv"]["repeats"])
    return Cell(config, *specs, seeds, choices, variant, files, name, optional)


def _variant(ours: Node, theirs: Node) -> Node:
    """The settings that differ. One that has left its file's search is given by its value."""
    # By repr, as 1 and 1.0 mean different things to scikit-learn.
    keys = {key for key in ours | theirs if repr(ours.get(key, REMOVED)) != repr(theirs.get(key, REMOVED))}
    for key in [key for key in keys if ".search." in key and key not in ours]:
        if setting_of(key) in ours | theirs:
            keys = keys - {key} | {setting_of(key)}
    return {key: ours.get(key, REMOVED) for key in sorted(keys)}


def tell_datasets_apart(jobs: list[list[Cell]]) -> list[list[Cell]]:
    """Name each form in which a sweep runs one dataset, or each would supersede the one before."""

    def origin(cell: Cell) -> str:
        node = cell.data.dataset
        return repr((cell.run.output, cell.choices["dataset"], node["name"], node.get("path")))

    forms: dict[str, dict[str, Node]] = defaultdict(dict)
    for job in jobs:
        for cell in job:
            forms[origin(cell)][repr(cell.data.to_config())] = flatten(cell.data.to_config())

    def named(cell: Cell) -> Cell:
        ours, others = flatten(cell.data.to_config()), forms[origin(cell)].values()
        differing = {
            key.removeprefix("dataset."): value
            for key, value in ours.items()
            if any(repr(other.get(key, REMOVED)) != repr(value) for other in others)
        }
        return replace(cell, data_suffix=suffix(differing)) if differing else cell

    return [[named(cell) for cell in job] for job in jobs]


def tell_rules_apart(jobs: list[list[Cell]]) -> list[list[Cell]]:
    """Where a sweep scores by both `skip` and `mulan`, name the second, or it would supersede the first."""
    skipping = {cell.run.output for job in jobs for cell in job if cell.method.zero_division == "skip"}

    def named(cell: Cell) -> Cell:
        if cell.method.zero_division != "mulan" or cell.run.output not in skipping:
            return cell
        rule = {"zero_division": "mulan"}
        return replace(cell, name=cell.name + suffix(rule), variant=cell.variant | rule)

    return [[named(cell) for cell in job] for job in jobs]


def suffix(settings: Node) -> str:
    """Settings as the end of a name.

    >>> suffix({"beta": [2, 3], "variant": "printed", "solver": "1"})
    ' [beta=[2,3], variant=printed, solver="1"]'
    """
    return f" [{', '.join(f'{key}={_text(value)}' for key, value in settings.items())}]"


def _text(value: Any) -> str:
    is_word = isinstance(value, str) and value[:1].isalpha() and value not in ("true", "false", "null")
    return value if is_word else json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def _short(key: str, uses: Counter[str], known: Node) -> str:
    """The last part of a key, unless that could stand for another setting too."""
    if key == "base.estimator._target_":
        return "estimator"
    if ".search." in key:
        return key.removeprefix("base.")
    parent, _, last = key.rpartition(".")
    return last if uses[last] == 1 and (key in known or parent in ("base.estimator", "")) else key


def _method_settings(config: Node) -> Node:
    cv = {key: config["cv"][key] for key in ("inner_folds", "validation_folds")}
    keys = (*METHOD_AXES, "tuning", "text_features", "target_group", "zero_division", "scale_terms")
    settings = flatten({key: config[key] for key in keys} | {"cv": cv})
    return {key: value for key, value in settings.items() if value or not key.endswith(".search")}


def _check(config: Node, defaults: Node) -> None:
    """Check the runner's own keys. Those of a dataset or a method are checked where they are used."""
    valid = flatten({key: value for key, value in defaults.items() if key not in (*GROUPS, "grids")})
    given = flatten({key: value for key, value in config.items() if key not in (*GROUPS, "criteria")})
    given |= {"criteria": config["criteria"]} if "criteria" in config else {}
    for key in sorted(given.keys() ^ valid.keys(), key=lambda key: key in valid):
        problem = f"The key {key!r} is needed" if key in valid else f"Unknown key {key!r}"
        raise InputError(f"{problem}. Valid keys: {listing([*valid, *GROUPS, 'experiment'])}.")
    for group in GROUPS:
        if "name" not in config[group]:
            raise InputError(f"The key '{group}.name' is needed.")

    def require(key: str, holds: bool, expected: str) -> None:
        if not holds:
            raise InputError(f"{key} must be {expected}, not {given[key]!r}.")

    def is_whole(key: str, least: float) -> bool:
        return type(given[key]) is int and least <= given[key] < 2**63

    for key in ("cv.folds", "cv.inner_folds", "cv.validation_folds"):
        require(key, is_whole(key, 2), "a whole number of at least 2")
    for key in (
        "scale_terms",
        "save_scores",
        "save_predictions",
        "save_diagnostics",
        "dry_run",
        "require_datasets",
    ):
        require(key, isinstance(given[key], bool), "true or false")
    size, limit, rule = given["cache.size_gb"], given["timeout"], given["zero_division"]
    paths = given["criteria"].values() if isinstance(given["criteria"], dict) else [None]
    require("cv.repeats", is_whole("cv.repeats", 1), "a whole number of at least 1")
    require(
        "timeout", limit is None or (type(limit) in (int, float) and limit > 0), "null or seconds above 0"
    )
    require("zero_division", repr(rule) in ("'skip'", "'mulan'", "0", "1"), "skip, mulan, 0 or 1")
    require(
        "criteria", all(isinstance(path, str) for path in paths), "given as +criteria.NAME=my_module.my_loss"
    )
    for key in (key for key in given if key.startswith("training.")):
        is_share = type(given[key]) in (int, float) and 0 <= given[key] <= 1
        require(key, is_share, "a share from 0 to 1, such as 0.3 for 30%")
    require("training.fraction", given["training.fraction"] > 0, "above 0")
    require("seed", is_whole("seed", 0), "a whole number of at least 0")
    require("n_jobs", is_whole("n_jobs", -(2**63)) and given["n_jobs"] != 0, "a number of workers, or -1")
    require("n_gpus", is_whole("n_gpus", 0), "a whole number of at least 0")
    require("max_rows", given["max_rows"] is None or is_whole("max_rows", 2), "null or at least 2")
    require("cv.strategy", given["cv.strategy"] in STRATEGIES, f"one of {', '.join(STRATEGIES)}")
    require("output", type(given["output"]) in (str, int) and given["output"] != "", "a folder's path")
    require("target_group", isinstance(given["target_group"], str | None), "null or a label group's name")
    require("cache.size_gb", type(size) in (int, float) and 0 <= size <= 1e9, "a number from 0 to 1e9")
