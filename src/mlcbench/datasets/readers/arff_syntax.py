"""ARFF's quoting, lists of values and attribute declarations."""

import re
from collections.abc import Iterator

from mlcbench.datasets.sheet import Column
from mlcbench.datasets.text import quoted


class Malformed(ValueError):
    """A fault in one line. The reader adds the file, the line's number and its text."""


_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_TOKEN = re.compile(rf"""{_QUOTED}|%.*|[^\s,{{}}'"][^\s,{{}}]*|\S""")
_BEFORE_COMMENT = re.compile(rf"(?:{_QUOTED}|[^%])*+")
_ATTRIBUTE = re.compile(rf"""@attribute\s+({_QUOTED}|[^\s'"{{][^\s{{]*+)\s*(\S.*)""", re.IGNORECASE)
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|[0-7]{1,3}|.)")
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f"}


def _unescape(match: re.Match[str]) -> str:
    code = match.group(1)
    if code[0] in "01234567":
        return chr(int(code, 8))
    return chr(int(code[1:], 16)) if len(code) == 5 else _ESCAPED.get(code, code)


def unquote(token: str) -> str:
    return _ESCAPE.sub(_unescape, token[1:-1]) if token[0] in "'\"" else token


def tokens(text: str) -> list[str]:
    """Values (still in their quotes), commas and braces, up to any comment."""
    found = [token for token in _TOKEN.findall(text) if token[0] != "%"]
    if "'" in found or '"' in found:
        raise Malformed("a quote is never closed; close it, or escape it with a backslash")
    return found


def without_comment(line: str) -> str:
    """Up to the first % outside quotes, as WEKA reads a line. `tokens` lets a value such as 10% keep it."""
    return line[: match.end()].rstrip() if (match := _BEFORE_COMMENT.match(line)) else line


def fields(found: list[str]) -> list[str | None]:
    """The values of a list, None where missing. As in WEKA, white space separates values too."""
    if "{" in found or "}" in found:
        raise Malformed("a brace is out of place; quote it (row weights such as {2} are not supported)")
    values: list[str | None] = []
    for previous, token in zip([",", *found], [*found, ","], strict=True):
        if token != ",":
            values.append(None if token == "?" else unquote(token))
        elif previous == "," and found:
            values.append(None)
    return values


def braced_fields(found: list[str]) -> list[str | None]:
    if found[-1] != "}":
        raise Malformed("the list does not end with }; complete the line")
    return fields(found[1 : -2 if found[-2:] == [",", "}"] else -1])


def keyword(line: str) -> str:
    return line.split(maxsplit=1)[0].partition("%")[0].lower()


def attribute(line: str, lines: Iterator[str]) -> Column:
    """One declaration. A relational attribute takes the following lines too, up to its @end."""
    column = _declaration(line)
    if column.kind == "bag":
        parts = []
        for inner in lines:
            if keyword(inner) == "@end":
                break
            parts.append(_declaration(inner))
            if parts[-1].kind != "numeric":
                raise Malformed("the attributes of a bag must be numeric; code this one as numbers")
        if not parts:
            raise Malformed(f"the bag {quoted(column.name)} has no attributes; declare them before @end")
        column.parts = [part.name for part in parts]
    return column


def _declaration(line: str) -> Column:
    match = _ATTRIBUTE.fullmatch(line)
    if not match:
        raise Malformed("expected @relation, @data or '@attribute NAME TYPE'; start a comment with %")
    name, declared = unquote(match.group(1)), match.group(2)
    if declared[0] == "{":
        levels = braced_fields(tokens(declared))
        if not levels or None in levels or len(set(levels)) < len(levels):
            raise Malformed("list each nominal value once, and put ? or an empty value in quotes")
        return Column(name, "nominal", levels)
    kind, *rest = tokens(declared) or [""]
    match kind.partition("%")[0].lower():
        case "numeric" | "real" | "integer":
            return Column(name)
        case "string":
            return Column(name, "text", is_string=True)
        case "date":
            return Column(name, "text")
        case "key":  # this and the next are Clus's extensions
            return Column(name, "text", is_index=True)
        case "hierarchical":
            return Column(name, "text", parts=[entry for entry in fields(rest) if entry])
        case "relational":
            return Column(name, "bag")
    raise Malformed(
        f"{quoted(kind)} is not a type; use numeric, string, date, relational or {{a,b}}, "
        "and put a name with spaces in quotes"
    )
