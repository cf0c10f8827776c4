"""Expand a command line and its experiment into cells: one dataset, one method and one seed each."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from itertools import product
from typing import Any, cast

from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from mlcbench.config.cells import Cell, make_cell, tell_datasets_apart, tell_rules_apart
from mlcbench.config.choices import AXES, GROUPS, Choices, one_line
from mlcbench.config.overrides import Override, apply, flatten, listing, parse
from mlcbench.config.searches import require_tuned
from mlcbench.config.specs import Node, with_class
from mlcbench.errors import InputError

_CLASSES = ("transformation._target_", "base.estimator._target_")
_MODEL_AXES = ("transformation", "base", "correction")


def expand(
    arguments: Sequence[str], choices: Choices, multirun: bool = False, is_unlisted: bool = False
) -> list[list[Cell]]:
    """The cells of each job of a sweep; without `multirun` there is one job.

    An override reaches the cells that have its key. One that reaches none is refused. A method that
    `is_unlisted` takes an experiment's `unlisted` grid, even where another grid has its choices.
    """
    alternatives = [parse(text, choices.names) for text in arguments]
    keys = [options[0].key for options in alternatives]
    # Removing a key and adding it again is Hydra's way to replace a mapping.
    set_keys = [options[0].key for options in alternatives if options[0].prefix != "~"]
    for text, key, options in zip(arguments, keys, alternatives, strict=True):
        if len(options) > 1 and not multirun:
            raise InputError(f"{text} lists several values. Add -m to sweep them, or write a list as [a,b].")
        if (keys if key in choices.names else set_keys).count(key) > 1:
            raise InputError(f"{key} is given twice, which is not supported. For both, write -m {key}=A,B.")
    expansion = _Expansion(choices, is_unlisted)
    jobs = [list(expansion.job(overrides)) for overrides in product(*alternatives)]
    if not any(jobs):
        named = [text for text, key in zip(arguments, keys, strict=True) if key in AXES]
        raise InputError(f"No grid of the experiment has {' together with '.join(named)}.")
    for options in alternatives:
        expansion.require_used(options)
    tuning_named = any(o.key == "tuning" and o.value != "none" for options in alternatives for o in options)
    require_tuned(set_keys, [cell.config for job in jobs for cell in job], tuning_named)
    return tell_rules_apart(tell_datasets_apart([job for job in jobs if job]))


def single_cell(arguments: Sequence[str], choices: Choices) -> Cell:
    """The one method that these overrides name."""
    if swept := [text for text in arguments if len(parse(text, choices.names)) > 1]:
        raise InputError(f"{swept[0]} lists several values, and one method is needed. Write a list as [a,b].")
    (cells,) = expand(arguments, choices)
    if len(cells) > 1:
        raise InputError(f"The experiment has {len(cells)} such cells, and one is needed. Name its choices.")
    return cells[0]


class _Expansion:
    def __init__(self, choices: Choices, is_unlisted: bool) -> None:
        self.choices, self.is_unlisted = choices, is_unlisted
        self.defaults, self.default_choices = choices.compose()
        self.experiments: dict[str | None, tuple[Node, dict[str, str], list[Node]]] = {}
        self.used: set[str] = set()
        self.valid_keys: set[str] = set()
        self.without_base: set[str] = set()
        self.resolved = OmegaConf.create()

    def job(self, overrides: Sequence[Override]) -> Iterator[Cell]:
        picked = [o for o in overrides if o.key in self.choices.names and not isinstance(o.value, dict)]
        values = [o for o in overrides if o not in picked]
        picks = {o.key: None if o.prefix == "~" else o.value for o in picked}
        experiment = picks.pop("experiment", None)
        for group, name in picks.items():
            if name is None or isinstance(name, list):
                raise InputError(f"No {group}, or several at once, is not supported. Write {group}=NAME.")
            self.choices.check(group, name)
        if isinstance(experiment, list):
            raise InputError("Several experiments at once are not supported. Write -m experiment=A,B.")
        globbed = frozenset(o.key for o in picked if o.globbed)
        settings, chosen, grids = self.experiment(experiment)
        for override in values:
            root = override.key.split(".")[0]
            if override.prefix.startswith("+") and root not in (*settings, *GROUPS):
                raise InputError(
                    f"Unknown key {override.key!r}. Valid keys: {listing([*settings, *GROUPS])}. "
                    "Top-level keys of your own are not supported."
                )
        is_unlisted = self.is_unlisted or not _keys(values).isdisjoint(_CLASSES)
        for grid in _narrow(grids, picks, chosen, is_unlisted):
            for config, names, own in self.configs(settings, chosen, grid | picks):
                self.used.update(o.text for o in own if apply(config, o))
                self.used.update(o.text for o in values if apply(config, o))
                self.used.update(
                    o.text for o in overrides if o.key == "experiment" or names.get(o.key, ()) == o.value
                )
                files = {axis: self.node(axis, names) for axis in AXES}
                optional = "dataset" in globbed or ("dataset" in grid and "dataset" not in picks)
                overridden = _keys([*own, *values])
                cell = make_cell(self.resolve(config), names, self.defaults | files, optional, overridden)
                yield replace(cell, experiment=experiment, globbed=globbed)

    def experiment(self, name: str | None) -> tuple[Node, dict[str, str], list[Node]]:
        """The top-level settings, the default choices and the checked grids of an experiment."""
        if name not in self.experiments:
            config, chosen = self.defaults, self.default_choices
            if name is not None:
                self.choices.check("experiment", name)
                config, chosen = self.choices.compose([f"experiment={name}"])
            if "experiment" in config:
                raise InputError(f"The first line of experiment {name} must be: # @package _global_")
            for group in GROUPS:
                node = config[group]
                if not isinstance(node, dict) or (
                    {"name": chosen[group]} | node != self.choices.node(group, chosen[group])
                ):
                    raise InputError(
                        f"Experiment {name} sets `{group}` at its top level. List choices in one of its "
                        "`grids`, and their settings in that grid's `overrides`."
                    )
            settings = {key: value for key, value in config.items() if key not in (*GROUPS, "grids")}
            grids = [self.grid(grid, settings, chosen) for grid in _as_list(config["grids"]) or [{}]]
            self.experiments[name] = settings, chosen, grids
        return self.experiments[name]

    def grid(self, grid: Any, settings: Node, chosen: dict[str, str]) -> Node:
        """Check a grid as it is written, before the command line narrows it."""
        keys = {*AXES, "overrides", "unlisted"}
        if not isinstance(grid, dict) or not set(grid) <= keys or [] in map(grid.get, AXES):
            raise InputError(f"A grid holds lists for {', '.join(AXES)} and overrides, but one is {grid}.")
        texts = _as_list(grid.get("overrides") or [])
        overrides = [parse(str(text), self.choices.names) for text in texts]
        if any(options[0].key in self.choices.names for options in overrides):
            raise InputError(f"List a grid's choices beside its overrides, not among them: {texts}.")
        further = {"overrides": overrides, "unlisted": grid.get("unlisted", False)}
        grid = {axis: _as_list(grid[axis]) for axis in AXES if axis in grid} | further
        if overrides:
            self.used -= {o.text for options in overrides for o in options}
            for config, _, own in self.configs(settings, chosen, grid):
                self.used.update(o.text for o in own if apply(config, o))
            for options in overrides:
                self.require_used(options)
        return grid

    def configs(
        self, settings: Node, chosen: dict[str, str], grid: Node
    ) -> Iterator[tuple[Node, dict[str, str], tuple[Override, ...]]]:
        """For each cell of a grid: a config of its own, its choices and the grid's overrides for it."""
        for combination in product(*(_as_list(grid.get(group, chosen[group])) for group in GROUPS)):
            names = dict(zip(GROUPS, combination, strict=True))
            if self.needs_no_base(names):
                names["base"] = "none"
                self.without_base.add(names["transformation"])
            config = settings | {group: self.node(group, names) for group in GROUPS}
            self.valid_keys.update(flatten(config))
            for own in product(*grid["overrides"]):
                yield deepcopy(config), names, own

    def node(self, group: str, names: dict[str, str]) -> Node:
        if group == "base" and names[group] == "none" and self.needs_no_base(names):
            return {"name": "none"}
        return self.choices.node(group, names[group])

    def needs_no_base(self, names: dict[str, str]) -> bool:
        return with_class(self.node("transformation", names))["needs"] == "none"

    def resolve(self, config: Node) -> Node:
        text = str(config)
        if "${" not in text and "???" not in text:
            return config
        try:
            node = OmegaConf.create(config)
            OmegaConf.copy_cache(self.resolved, node)  # so that ${now:...} is the same in every cell
            self.resolved = node
            return cast(Node, OmegaConf.to_container(node, resolve=True, throw_on_missing=True))
        except OmegaConfBaseException as error:
            raise InputError(f"Cannot resolve {error.full_key}: {one_line(error)}") from error

    def require_used(self, overrides: Sequence[Override]) -> None:
        for override in overrides:
            if override.text in self.used:
                continue
            if override.key in AXES:
                note = (
                    f" ({listing(self.without_base)} uses no base classifier)"
                    if override.key == "base"
                    else ""
                )
                raise InputError(f"{override.text} fits none of the other choices{note}. Leave it out.")
            root = override.key.split(".")[0]
            valid = [key for key in self.valid_keys if key.startswith(f"{root}.")]
            valid = valid or [*(key.split(".")[0] for key in self.valid_keys), "experiment"]
            is_argument = (
                override.key.startswith(("base.estimator.", "transformation.")) and not override.prefix
            )
            hint = f" To add an argument, write +{override.text}." if is_argument else ""
            if override.key == "transformation._target_":
                hint = " For a transformation of your own, add transformation=custom."
            hint += " To use a file of your own, add dataset=file." if override.key == "dataset.path" else ""
            raise InputError(f"Unknown key {override.key!r}. Valid here: {listing(valid)}.{hint}")


def _keys(overrides: Sequence[Override]) -> set[str]:
    """The dotted keys that these set, also from within a mapping."""
    return set(flatten({override.key: override.value for override in overrides}))


def _narrow(grids: list[Node], picks: Node, defaults: dict[str, str], is_unlisted: bool) -> list[Node]:
    """The grids that allow the choices of the command line.

    A choice that none lists goes into all. With an `unlisted` grid, a method that none has goes into that,
    as does one whose class the command line names. Other decisions alone do not make another method.
    """
    if others := [grid for grid in grids if grid["unlisted"]]:
        method = [(axis, name) for axis, name in picks.items() if axis in _MODEL_AXES]
        grids = [
            grid
            for grid in grids
            if not (grid["unlisted"] or is_unlisted)
            and all(name in grid.get(axis, [defaults[axis]]) for axis, name in method)
        ] or others
    listed = {axis: name for axis, name in picks.items() if any(name in grid.get(axis, ()) for grid in grids)}
    return [grid for grid in grids if all(name in grid.get(axis, [name]) for axis, name in listed.items())]


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
