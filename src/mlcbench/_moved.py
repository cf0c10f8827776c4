"""Import paths of the first release that have a new home. Both names give the same module."""

import sys
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

MOVED = {
    "mlcbench.analysis.command": "mlcbench.cli.report",
    "mlcbench.analysis.page.published": "mlcbench.analysis.paper.agreement",
    "mlcbench.analysis.published": "mlcbench.analysis.paper.published",
    "mlcbench.analysis.views": "mlcbench.analysis.paper.views",
    "mlcbench.datasets.arff": "mlcbench.datasets.readers.arff",
    "mlcbench.datasets.arff_syntax": "mlcbench.datasets.readers.arff_syntax",
    "mlcbench.datasets.clus": "mlcbench.datasets.readers.clus",
    "mlcbench.datasets.command": "mlcbench.cli.datasets",
    "mlcbench.datasets.delimited": "mlcbench.datasets.readers.delimited",
    "mlcbench.datasets.libsvm": "mlcbench.datasets.readers.libsvm",
    "mlcbench.datasets.mldr": "mlcbench.datasets.readers.mldr",
    "mlcbench.datasets.parquet": "mlcbench.datasets.readers.parquet",
    "mlcbench.datasets.proteins": "mlcbench.datasets.readers.proteins",
    "mlcbench.datasets.reuters": "mlcbench.datasets.readers.reuters",
    "mlcbench.datasets.table": "mlcbench.datasets.sheet",
    "mlcbench.runner.cells": "mlcbench.config.cells",
    "mlcbench.runner.choices": "mlcbench.config.choices",
    "mlcbench.runner.cluster": "mlcbench.runner.backends.dask",
    "mlcbench.runner.command": "mlcbench.cli.run",
    "mlcbench.runner.compact": "mlcbench.cli.compact",
    "mlcbench.runner.launcher": "mlcbench.cli.launcher",
    "mlcbench.runner.methods": "mlcbench.config.methods",
    "mlcbench.runner.overrides": "mlcbench.config.overrides",
    "mlcbench.runner.status": "mlcbench.cli.status",
    "mlcbench.runner.store": "mlcbench.results.store",
    "mlcbench.runner.sweep": "mlcbench.config.sweep",
}


class MovedModules(MetaPathFinder, Loader):
    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in MOVED else None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(MOVED[module.__name__])
