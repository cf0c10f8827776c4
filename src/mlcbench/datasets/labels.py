"""Find a table's label columns and read them as 0 and 1."""

import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from mlcbench.datasets.binary import read_binary
from mlcbench.datasets.limits import check_label_limits
from mlcbench.datasets.names import locate, matching, select
from mlcbench.datasets.options import Options
from mlcbench.datasets.sheet import Sheet
from mlcbench.datasets.tags import read_tags
from mlcbench.datasets.text import PACKED, listed, read_bytes, unpacked_name
from mlcbench.errors import InputError

_PART = re.compile(
    r"(.+)[-_. ](train(ing)?|tra|test(ing)?|tst|val(id(ation)?)?|sparse|dense|full|orig)\d*", re.IGNORECASE
)


def is_xml(path: Path) -> bool:
    return unpacked_name(path).suffix.lower() == ".xml"


def xml_beside(path: Path) -> Path | None:
    """Mulan's label file: `birds.xml` for `birds.arff`, `birds_test.arff` or `birds-train-sparse.arff`."""
    stems = [unpacked_name(path).stem]
    while shorter := _PART.fullmatch(stems[-1]):
        stems.append(shorter.group(1))
    candidates = (path.with_name(f"{stem}.xml{packing}") for stem in stems for packing in ("", *PACKED))
    return next((candidate for candidate in candidates if candidate.is_file()), None)


def _xml_names(path: Path) -> list[str]:
    try:
        root = ElementTree.fromstring(bytes(read_bytes(path)))
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise InputError(f"{path} cannot be read as a Mulan label file: {error}. Correct it.") from error
    return [label.get("name", "") for label in root.iterfind(".//{*}label")]


def label_columns(table: Sheet, options: Options, xml: Path | None, dropped: list[int]) -> list[int]:
    """Positions of the label columns, in file order. A count counts the columns that are not dropped."""
    if xml is not None:
        wanted = _xml_names(xml)
        position = locate(table.names, wanted)
        if absent := sorted(set(wanted).difference(position)):
            raise InputError(
                f"{xml} names labels that {table.path} lacks: {listed(absent)}. "
                "Correct it, or set dataset.labels."
            )
        chosen = list(position.values())
    elif isinstance(options.labels, tuple):
        if options.label_file and not matching(table.names, options.labels):
            raise InputError(
                f"there is no file {options.label_file}, here or beside {table.path}. Check dataset.labels."
            )
        chosen = select(table.names, options.labels, "dataset.labels", table.path)
    elif options.labels is not None:
        chosen = _counted(sorted(set(range(len(table.columns))).difference(dropped)), options.labels, table)
    elif table.declared_labels is not None:
        chosen = _counted(list(range(len(table.columns))), table.declared_labels, table)
    elif not (chosen := [j for j, c in enumerate(table.columns) if c.kind == "text" and c.parts]):
        raise InputError(
            f"{table.path} does not say which columns are labels. Set dataset.labels to their names, a glob, "
            "a count (negative: from the end), a file of labels or a Mulan XML file. The last columns are "
            f"{listed(table.names[-8:])}."
        )
    return sorted(set(chosen).difference(dropped))


def _counted(columns: list[int], count: int, table: Sheet) -> list[int]:
    if not 0 < abs(count) < len(columns):
        raise InputError(
            f"{table.path}: a label count of {count} does not fit its {len(columns)} columns. "
            "Set dataset.labels to the number of labels, negative if they come last."
        )
    return columns[:count] if count > 0 else columns[count:]


def read_labels(table: Sheet, chosen: list[int], options: Options) -> tuple[np.ndarray, list[str]]:
    """The (n_rows, n_labels) int8 matrix, with MISSING where that is allowed, and the labels' names."""
    if not chosen:
        raise InputError(f"{table.path}: no label column is left. Check dataset.labels and dataset.drop.")
    if bags := [j for j in chosen if table.columns[j].kind == "bag"]:
        raise InputError(f"{table.where(0, bags[0])}: a bag cannot be a label. Correct dataset.labels.")
    if len(chosen) == 1:
        return read_tags(table, chosen[0], options)
    check_label_limits(len(table.lines), len(chosen), table.path)
    Y = np.empty((len(table.lines), len(chosen)), np.int8)
    for position, j in enumerate(chosen):
        Y[:, position] = read_binary(table, j, *table.as_levels(j), options)
    names = [table.columns[j].name for j in chosen]
    if isinstance(options.labels, tuple) and len(options.labels) == 1:  # the fields of one object
        names = [name.removeprefix(f"{options.labels[0]}.") for name in names]
    return Y, names
