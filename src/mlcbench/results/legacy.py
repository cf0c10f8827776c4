"""What the rows of earlier releases did not record, and how a run tells whether they still hold."""

from collections.abc import Collection, Iterable
from datetime import datetime
from pathlib import Path
from typing import Any

from mlcbench.hashing import digest
from mlcbench.results.schema import CRITERIA, LIBRARY_PART, PAPER_CRITERIA, Row
from mlcbench.versions import may_use_margins

_OVERFLOWED = 1e300


def marked_data_hash(data_hash: str, X: Any, has_terms: bool) -> str:
    """Change the hash of data on which an earlier release stored wrong results, so that none is reused."""
    if (abs(X) > _OVERFLOWED).sum():  # such values overflowed
        data_hash = digest(data_hash, "huge")
    if has_terms:  # their tf-idf weights were scaled
        data_hash = digest(data_hash, "terms")
    return data_hash


def newer_criteria(row: Row) -> list[str]:
    """The built-in criteria that came after the format in which a row was computed."""
    if row["brier_loss"] is not None:  # it came with format 3, and is defined on every fold
        return []
    return [name for name in CRITERIA if row[name] is None and name not in PAPER_CRITERIA]


def predates_margins(method: str, parts: Collection[str], run: Row) -> bool:
    """Whether a row is from before large margins kept their order, and its method may have had some.

    Such a row has no `version/margins` to compare, so the config in its run's provenance must tell.
    """
    return "version/margins" not in parts and may_use_margins(run.get("methods", {}).get(method))


def unrecorded_libraries(parts: Collection[str], planned_parts: Collection[str], run: Row) -> dict[str, str]:
    """The `library/` parts that a row of format 1 lacks, with the versions in its run's provenance."""
    names = {name for name in planned_parts if name.startswith(LIBRARY_PART)}
    if "version/linear_svm" in parts and "base/linear_svm" in parts:
        names.add(f"{LIBRARY_PART}scikit-learn")
    installed = {LIBRARY_PART + name: version for name, version in run.get("packages", {}).items()}
    return {name: installed[name] for name in names.difference(parts) if name in installed}


def written_after(files: Iterable[Path], run: Row) -> bool:
    """Whether a file is newer than a run of format 1, which kept no hash of the modules that it loaded."""
    if run.get("format_version") != 1 or "started" not in run:
        return False
    started = datetime.fromisoformat(run["started"]).timestamp() + 1  # it was rounded down to a second
    return any(path.stat().st_mtime > started for path in files)
