"""The user's own criteria: functions `f(truth, predicted, scores)`, named by their dotted paths."""

import inspect
import json
import math
import traceback
import uuid
from collections.abc import Callable, Collection, Iterable
from numbers import Real
from pkgutil import resolve_name
from typing import Any

import numpy as np

from mlcbench.config.object_survey import Survey
from mlcbench.errors import InputError
from mlcbench.hashing import digest
from mlcbench.results.schema import CRITERION_PART, MEASURED_PART, SCHEMA, Row
from mlcbench.runner.fingerprints import code_fingerprints
from mlcbench.runner.usage import used_by_criterion
from mlcbench.user_code import package_of

_OF_THE_REPORT = ("source", "settings")  # columns that it adds to `metrics/`


def gather(declared: Iterable[dict[str, str]]) -> dict[str, str]:
    """The criteria of all the cells of a study, each checked."""
    paths: dict[str, str] = {}
    for name, path in (item for criteria in declared for item in criteria.items()):
        path = path.replace(":", ".")  # as an entry point is written; its code is found by the dotted form
        if paths.setdefault(name, path) != path:
            raise InputError(f"criteria.{name} is both {paths[name]} and {path}. Give each its own name.")
    for name, path in paths.items():
        if name in SCHEMA.names or not str(name).isidentifier():
            raise InputError(
                f"criteria.{name}: choose a name of letters, digits and _ that metrics/ does not have yet."
            )
        if name in _OF_THE_REPORT:
            raise InputError(f"criteria.{name}: the report has a column of that name. Choose another.")
        _check_arguments(name, path)
    return paths


def _function(name: str, path: str) -> Callable[..., Any]:
    try:
        function = resolve_name(path)
    except Exception as error:  # importing runs the user's code
        raise InputError(
            f"criteria.{name}: cannot load {path}: {type(error).__name__}: {error}. Name a function as "
            "my_module.my_loss, and run from the folder that holds it."
        ) from None
    if not callable(function):
        raise InputError(f"criteria.{name}: {path} is not a function.")
    return function


def _check_arguments(name: str, path: str) -> None:
    function = _function(name, path)
    try:
        inspect.signature(function, follow_wrapped=False).bind("truth", "predicted", "scores")
    except ValueError:  # compiled code may have no signature
        pass
    except TypeError as error:
        raise InputError(
            f"criteria.{name}: {path} must take the three arguments (truth, predicted, scores): {error}."
        ) from None


def as_targets(paths: dict[str, str]) -> list[dict[str, str]]:
    """In the form in which a config names code."""
    return [{"_target_": path} for path in paths.values()]


def marks(paths: dict[str, str]) -> dict[str, str]:
    """A hash of each criterion's code. A row keeps it in `parts`, but not in its key."""
    return {name: _mark(name, path) for name, path in paths.items()}


def _mark(name: str, path: str) -> str:
    if package_of(path) != "__main__":
        return digest(path, code_fingerprints({"_target_": path}))
    # A notebook's function has no file, so it is taken from memory, as an estimator object is.
    survey = Survey(_function(name, path))
    for reset in survey.resets:
        reset()
    imported = code_fingerprints([{"_target_": package} for package in sorted(survey.packages)])
    return digest(path, uuid.uuid4().hex if survey.blind_spot else survey.fingerprint, imported)


def used_by(paths: dict[str, str]) -> dict[str, dict[str, str]]:
    """By criterion, the hashes of the modules and files that it has used in this process."""
    return {name: used_by_criterion(path) for name, path in paths.items()}


def marked(row: Row, values: Row, hashes: dict[str, str], used: dict[str, dict[str, str]]) -> Row:
    """The row with these values, and the `marks` and the `used_by` of the user's criteria among them."""
    parts = json.loads(row["parts"])
    for name in (name for name in hashes if name in values):
        parts[CRITERION_PART + name] = hashes[name]
        parts |= {f"{MEASURED_PART}{name}/{label}": value for label, value in used[name].items()}
    return row | values | {"parts": json.dumps(parts)}


def cleared(row: Row, names: Collection[str]) -> Row:
    """The row with no trace of these criteria."""

    def is_theirs(part: str) -> bool:
        return part.startswith((CRITERION_PART, MEASURED_PART)) and part.split("/")[1] in names

    kept = {part: value for part, value in json.loads(row["parts"]).items() if not is_theirs(part)}
    return row | dict.fromkeys(names) | {"parts": json.dumps(kept)}


def measure(
    paths: dict[str, str], truth: np.ndarray, predicted: np.ndarray, scores: np.ndarray
) -> tuple[dict[str, float], str]:
    """The values, and what went wrong with the others. A criterion's fault must not cost the fold."""
    values, faults = {}, []
    for name, path in paths.items():
        try:  # on copies, which the function may change, and in types that no sum overflows
            value = _function(name, path)(truth.astype(int), predicted.astype(int), scores.astype(float))
        except (Exception, SystemExit):
            faults.append(f"criteria.{name} failed; the other criteria are stored.\n{traceback.format_exc()}")
            continue
        if isinstance(value, Real) and not math.isinf(value):
            values[name] = float(value)
        else:
            faults.append(f"criteria.{name} must return one finite number or NaN, not {value!r:.60}.")
    return values, "\n".join(faults)
