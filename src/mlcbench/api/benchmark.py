"""`mlcbench.benchmark`."""

import os
import pickle
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import joblib

from mlcbench.api.study import PlannedStudy, Study
from mlcbench.config.cells import Cell
from mlcbench.config.choices import Choices
from mlcbench.config.loading import working_directory_importable
from mlcbench.config.named import key_of, named_cells
from mlcbench.config.object_pickling import is_library
from mlcbench.config.sweep import expand
from mlcbench.errors import InputError, RunFailed
from mlcbench.runner.fingerprints import code_fingerprints
from mlcbench.runner.globs import without_misfits
from mlcbench.runner.logged_display import LoggedDisplay
from mlcbench.runner.reloading import importing_anew
from mlcbench.runner.run import run_cells
from mlcbench.runner.user_criteria import as_targets

_STAND_IN = "given_as_an_argument"  # for the output's path, which may hold Hydra's special characters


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
        likewise of shape (n_rows, n_labels), or holds a list of tags for each row. They are read and checked
        as a file is, with the options ``dataset.*``. ``dataset.name`` names them; the default is "data".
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
        If a fold failed, with its traceback. The others are stored, and the same call retries only that.

    Notes
    -----
    Progress is logged at the level INFO, by the logger ``mlcbench``.

    Examples
    --------
    >>> study = benchmark({"Ours": MyClassifier()}, "experiment=standard", output="mine")  # doctest: +SKIP
    >>> study.leaderboard(against="standard")  # doctest: +SKIP
    """
    choices = Choices(None if config_dir is None else Path(config_dir))
    arguments = _arguments(overrides, has_data=data is not None, has_output=output is not None)
    if methods is None:
        cells = [cell for job in expand(arguments, choices, multirun=True) for cell in job]
    else:
        cells = named_cells(methods, arguments, choices)
    if data is not None:
        cells = _with_data(cells, data)
    cells = _with_one_output(cells, output)

    display = LoggedDisplay()
    with display.warning_at_the_end():
        for name, estimator in {cell.name: cell.method.estimator for cell in cells}.items():
            if estimator is not None and (cause := estimator.survey.blind_spot):
                display.warn(
                    f"{name} is computed anew each time, as a change in it could go unseen: {cause}."
                )
        with importing_anew(_own_packages(cells)):
            (cells,) = without_misfits([cells], display)
            n_lacking = run_cells(cells, ["mlcbench.benchmark", *overrides], display)
    if n_lacking:
        raise RunFailed(display.account_of_failure())
    return (PlannedStudy if cells[0].run.dry_run else Study)(cells[0].run.output)


def _arguments(overrides: Sequence[str], has_data: bool, has_output: bool) -> list[str]:
    """The overrides, with those that `data` and `output` imply."""
    if odd := [text for text in overrides if not isinstance(text, str)]:
        raise InputError(f"An override is a string, not a {type(odd[0]).__name__}. Give data as data=(X, Y).")
    implied = ["dataset=file"] if has_data else []
    if has_output:
        implied.append(f"output={_STAND_IN}")
    given = set(map(key_of, overrides))
    return [*overrides, *(text for text in implied if key_of(text) not in given)]


def _with_data(cells: list[Cell], data: Any) -> list[Cell]:
    if others := {cell.choices["dataset"] for cell in cells} - {"file"}:
        raise InputError(f"dataset={min(others)} cannot stand beside data=. Leave one of them out.")
    try:
        mark = {"given": joblib.hash(data)}  # by which a report knows two forms of it, as it does of a file
    except (TypeError, pickle.PicklingError):  # as of a generator
        raise InputError("data must hold arrays, sparse matrices, DataFrames or lists.") from None
    return [
        replace(cell, data=replace(cell.data, dataset=cell.data.dataset | mark, given=data)) for cell in cells
    ]


def _with_one_output(cells: list[Cell], output: str | os.PathLike[str] | None) -> list[Cell]:
    folders = {cell.run.output for cell in cells}
    if output is None:
        if len(folders) > 1:
            raise InputError("A study has one output folder. Call benchmark once for each.")
        return cells
    if not isinstance(output, str | os.PathLike) or output == "":
        raise InputError(f"output must be a folder's path, not {output!r}.")
    if folders != {Path(_STAND_IN)}:
        raise InputError("The output is given twice, as an override and as an argument.")
    folder = Path(output).expanduser()
    return [
        replace(cell, run=replace(cell.run, output=folder), config=cell.config | {"output": str(folder)})
        for cell in cells
    ]


def _own_packages(cells: list[Cell]) -> list[str]:
    """The user's modules and packages that the run will import by name."""
    named = {cell.name: [cell.method.to_config(), as_targets(cell.criteria)] for cell in cells}
    with working_directory_importable():
        found = code_fingerprints(list(named.values()))
    return [name for name in found if name != "__main__" and not is_library(name)]
