"""Which `search` spaces of a config count. An untuned method has none, so they never alter its hashes."""

from collections.abc import Collection

from mlcbench.config.specs import Node
from mlcbench.errors import InputError

SEARCHED = ("base", "transformation")


def without_search(node: Node) -> Node:
    return {key: value for key, value in node.items() if key != "search"}


def untuned(config: Node) -> Node:
    return (
        config | {group: without_search(config[group]) for group in SEARCHED} | {"tuning": {"name": "none"}}
    )


def setting_of(searched: str) -> str:
    """The key of the setting that a key of a space searches.

    >>> setting_of("base.search.C"), setting_of("transformation.search.k")
    ('base.estimator.C', 'transformation.k')
    """
    group, _, name = searched.partition(".search.")
    return f"base.estimator.{name}" if group == "base" else f"{group}.{name}"


def with_search_spaces(config: Node, files: Node, overridden: Collection[str]) -> Node:
    """The config with the spaces that its tuning searches; with nothing to search, it is untuned.

    A setting that an override fixes leaves the space that its file ships.
    """
    if config["tuning"]["name"] == "none":
        return untuned(config)
    spaces = {}
    for group in SEARCHED:
        space, shipped = config[group].get("search") or {}, files[group].get("search") or {}
        if not isinstance(space, dict):
            raise InputError(
                f"Give {group}.search as settings with their values: +{group}.search={{C:[1,10]}}"
            )
        ours, theirs = (node[group].get("estimator", node[group]) for node in (config, files))
        fixed = {
            name
            for name in shipped
            if setting_of(f"{group}.search.{name}") in overridden
            or (isinstance(ours, dict) and ours.get(name) != theirs.get(name))
        }
        spaces[group] = {
            name: values for name, values in space.items() if name not in fixed or values != shipped[name]
        }
    if not any(spaces.values()):
        return untuned(config)
    return config | {group: config[group] | {"search": space} for group, space in spaces.items()}


def require_tuned(keys: list[str], configs: list[Node], tuning_named: bool) -> None:
    """Refuse a command line whose `tuning` or `search` reaches no method."""
    if any(config["tuning"]["name"] != "none" for config in configs):
        return
    if tuning_named:
        raise InputError(
            "tuning has nothing to search here. Give it a space, such as '+base.search={C:[0.1,1,10]}', "
            "and do not fix the same setting."
        )
    for key in keys:
        if key.split(".")[:2] in [[group, "search"] for group in SEARCHED]:
            raise InputError(f"{key} has no effect without tuning. Add tuning=grid or tuning=random.")
