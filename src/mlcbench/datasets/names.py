"""Match the names that a user gives with those in a file, however either is spelled."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from mlcbench.datasets.text import listed, quoted
from mlcbench.errors import InputError


def spelling(name: str) -> str:
    """The same for all ways of writing one name."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).rstrip(".\0")


def as_option(name: str) -> str:
    """A name as an override must spell it."""
    if name.isidentifier() and name.isascii() and name.lower() not in ("true", "false", "null", "inf", "nan"):
        return name
    return '"' + name.replace('"', '\\"') + '"'


def spelling_twins(names: list[str]) -> list[str]:
    """Two names that differ only in case, spacing, the width of letters or a final full stop, or none."""
    seen: dict[str, str] = {}
    for name in names:
        key = spelling(name)
        if seen.setdefault(key, name) != name:
            return [seen[key], name]
    return []


def one_form(names: Sequence[str]) -> list[str]:
    """The names, with those that occur in two Unicode forms, such as é and e + ´, in the composed one."""
    composed = {name: unicodedata.normalize("NFC", name) for name in names}
    forms = Counter(composed.values())
    return [composed[name] if forms[composed[name]] > 1 else name for name in names]


def locate(names: Sequence[str], wanted: Iterable[str]) -> dict[str, int]:
    """The position of each wanted name that occurs: as it is, or else in just one other spelling."""
    exact, wanted = {name: j for j, name in enumerate(names)}, list(wanted)
    found = {name: exact[name] for name in wanted if name in exact}
    if absent := [name for name in wanted if name not in exact]:
        alike: dict[str, list[int]] = {}
        for j, name in enumerate(names):
            if name not in found:
                alike.setdefault(spelling(name), []).append(j)
        asked = Counter(map(spelling, set(absent)))
        for name in absent:
            if len(fits := alike.get(spelling(name), [])) == 1 == asked[spelling(name)]:
                found[name] = fits[0]
    return found


def matches(names: Sequence[str], patterns: Iterable[str]) -> dict[str, list[int]]:
    """For each pattern, the positions of its name, of its glob's names or of its fields, as in `cats.moss`.

    Another spelling counts only where the pattern as written matches nothing.
    """
    patterns, known = list(patterns), set(names)
    position = locate(names, patterns)
    found = {}
    for pattern in patterns:
        if pattern in known:
            found[pattern] = [position[pattern]]
        elif globbed := [j for j, name in enumerate(names) if fnmatchcase(name, pattern)]:
            found[pattern] = globbed
        elif pattern in position:
            found[pattern] = [position[pattern]]
        else:
            globs = [f"{spelling(pattern)}.*"]
            if any(mark in pattern for mark in "*?"):
                globs.append(spelling(pattern))
            found[pattern] = [
                j for j, name in enumerate(names) if any(fnmatchcase(spelling(name), glob) for glob in globs)
            ]
    return found


def matching(names: Sequence[str], patterns: Iterable[str]) -> list[int]:
    """Positions, in file order, of the names that any pattern matches."""
    return sorted(set().union(*matches(names, patterns).values()))


def select(names: Sequence[str], patterns: Iterable[str], option: str, where: object) -> list[int]:
    """As `matching`, but each pattern must match."""
    found = matches(names, patterns)
    for pattern, positions in found.items():
        if not positions:
            near = [name for name in names if spelling(name) == spelling(pattern)]
            hint = f"Did you mean {listed(near)}?" if near else f"The names are {listed(names, 12)}."
            raise InputError(f"{where}: {option} has {quoted(pattern)}, which matches no name. {hint}")
    return sorted(set().union(*found.values()))
