"""Synthetic labels as overlapping spheres or cubes, after Mldatagen (Tomás et al., 2014)."""

from typing import Any

import numpy as np

from mlcbench.datasets.dataset import Dataset
from mlcbench.datasets.limits import check_label_limits, check_limit
from mlcbench.errors import InputError, check_choice, check_number

_SETTINGS = ("shape", "n_rows", "n_features", "n_labels", "min_radius", "max_radius", "flip_probability")


def generate(name: str, settings: Any, seed: int) -> Dataset:
    """Draw one shape per label inside the unit ball or the cube [-1, 1]^d, and points inside the shapes.

    A point has the label of every shape that holds it; then each label is flipped with
    `flip_probability`. A cube's radius is half its edge.
    """
    _check(settings)
    n_rows, d, n_labels = settings["n_rows"], settings["n_features"], settings["n_labels"]
    draw, norm = (_in_ball, 2.0) if settings["shape"] == "sphere" else (_in_cube, np.inf)
    random = np.random.RandomState(seed)  # NumPy freezes this stream across versions
    radii = random.uniform(settings["min_radius"], settings["max_radius"], n_labels)
    centres = draw(1 - radii, d, random)
    # Rounding the running total keeps the shares proportional and their sum exact.
    shares = np.diff(np.rint(n_rows * np.cumsum(radii) / radii.sum()), prepend=0).astype(int)
    home = random.permutation(np.repeat(np.arange(n_labels), shares))
    X = centres[home] + draw(radii[home], d, random)
    Y = np.column_stack([np.linalg.norm(X - centre, norm, axis=1) for centre in centres]) <= radii
    Y[np.arange(n_rows), home] = True  # many points lie within rounding error of their sphere's surface
    Y ^= random.random_sample(Y.shape) < settings["flip_probability"]
    feature_names, label_names = [f"x{j + 1}" for j in range(d)], [f"y{j + 1}" for j in range(n_labels)]
    return Dataset(name, X, Y.astype(np.int8), feature_names, label_names)


def _in_cube(radii: np.ndarray, d: int, random: np.random.RandomState) -> np.ndarray:
    return radii[:, None] * random.uniform(-1, 1, (len(radii), d))


def _in_ball(radii: np.ndarray, d: int, random: np.random.RandomState) -> np.ndarray:
    """One coordinate at a time, in random order, each uniform within the radius that is left."""
    steps = random.uniform(-1, 1, (len(radii), d))
    left = np.sqrt(np.cumprod(np.c_[np.ones(len(radii)), 1 - steps[:, :-1] ** 2], axis=1))
    order = random.random_sample(steps.shape).argsort(axis=1)
    return np.take_along_axis(radii[:, None] * left * steps, order, axis=1)


def _check(settings: Any) -> None:
    prefix = "dataset.generator"
    if not isinstance(settings, dict) or set(settings) != set(_SETTINGS):
        raise InputError(f"{prefix} must have exactly these keys: {', '.join(_SETTINGS)}")
    check_choice(f"{prefix}.shape", settings["shape"], ["sphere", "cube"])
    for key, least in (("n_rows", 2), ("n_features", 1), ("n_labels", 2)):
        check_number(f"{prefix}.{key}", settings[key], least, whole=True)
    check_number(f"{prefix}.min_radius", settings["min_radius"], 0, 1, open_low=True)
    check_number(f"{prefix}.max_radius", settings["max_radius"], settings["min_radius"], 1)
    check_number(f"{prefix}.flip_probability", settings["flip_probability"], 0, 1)
    check_limit("rows", settings["n_rows"], prefix)
    check_limit("columns", settings["n_features"], prefix)
    check_limit("stored values", settings["n_rows"] * settings["n_features"], prefix)
    check_label_limits(settings["n_rows"], settings["n_labels"], prefix)
