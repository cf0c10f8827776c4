"""Hydra's override grammar, applied to plain dicts: a thousand cells cannot each afford a composition."""

from collections.abc import Iterable
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException

from mlcbench.config.specs import Node
from mlcbench.errors import InputError


@dataclass(frozen=True)
class Override:
    """One `key=value`. The prefix is "", "+", "++" or "~", as in Hydra."""

    prefix: str
    key: str
    value: Any
    text: str
    globbed: bool = False


def parse(text: str, choices: dict[str, list[str]]) -> list[Override]:
    """The alternatives that one argument stands for: several if it is a sweep.

    `choices` holds each group's options, for `glob(...)`.
    """
    parser = OverridesParser.create()
    try:
        (parsed,) = parser.parse_overrides([text])
        key = parsed.get_key_element()
        if parsed.package is not None:
            raise InputError(f"{text}: moving a group with @ is not supported. Write GROUP=NAME.")
        if not parsed.is_sweep_override():
            name, value = key.lstrip("+~"), parsed.value()
            if name in choices and isinstance(value, str):
                value = value.removesuffix(".yaml")
            return [Override(key.removesuffix(name), name, value, text)]
        if not parsed.is_discrete_sweep():
            raise InputError(f"{text} is not supported: list the values, or use range(start, stop, step).")
        glob = getattr(parsed.value(), "filter", None)
        values = glob(choices.get(parsed.key_or_group, [])) if glob else list(parsed.sweep_string_iterator())
    except HydraException as error:
        raise InputError(
            f"Cannot read {text!r} ({str(error).splitlines()[0]}). Write KEY=VALUE, and put a value with "
            "special characters in quotes that the shell leaves in place: \"KEY='a (b)'\"."
        ) from error
    if not values:
        raise InputError(f"{text} stands for no value at all.")
    return [replace(o, globbed=bool(glob)) for value in values for o in parse(f"{key}={value}", choices)]


def apply(config: Node, override: Override) -> bool:
    """Change `config` in place, and say whether the override has a place in it."""
    *parents, last = override.key.split(".")
    adds = override.prefix in ("+", "++")
    node: Any = config
    for depth, name in enumerate(parents):
        key = _place(node, name)
        # An addition may open a new mapping below `base.estimator`, but not give `rules=none` a `method`.
        if key is None and adds and depth > 1 and isinstance(node, dict):
            key, node[name] = name, None
        if key is None:
            return False
        if adds and (node[key] is None or (depth > 1 and not isinstance(node[key], dict | list))):
            node[key] = {}
        node = node[key]
    key = _place(node, last)
    if key is None:
        if not adds or not isinstance(node, dict):
            return False
        key, node[last] = last, None
    if override.prefix == "~":
        del node[key]
    else:
        node[key] = _merge(node[key], override.value)
    return True


def _place(node: Any, name: str) -> str | int | None:
    """The key or index that `name` stands for in a dict or a list; None if there is none."""
    if isinstance(node, list) and name.isdecimal():
        return int(name) if int(name) < len(node) else None
    return name if isinstance(node, dict) and name in node else None


def _merge(old: Any, new: Any) -> Any:
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: _merge(old.get(key), value) for key, value in new.items()}
    return deepcopy(new)


def flatten(node: Node, prefix: str = "") -> Node:
    """The leaves of nested dicts, by dotted key.

    >>> flatten({"cv": {"folds": 10}, "seed": 0})
    {'cv.folds': 10, 'seed': 0}
    """
    leaves = {}
    for key, value in node.items():
        if isinstance(value, dict) and value:
            leaves.update(flatten(value, f"{prefix}{key}."))
        else:
            leaves[f"{prefix}{key}"] = value
    return leaves


def listing(names: Iterable[str]) -> str:
    """Names for a message that says what is valid."""
    return ", ".join(sorted(set(names)))
