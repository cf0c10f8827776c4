"""`mlcbench.benchmark`."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from mlcbench.api.study import PlannedStudy, Study
from mlcbench.config.cells import Cell
from mlcbench.config.choices import Choices
from mlcbench.config.named import key_of, named_cells
from mlcbench.config.sweep import expand
from mlcbench.errors import InputError, RunFailed
from mlcbench.runner.globs import without_misfits
from mlcbench.runner.logged_display import LoggedDisplay
from mlcbench.runner.run import run_cells


def benchmark(
    methods: Mapping[str, Any] | None = None,
    *overrides: str,
    data: Any = None,
    output: str | os.PathLike[str] | None = None,
    config_dir: str | os.PathLike[str] | None = None,
) -> Study:
    """Cross-validate methods, and store their results in a folder, as `mlcbench run -m` does.

    Results that the folder already holds are reused. If a method's class, its arguments, or the functions and
    variables that it names have changed, that method is computed again, and no other.

    Parameters
    ----------
    methods : dict, optional
        From a name to one of: a multi-label estimator, with ``fit(X, Y)``; a string of overrides, such as
        ``"transformation=native base=forest"``; or a tuple of an estimator and overrides, such as
        ``(LogisticRegression(), "transformation=br")``. Without it, the overrides alone choose the methods.
    *overrides : str
        As on the command line, for all methods, such as ``"cv.folds=5"`` or ``"dataset=emotions,yeast"``.
        A method's own override of the same key wins.
    data : tuple (X, Y) or Dataset, optional
        Your own data, in place of ``dataset=``. X is an array, a sparse matrix or a DataFrame, and Y is
        likewise of shape (n_rows, n_labels). They are read as a file is, with the options ``dataset.*``.
    output : path, optional
        The output folder; by default that of the experiment, or ``results/default``.
    config_dir : path, optional
        A folder of your own choices, as for ``--config-dir``.

    Returns
    -------
    Study
        Of the whole folder.

    Raises
    ------
    InputError
        A ValueError, for anything that cannot be used. No model has then been fitted.
    RunFailed
        If a fold failed. The others are stored, and the same call retries only what failed.

    Notes
    -----
    Progress is logged at the level INFO, by the logger ``mlcbench``.
    """
    if not (methods is None or (isinstance(methods, Mapping) and methods)):
        raise InputError(
            'Give the methods by name, as in benchmark({"Ours": MyClassifier()}, "dataset=yeast").'
        )
    if odd := [text for text in overrides if not isinstance(text, str)]:
        raise InputError(f"An override is a string, not a {type(odd[0]).__name__}. Give data as data=(X, Y).")
    arguments = list(overrides)
    if output is not None:
        if "output" in map(key_of, arguments):
            raise InputError("The output is given twice, as an override and as an argument.")
        arguments.append("output=given")  # the path itself may hold Hydra's special characters
    if data is not None:
        if named := {"dataset", "dataset.path", "dataset.labels"}.intersection(map(key_of, arguments)):
            raise InputError(f"{min(named)} cannot stand beside data=. Leave one of them out.")
        arguments.append("dataset=file")
    choices, display = Choices(None if config_dir is None else Path(config_dir)), LoggedDisplay()
    if methods is None:
        cells = [cell for job in expand(arguments, choices, multirun=True) for cell in job]
    else:
        cells = named_cells(methods, arguments, choices)
    cells = [_completed(cell, data, output) for cell in cells]
    if len({cell.run.output for cell in cells}) > 1:
        raise InputError("A study has one output folder. Call benchmark once for each.")

    with display.warning_at_the_end():
        (cells,) = without_misfits([cells], display)
        n_lacking = run_cells(cells, ["mlcbench.benchmark", *overrides], display)
    if n_lacking:
        raise RunFailed("\n".join(display.faults))
    return (PlannedStudy if cells[0].run.dry_run else Study)(cells[0].run.output)


def _completed(cell: Cell, data: Any, output: str | os.PathLike[str] | None) -> Cell:
    """The cell with what no override can hold."""
    if output is not None:
        folder = Path(output).expanduser()
        cell = replace(
            cell, run=replace(cell.run, output=folder), config=cell.config | {"output": str(folder)}
        )
    return replace(cell, data=replace(cell.data, given=data))
