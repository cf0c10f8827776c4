"""What the rows of earlier releases did not record, and how a run tells whether they still hold."""

from collections.abc import Collection, Iterable
from datetime import datetime
from pathlib import Path
from typing import Any

from mlcbench.config.specs import MethodSpec
from mlcbench.hashing import digest
from mlcbench.results.schema import ALL_CRITERIA, LIBRARY_PART, PAPER_CRITERIA, Row
from mlcbench.versions import targets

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
    return [name for name in ALL_CRITERIA if row[name] is None and name not in PAPER_CRITERIA]


def may_have_tied_margins(row: Row, method: MethodSpec) -> bool:
    """Whether a row is from before large margins kept their order, and someone else's class gave its scores.

    Its key is the same as today's, so that the rows of the many classes with no margins are reused.
    """
    if row["scores_key"] is not None:
        return False
    base = method.base.settings.get("estimator", {})
    pace = base.get("_target_"), base.get("n_estimators"), base.get("learning_rate")
    if pace == ("lightgbm.LGBMClassifier", 100, 0.1):  # its margins then stay within ±20, where none tied
        return False
    return any(not target.startswith("mlcbench.") for target in targets(method.to_config()))


def predates_seeding(parts: Collection[str], planned_parts: Collection[str]) -> bool:
    """Whether a row of a user's class is from before all its fits were seeded, and the part had a version."""
    return "version/own_class" in planned_parts and "version/own_class" not in parts


def needs_its_method(row: Row) -> bool:
    """Whether only a command that names a row's method can tell that the row holds, by the tests here."""
    return row["scores_key"] is None and '"code/' in row["parts"]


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
