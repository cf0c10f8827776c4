"""Which stored results came from code or files that have changed since. Nothing is imported to find out."""

import json
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable
from functools import cache, partial
from pathlib import Path

from mlcbench.files import read_json
from mlcbench.on_disk import ABSENT, describe, hash_of, locate, locate_in, source_hash, sources
from mlcbench.paths import is_installed
from mlcbench.results.schema import CODE_PART, MEASURED_PART, USED_PART, Row
from mlcbench.user_code import LIBRARIES

_MAX_NAMED = 4
_Hashes = tuple[tuple[str, str], ...]  # labels, each with its stored hash


def edited_since(root: Path, named: Collection[str] = ()) -> Callable[[Row], list[str]]:
    """Gives the labels of the code and the files behind a row's fits that have changed.

    `named` are the methods that a command is running. Their keys cover their code, and the rest must be
    as that command finds it in the working directory.
    """
    folders_of, changed = cache(partial(_folders, root)), cache(_changed)

    @cache
    def edited(parts: str, run_id: str | None, is_named: bool) -> list[str]:
        code, used = code_parts(parts), used_parts(parts)
        if is_named:
            return changed((), tuple(used.items()), (os.getcwd(),))
        return changed(tuple(code.items()), tuple(used.items()), folders_of(run_id)) if code or used else []

    return lambda row: edited(row["parts"], row.get("run_id"), row["method"] in named)


def _folders(root: Path, run_id: str | None) -> tuple[str, ...]:
    """Where a run was made, if that is known, and the working directory."""
    then = read_json(root / "provenance" / f"{run_id}.json").get("working_directory")
    return (os.getcwd(),) if then is None else (os.path.normpath(root.resolve() / then), os.getcwd())


def _changed(code: _Hashes, used: _Hashes, folders: tuple[str, ...]) -> list[str]:
    """The labels that are found from some of these folders, and from none as they were."""
    now: dict[str, set[str]] = {}
    for name, _ in code:
        found = {find(name, folder) for find in (locate, locate_in) for folder in folders}
        # Python takes any folder of that name for a package, even one of results.
        places = [place for place in found if place and (is_installed(place) or sources(place))]
        # Without the code, this is another machine, project or script, whose files and packages say nothing.
        if not places or name == "__main__":
            return []
        if name not in LIBRARIES and not any(map(is_installed, places)):  # or the key has its version
            now[name] = set(map(source_hash, places))
    now |= {label: {hash_of(label, folder) or ABSENT for folder in folders} for label, _ in used}
    return [
        label
        for label, value in (*code, *used)
        if label in now and value not in now[label] and now[label] != {ABSENT}
    ]


def edit_notes(root: Path, rows: Iterable[Row]) -> list[str]:
    """A sentence on the rows of an output folder that an edit has made stale, if there are any."""
    edited, folders_of, changed = edited_since(root), cache(partial(_folders, root)), cache(_changed)

    @cache
    def in_criteria(parts: str, run_id: str | None) -> list[str]:
        labels = []
        for used in measured_parts(parts).values():
            code = tuple(item for item in used.items() if item[0].isidentifier())
            rest = tuple(item for item in used.items() if item not in code)
            labels += changed(code, rest, folders_of(run_id))
        return labels

    counts: Counter[str] = Counter()
    causes: dict[str, None] = {}
    for row in rows:
        if isinstance(row.get("parts"), str) and (
            labels := edited(row) + in_criteria(row["parts"], row.get("run_id"))
        ):
            counts[row["method"]] += 1
            causes |= dict.fromkeys(map(describe, labels))
    if not counts:
        return []
    return [
        f"Outdated: {counts.total():,} of the results in {root} ({_some(counts)}) were computed with another "
        f"version of {_some(causes)}. Run their command again to bring them up to date."
    ]


def code_parts(parts: str) -> dict[str, str]:
    """By module, the hashes or versions of the code in a row's key."""
    return _starting(parts, CODE_PART)


def used_parts(parts: str) -> dict[str, str]:
    """By label, the hashes of what a row's fits used beyond its key."""
    return _starting(parts, USED_PART)


def measured_parts(parts: str) -> dict[str, dict[str, str]]:
    """By criterion of the user's and then by label, the hashes of the modules and files that it used."""
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for part, value in _starting(parts, MEASURED_PART).items():
        name, _, label = part.partition("/")
        found[name][label] = value
    return found


def _starting(parts: str, prefix: str) -> dict[str, str]:
    named = json.loads(parts).items()
    return {name.removeprefix(prefix): value for name, value in named if name.startswith(prefix)}


def _some(names: Iterable[str]) -> str:
    names = list(names)
    more = f" and {len(names) - _MAX_NAMED:,} more" if len(names) > _MAX_NAMED else ""
    return ", ".join(names[:_MAX_NAMED]) + more
