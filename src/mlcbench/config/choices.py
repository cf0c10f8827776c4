"""The config groups and their files: the packaged ones, and the user's from `--config-dir`."""

import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from functools import cache
from pathlib import Path
from typing import Any, cast

import yaml
from hydra import compose, initialize_config_dir
from hydra.errors import HydraException
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from mlcbench.config.implied import RESERVED_NAMES
from mlcbench.config.overrides import Node, listing
from mlcbench.errors import InputError
from mlcbench.paths import CONF_DIR

METHOD_AXES = ("transformation", "base", "correction", "threshold", "rules")
AXES = ("dataset", *METHOD_AXES, "tuning")
GROUPS = (*AXES, "backend")
_CONFIG_ERRORS = (HydraException, OmegaConfBaseException, yaml.YAMLError, ValueError)


def one_line(error: Exception) -> str:
    """Hydra's and YAML's messages span lines, and end with details for their own developers."""
    return " ".join(str(error).split("Config search path:")[0].split("full_key:")[0].split())


class Choices:
    """Reads each choice of each group once.

    Parameters
    ----------
    config_dir : Path, optional
        A folder laid out like `conf/`, with further choices.
    """

    def __init__(self, config_dir: Path | None = None) -> None:
        if config_dir is not None and not config_dir.is_dir():
            raise InputError(f"--config-dir: {config_dir} is not a folder.")
        self._extra = [config_dir.resolve()] if config_dir and config_dir.resolve() != CONF_DIR else []
        self._files: dict[str, dict[str, Path]] = {group: {} for group in (*GROUPS, "experiment")}
        self._nodes: dict[tuple[str, str], Node] = {}
        self._hidden: list[Path] = []
        for group, files in self._files.items():
            for folder in (CONF_DIR, *self._extra):
                for path in sorted((folder / group).glob("*.yaml")):
                    if path.stem in files:
                        if path.stem in RESERVED_NAMES.get(group, "").split():
                            raise InputError(f"{path} has the name of a built-in choice. Rename it.")
                        self._hidden.append(Path(group, path.name))
                    files[path.stem] = path
        self.names = {group: list(files) for group, files in self._files.items()}

    def check(self, group: str, name: Any) -> None:
        """Refuse a name that `group` does not have."""
        if name not in self.names[group]:
            hint = " For your own file: dataset=file dataset.path=PATH." if group == "dataset" else ""
            hint += " Folders within a group are not supported." * ("/" in str(name) and not hint)
            raise InputError(f"Unknown {group} {name!r}. Choose from: {listing(self.names[group])}.{hint}")

    def is_later(self, group: str, name: str) -> bool:
        """Whether a choice is built in, and newer than the first release."""
        is_built_in = self._files[group][name].is_relative_to(CONF_DIR)
        return is_built_in and name not in RESERVED_NAMES.get(group, "").split()

    def node(self, group: str, name: str) -> Node:
        """The settings of one choice, unresolved. The caller must not change them."""
        if (group, name) not in self._nodes:
            self.check(group, name)
            path = self._files[group][name]
            try:
                node = OmegaConf.to_container(OmegaConf.load(path))
            except _CONFIG_ERRORS as error:
                raise InputError(f"Cannot read {path}: {one_line(error)}") from error
            if not isinstance(node, dict):
                raise InputError(f"{path} must hold `key: value` lines.")
            header = re.match(rb"(\s*#.*\n)*?\s*#\s*@package\s+(\S+)", path.read_bytes())
            if header and header[2].decode() not in (group, "_group_"):
                raise InputError(f"{path}: `# @package` is not supported in a {group}'s file. Remove it.")
            if "defaults" in node:  # it builds on other files, which is Hydra's business
                node = self.compose([f"{group}={name}"])[0][group]
            self._nodes[group, name] = {"name": name} | cast(Node, node)
        return self._nodes[group, name]

    @contextmanager
    def _built_in(self) -> Iterator[Path]:
        """The packaged folder, less the files that the user's hide: Hydra would take ours first."""
        if not self._hidden:
            yield CONF_DIR
            return
        with tempfile.TemporaryDirectory() as scratch:
            for path in CONF_DIR.rglob("*.yaml"):
                if (name := path.relative_to(CONF_DIR)) not in self._hidden:
                    (scratch / name).parent.mkdir(exist_ok=True)
                    (scratch / name).write_bytes(path.read_bytes())
            yield Path(scratch)

    def compose(self, overrides: Sequence[str] = ()) -> tuple[Node, dict[str, str]]:
        """Hydra's composition, unresolved, and the choice that it took from each group."""
        return self._compose(overrides) if overrides or self._extra else deepcopy(_packaged_defaults())

    def _compose(self, overrides: Sequence[str]) -> tuple[Node, dict[str, str]]:
        folders = ",".join("'file://{}'".format(str(path).replace("'", r"\'")) for path in self._extra)
        try:
            with self._built_in() as folder, initialize_config_dir(str(folder), version_base="1.3"):
                config = compose("config", [*overrides, f"hydra.searchpath=[{folders}]"], True)
        except _CONFIG_ERRORS as error:
            raise InputError(f"Cannot compose {' '.join(overrides)}: {one_line(error)}") from error
        launcher = config.hydra.runtime.choices["hydra/launcher"]
        if config.hydra.sweeper.get("params") or (launcher != "basic" and "hydra" not in str(overrides)):
            raise InputError("An experiment sweeps through its `grids`; name a launcher on the command line.")
        chosen = {group: config.hydra.runtime.choices[group] for group in GROUPS}
        plain = cast(Node, OmegaConf.to_container(config))
        del plain["hydra"]
        return plain, chosen


@cache
def _packaged_defaults() -> tuple[Node, dict[str, str]]:
    """A composition takes longer than a small fit, and a script may call `make_estimator` in a loop."""
    return Choices()._compose(())
