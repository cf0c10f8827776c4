"""Matrices with no column names: NumPy's .npy and .npz, SciPy's sparse .npz and MATLAB's .mat."""

import io
import math
import re
import zipfile
import zlib
from itertools import product
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from scipy import sparse

from mlcbench.datasets.limits import check_limit
from mlcbench.datasets.options import Options
from mlcbench.datasets.sheet import Column, Sheet
from mlcbench.datasets.text import check_archive, listed, quoted, seekable
from mlcbench.errors import InputError

_FEATURES = r"x|data|fea|feat|features?|inputs?"
_LABELS = r"y|targets?|labels?|gnd"
_PARTS = ("", "train|training|tra|trn|tr", "test|testing|tst|te|ts|t")
_DAMAGE = (OSError, ValueError, EOFError, LookupError, TypeError, zipfile.BadZipFile, zlib.error)


def read_matrices(path: Path, kind: str, options: Options) -> Sheet:
    """Read features, with their labels and their test part if the file has them."""
    arrays = load_arrays(path, kind)
    names = _chosen(arrays, path, options)
    matrices = [_matrix(arrays[name], name, path) for name in names]
    if len(matrices) == 1:
        return matrix_sheet(path, {"column": matrices[0]})
    Xs, Ys = _oriented(matrices[::2], matrices[1::2], names, path, options)
    table = matrix_sheet(path, {"column": _joined(Xs, 0), "label": _joined(Ys, 0)})
    table.declared_labels = -Ys[0].shape[1]
    table.train_rows = Xs[0].shape[0] if len(Xs) > 1 else None
    unread = [name for name, array in arrays.items() if name not in names and _is_table(array)]
    if unread and not options.arrays:
        table.notes.append(
            f"{listed(names)} were read, and not {listed(unread)}. dataset.arrays chooses the matrices."
        )
    return table


def read_label_array(path: Path, kind: str, options: Options, n_rows: int) -> Sheet:
    """Read a file of labels alone, for `n_rows` rows."""
    arrays = load_arrays(path, kind)
    names = list(arrays) if len(arrays) == 1 else _named(arrays, _LABELS, "")
    if len(names) != 1:
        raise InputError(f"{path} has {_contents(arrays)}. Keep the labels alone in it, or call them Y.")
    Y = _matrix(arrays[names[0]], names[0], path)
    if Y.shape == (n_rows, n_rows) and options.labels_in is None:
        raise _ambiguous(path, names[0], Y)
    in_rows = options.labels_in == "rows" if options.labels_in else Y.shape[1] == n_rows
    return matrix_sheet(path, {"label": Y.T if in_rows else Y})


def load_arrays(path: Path, kind: str) -> dict[str, Any]:
    """The file's arrays by name. Nothing is unpickled, and sizes are checked first."""
    with seekable(path) as file:
        try:
            if kind == "mat":
                return _load_mat(file, path)
            if not zipfile.is_zipfile(file):
                _check_header(file, path)
                return {path.name: np.load(file, allow_pickle=False)}
            check_archive(file, path)
            with np.load(file, allow_pickle=False) as archive:
                if {"format", "shape", "data"} <= set(archive):
                    _check_shape(tuple(archive["shape"].tolist()), path, is_sparse=True)
                    file.seek(0)
                    return {path.name: _checked_sparse(sparse.load_npz(file))}
                for member in archive.zip.namelist():
                    with archive.zip.open(member) as inner:
                        _check_header(inner, path)
                return dict(archive)
        except InputError:
            raise
        except (*_DAMAGE, TokenError) as error:
            raise InputError(
                f"{path} cannot be read as a .{kind} file: {error}. Save plain arrays of numbers."
            ) from error


def _load_mat(file: io.BufferedIOBase, path: Path) -> dict[str, Any]:
    from scipy.io import loadmat, matlab, whosmat

    try:
        parts = [file]
        if matlab.matfile_version(file)[0] == 1:
            # Strings and other objects are passed over, and so is their data, which has no name.
            parts = [part for name, part in matlab.varmats_from_mat(file) if name and not _is_object(part)]
        for part in parts:
            for _, shape, kind in whosmat(part):
                _check_shape(shape, path, is_sparse=kind in ("sparse", "logical"))
        variables = {name: value for part in parts for name, value in loadmat(part, spmatrix=False).items()}
    except NotImplementedError:
        raise InputError(f"{path} is a MATLAB 7.3 file. Save it again with save(..., '-v7').") from None
    except (matlab.MatReadError, UnboundLocalError) as error:  # SciPy's errors for a damaged header
        raise ValueError(error) from error
    arrays = {name: value for name, value in variables.items() if not name.startswith("__")}
    return {name: _checked_sparse(a) if sparse.issparse(a) else a for name, a in arrays.items()}


def _is_object(variable: io.BytesIO) -> bool:
    """An object is the only kind of MATLAB variable with no size in its header, which `whosmat` fails on."""
    from scipy.io import whosmat

    try:
        whosmat(variable)
    except TypeError:
        return True
    return False


def _checked_sparse(matrix: Any) -> Any:
    if hasattr(matrix, "check_format"):  # SciPy trusts the indices, and would crash on damaged ones
        matrix.check_format()
    return matrix


def _check_header(file: Any, path: Path) -> None:
    file.seek(0)
    npy = np.lib.format
    read = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
    _check_shape(read(file)[0], path)
    file.seek(0)


def _check_shape(shape: tuple[int, ...], path: Path, is_sparse: bool = False) -> None:
    check_limit("rows", max(shape, default=0), path)
    if not is_sparse:
        check_limit("stored values", math.prod(shape), path)


def _named(arrays: dict[str, Any], role: str, part: str) -> list[str]:
    """The arrays with a usual name for features or labels, such as train_data, X_train or Xtr."""
    pattern = re.compile(rf"({part})_?({role})|({role})_?({part})", re.IGNORECASE)
    return [name for name in arrays if pattern.fullmatch(name)]


def _chosen(arrays: dict[str, Any], path: Path, options: Options) -> list[str]:
    """The names of the features; or of those and the labels; or of both for each of the two parts."""
    if options.arrays:
        if absent := [name for name in options.arrays if name not in arrays]:
            raise InputError(f"{path} has {_contents(arrays)}, but dataset.arrays names {listed(absent)}.")
        return list(options.arrays)
    if len(arrays) == 1:
        return list(arrays)
    unsplit, train, test = ([_named(arrays, role, part) for role in (_FEATURES, _LABELS)] for part in _PARTS)
    for found in (train + test, unsplit + test, unsplit, train, test):
        if all(len(names) == 1 for names in found):
            return [name for (name,) in found]
    raise InputError(
        f"{path} has {_contents(arrays)}. Name the features and the labels, as in 'dataset.arrays=[X,Y]', "
        "or those of both parts, as in 'dataset.arrays=[X1,Y1,X2,Y2]'."
    )


def _is_table(array: Any) -> bool:
    """Whether it could hold features or labels, unlike a list of names or of rows."""
    return array.dtype.kind in "biuf" and array.ndim == 2 and min(array.shape) > 1


def _contents(arrays: dict[str, Any]) -> str:
    return ", ".join(f"{quoted(name)} {_size(array)}" for name, array in arrays.items()) or "no array"


def _size(array: Any) -> str:
    return f"({' x '.join(map(str, array.shape))})"


def _matrix(array: Any, name: str, path: Path) -> Any:
    if array.dtype.kind not in "biuf" or array.ndim not in (1, 2) or 0 in array.shape:
        raise InputError(
            f"{path}: {quoted(name)} {_size(array)}, of type {array.dtype}, is not a matrix of numbers. "
            "Save one row of numbers for each sample."
        )
    return array.reshape(-1, 1) if array.ndim == 1 else array


def _oriented(
    Xs: list[Any], Ys: list[Any], names: list[str], path: Path, options: Options
) -> tuple[list[Any], list[Any]]:
    """The matrices with a row for each sample. MATLAB's sets often have a column for each."""
    label_axes = {"columns": [0], "rows": [1], None: [0, 1]}[options.labels_in]
    fits = [
        (x, y)  # the axes that count the samples
        for x, y in product((0, 1), label_axes)
        if [X.shape[x] for X in Xs] == [Y.shape[y] for Y in Ys]
        and len({(X.shape[1 - x], Y.shape[1 - y]) for X, Y in zip(Xs, Ys, strict=True)}) == 1
    ]
    if not fits:
        shapes = _contents(dict(zip(names[::2] + names[1::2], Xs + Ys, strict=True)))
        raise InputError(
            f"{path}: the sizes of {shapes} do not agree. Check dataset.arrays and dataset.labels_in."
        )
    if len({y for _, y in fits}) > 1:
        raise _ambiguous(path, names[1], Ys[0])
    x, y = fits[0]
    return [X.T if x else X for X in Xs], [Y.T if y else Y for Y in Ys]


def _ambiguous(path: Path, name: str, Y: Any) -> InputError:
    return InputError(
        f"{path}: the orientation of {quoted(name)} {_size(Y)} is ambiguous, as both fit the features. Set "
        "dataset.labels_in=columns if each column is a label, or dataset.labels_in=rows."
    )


def _joined(matrices: list[Any], axis: int) -> Any:
    if not any(map(sparse.issparse, matrices)):
        return np.concatenate(matrices, axis, dtype=float)
    blocks = [sparse.csc_array(m if sparse.issparse(m) else m.astype(float), dtype=float) for m in matrices]
    joined = (sparse.hstack if axis else sparse.vstack)(blocks, format="csc")
    joined.sum_duplicates()
    return joined


def matrix_sheet(path: Path, matrices: dict[str, Any]) -> Sheet:
    """The matrices side by side, each with the stem of its columns' names."""
    first, *others = matrices.values()
    check_limit("columns", sum(matrix.shape[1] for matrix in matrices.values()), path)
    if not sparse.issparse(first):  # sparse labels must not make the features sparse
        check_limit("stored values", sum(math.prod(matrix.shape) for matrix in matrices.values()), path)
        others = [matrix.toarray() if sparse.issparse(matrix) else matrix for matrix in others]
    columns = [Column(f"{stem}_{j + 1}") for stem, matrix in matrices.items() for j in range(matrix.shape[1])]
    return Sheet.of_rows(path, columns, _joined([first, *others], 1))
