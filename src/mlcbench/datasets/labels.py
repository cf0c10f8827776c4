"""Find a table's label columns and read them as 0 and 1."""

import unicodedata
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from mlcbench.datasets.limits import check_label_limits
from mlcbench.datasets.options import Options
from mlcbench.datasets.sheet import Sheet, select
from mlcbench.datasets.text import PACKED, listed, number, quoted, read_bytes, unpacked_name
from mlcbench.errors import InputError

LIST_SEPARATOR = "\x1f"  # ends each tag of a column that was a list in its file
_WORDS = {"true": 1, "yes": 1, "t": 1, "y": 1, "false": 0, "no": 0, "f": 0, "n": 0}
_NUMBERS = {1.0: 1, 0.0: 0, -1.0: 0}


def truth(text: str) -> int | None:
    """1 or 0 for a way of writing yes or no, else None."""
    try:
        return _NUMBERS.get(number(text))
    except ValueError:
        return _WORDS.get(text.strip().lower())


def is_xml(path: Path) -> bool:
    return unpacked_name(path).suffix.lower() == ".xml"


def xml_beside(path: Path) -> Path | None:
    """Mulan's label file: `birds.xml` for `birds.arff`, `birds-train.arff` or `birds.orig.arff.gz`."""
    stem = unpacked_name(path).stem
    stems = [stem] + [stem.removesuffix(end) for end in ("-train", "_train", ".train", "-test", ".orig")]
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
        wanted = set(_xml_names(xml))
        if absent := sorted(wanted.difference(table.names)):
            raise InputError(
                f"{xml} names labels that {table.path} lacks: {listed(absent)}. "
                "Correct it, or set dataset.labels."
            )
        chosen = [j for j, name in enumerate(table.names) if name in wanted]
    elif isinstance(options.labels, tuple):
        chosen = select(table.names, options.labels, "dataset.labels", table.path)
    elif options.labels is not None:
        chosen = _counted(sorted(set(range(len(table.columns))).difference(dropped)), options.labels, table)
    elif table.declared_labels is not None:
        chosen = _counted(list(range(len(table.columns))), table.declared_labels, table)
    else:
        raise InputError(
            f"{table.path} does not say which columns are labels. Set dataset.labels to their names, a glob, "
            f"a count (negative: from the end) or a Mulan XML file. The last are {listed(table.names[-8:])}."
        )
    chosen = sorted(set(chosen).difference(dropped))
    if not chosen:
        raise InputError(f"{table.path}: no label column is left. Check dataset.labels and dataset.drop.")
    return chosen


def _counted(columns: list[int], count: int, table: Sheet) -> list[int]:
    if not 0 < abs(count) < len(columns):
        raise InputError(
            f"{table.path}: a label count of {count} does not fit its {len(columns)} columns. "
            "Set dataset.labels to the number of labels, negative if they come last."
        )
    return columns[:count] if count > 0 else columns[count:]


def read_labels(table: Sheet, chosen: list[int], options: Options) -> tuple[np.ndarray, list[str]]:
    """The (n_rows, n_labels) int8 matrix, and the labels' names."""
    if bags := [j for j in chosen if table.columns[j].kind == "bag"]:
        raise InputError(f"{table.where(0, bags[0])}: a bag cannot be a label. Correct dataset.labels.")
    if len(chosen) == 1:
        return _tags(table, chosen[0], options)
    check_label_limits(len(table.lines), len(chosen), table.path)
    Y = np.empty((len(table.lines), len(chosen)), np.int8)
    for position, j in enumerate(chosen):
        Y[:, position] = _binary(table, j, options)
    return Y, [table.columns[j].name for j in chosen]


def _refuse_missing(table: Sheet, j: int, marked: list[bool], codes: np.ndarray) -> None:
    absent = np.array([*marked, True])[codes]
    if absent.any():
        raise InputError(
            f"{table.where(int(absent.argmax()), j)}: the label is missing. Fill it in or remove the row; "
            "if the column is not a label, correct dataset.labels."
        )


def _above_zero(text: str) -> int | None:
    try:
        return int(number(text) > 0)
    except ValueError:
        return truth(text)


def _binary(table: Sheet, j: int, options: Options) -> np.ndarray:
    levels, codes = table.as_levels(j)
    _refuse_missing(table, j, [level.lower() in options.missing for level in levels], codes)
    meanings = list(map(_above_zero if options.binarize else truth, levels))
    values = np.array([-1 if meaning is None else meaning for meaning in meanings])[codes]
    if (values < 0).any():
        row = int(values.argmin())
        raise InputError(
            f"{table.where(row, j)}: {quoted(levels[codes[row]])} is not a binary label (0/1, -1/1, "
            "true/false or yes/no). Correct the value or dataset.labels, or set dataset.binarize=true "
            "to count every number above 0 as 1."
        )
    if not options.binarize:
        zeros = {level[0] == "-": code for code in np.unique(codes[values == 0]) if (level := levels[code])}
        if len(zeros) > 1:  # beside 0 and 1, -1 usually means "unknown"
            raise InputError(
                f"{table.where(int(np.argmax(codes == zeros[True])), j)}: the label has both -1 and 0. "
                "Use one of them, or set dataset.binarize=true if both mean 'not relevant'."
            )
    return values


def _tags(table: Sheet, j: int, options: Options) -> tuple[np.ndarray, list[str]]:
    """One label per tag, in alphabetical order. An empty cell is a row with no label."""
    levels, codes = table.as_levels(j)
    _refuse_missing(table, j, [level != "" and level.lower() in options.missing for level in levels], codes)
    separator = options.tag_separator
    if any(LIST_SEPARATOR in level for level in levels):
        separator = LIST_SEPARATOR
    elif separator is None:
        found = [mark for mark in ";,|" if any(mark in level for level in levels)]
        if len(found) != 1 or any(level.startswith("[") for level in levels):
            row = int(np.argmax([len(levels[code]) for code in codes]))
            raise InputError(
                f"{table.where(row, j)}: a single label column must hold tags such as rock;pop, but the "
                f"separator is not clear from {quoted(levels[codes[row]])}. Set dataset.tag_separator, "
                "or give all the label columns in dataset.labels."
            )
        separator = found[0]
    tag_sets = [{tag.strip() for tag in level.split(separator)} - {""} for level in levels]
    names = sorted(set().union(*tag_sets))
    check_label_limits(len(codes), len(names), table.path)
    if twins := spelling_twins(names):
        row = next(row for row, code in enumerate(codes) if twins[1] in tag_sets[code])
        raise InputError(f"{table.where(row, j)}: {listed(twins)} look like one tag. Use one spelling.")
    position = {name: column for column, name in enumerate(names)}
    indicators = np.zeros((len(levels), len(names)), np.int8)
    for code, tags in enumerate(tag_sets):
        indicators[code, [position[tag] for tag in tags]] = 1
    return indicators[codes], names


def spelling(name: str) -> str:
    """The same for all ways of writing one name."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).rstrip(".\0")


def spelling_twins(names: list[str]) -> list[str]:
    """Two names that differ only in case, spacing, Unicode form or a final full stop, or none."""
    seen: dict[str, str] = {}
    for name in names:
        key = spelling(name)
        if seen.setdefault(key, name) != name:
            return [seen[key], name]
    return []
