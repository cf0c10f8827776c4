"""Files as bytes and lines, unpacked within the size limit, and the pieces of error messages."""

import bz2
import gzip
import math
import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from mlcbench.datasets.limits import check_limit
from mlcbench.errors import InputError

PACKED: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open}
_LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]+")


def unpacked_name(path: Path) -> Path:
    """`songs.csv` for `songs.csv.gz`."""
    return path.with_suffix("") if path.suffix.lower() in PACKED else path


def read_bytes(path: Path) -> bytearray:
    content = bytearray()
    try:
        check_limit("unpacked bytes", path.stat().st_size, path)
        with PACKED.get(path.suffix.lower(), open)(path, "rb") as file:
            while block := file.read(2**20):
                content += block
                check_limit("unpacked bytes", len(content), path)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path} cannot be read: {error}. Check the file, or get a fresh copy.") from error
    return content


def read_text(path: Path, encoding: str = "utf-8-sig") -> str:
    content = read_bytes(path)
    check_limit("lines", content.count(b"\n"), path)
    try:
        return content.decode(encoding)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        text = bytes(error.object[max(error.start - 20, 0) : error.end + 20])
        raise InputError(
            f"{path}, line {line}: {text!r} is not {error.encoding} text. Save the file as UTF-8, or name "
            "its encoding, such as dataset.encoding=cp1252 or dataset.encoding=utf-16."
        ) from error


def split_lines(text: str) -> Iterator[str]:
    """Lines with their ends, one at a time; unlike str.splitlines, only CR and LF end a line."""
    return (match.group() for match in _LINE.finditer(text))


def number(text: str) -> float:
    """`float`, without Python's extras: 1_000, inf and nan raise ValueError."""
    value = float(text)
    if "_" in text or not math.isfinite(value):
        raise ValueError(text)
    return value


def is_number(text: str) -> bool:
    try:
        number(text)
    except ValueError:
        return False
    return True


def quoted(text: str) -> str:
    """The user's text for a message: on one line, and short."""
    return repr(text if len(text) <= 70 else text[:67] + "...")


def listed(names: Sequence[str], most: int = 8) -> str:
    return ", ".join(map(quoted, names[:most])) + (f" and {len(names) - most} more" * (len(names) > most))
