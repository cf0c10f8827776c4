"""The cells of methods that the user has named in Python."""

import json
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from mlcbench.config.cells import Cell, suffix, tell_datasets_apart
from mlcbench.config.choices import Choices
from mlcbench.config.keys import spelt_method
from mlcbench.config.objects import EstimatorObject
from mlcbench.config.specs import METHOD_AXES
from mlcbench.config.sweep import expand
from mlcbench.errors import InputError
from mlcbench.hashing import digest


def named_cells(methods: Mapping[str, Any], overrides: Sequence[str], choices: Choices) -> list[Cell]:
    """Each method is an estimator, a string of overrides, or a tuple of an estimator and overrides."""
    if not isinstance(methods, Mapping) or not methods:
        raise InputError(
            'Give the methods by name, as in benchmark({"Ours": MyClassifier()}, "dataset=yeast").'
        )
    cells = []
    for name, method in methods.items():
        if not isinstance(name, str) or not name.strip():
            raise InputError(f"A method's name must be some text, not {name!r}.")
        try:
            cells += with_name(name, _cells_of(method, overrides, choices))
        except InputError as error:
            raise InputError(f"{name}: {error}") from error.__cause__
    return tell_datasets_apart([cells])[0]  # a method's own overrides may change its data or folds


def key_of(override: str) -> str:
    return override.partition("=")[0].lstrip("+~")


def _cells_of(method: Any, shared: Sequence[str], choices: Choices) -> list[Cell]:
    parts = method if isinstance(method, tuple | list) else [method]
    estimators = [part for part in parts if not isinstance(part, str)]
    try:
        own = [text for part in parts if isinstance(part, str) for text in shlex.split(part)]
    except ValueError as error:
        raise InputError(f"cannot split its overrides as a shell would: {error}.") from None
    own += [text for text in shared if key_of(text) not in map(key_of, own)]
    if not estimators:
        return [cell for job in expand(own, choices, multirun=True, is_unlisted=True) for cell in job]
    if len(estimators) > 1:
        raise InputError("give one estimator, followed by its overrides.")
    for key in map(key_of, own):
        if key == "base" or key.startswith("base.estimator"):
            raise InputError(f"{key} does not apply to an estimator object. Set it on the object itself.")
    if "transformation" not in map(key_of, own):
        own.append("transformation=native")
    estimator = EstimatorObject(estimators[0])
    jobs = expand([*own, "base=sklearn"], choices, multirun=True, is_unlisted=True)
    cells = [_with_object(cell, estimator) for job in jobs for cell in job]
    is_inline = [cell.run.is_inline for cell in cells]
    if not all(is_inline):
        estimator.pack()
    if any(is_inline):
        estimator.forget_memos()
    return cells


def _with_object(cell: Cell, estimator: EstimatorObject) -> Cell:
    base = replace(
        cell.method.base, settings=cell.method.base.settings | {"estimator": estimator.to_config()}
    )
    described = {"base.estimator._target_": estimator.class_name}
    for name, value in estimator.arguments.items():
        if type(value) in (bool, int, float, str):
            described[f"base.estimator.{name}"] = value
    method = replace(cell.method, base=base, estimator=estimator)
    return replace(cell, method=method, variant=described | cell.variant)


def with_name(name: str, cells: list[Cell]) -> list[Cell]:
    """Where a sweep makes several methods of one, each name ends with what tells it from the others."""
    settings = [{axis: cell.choices[axis] for axis in METHOD_AXES} | cell.variant for cell in cells]
    differing = [
        key
        for key in dict.fromkeys(key for own in settings for key in own)
        if len({json.dumps(own.get(key)) for own in settings}) > 1
    ]
    named = []
    for cell, own in zip(cells, settings, strict=True):
        swept = {key: own[key] for key in differing if key in own}
        label = name + suffix(swept) if swept else name
        # As a part, so that a new meaning of the name supersedes its rows on every dataset.
        files = cell.files | {f"method/{label}": digest(spelt_method(cell.method))}
        named.append(replace(cell, name=label, label=label, files=files))
    return named
