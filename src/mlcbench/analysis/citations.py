"""The meaning and the sources of the methods and datasets in a report, and their BibTeX."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import pandas as pd

from mlcbench.about import ABOUT
from mlcbench.analysis.axes import AXES, choices
from mlcbench.analysis.criteria import Criterion, stored_name
from mlcbench.analysis.escaping import latex_text
from mlcbench.analysis.glossary import GLOSSARY
from mlcbench.analysis.titles import Titles
from mlcbench.analysis.traits import Record, catalogue_about
from mlcbench.metrics import TABLE
from mlcbench.paths import CONF_DIR


class BibEntry(NamedTuple):
    """An entry of a BibTeX file."""

    key: str
    bibtex: str

    def field(self, name: str) -> str:
        return re.findall(rf"^  {name} = \{{(.*)\}},$", self.bibtex, re.MULTILINE)[0]

    @property
    def short(self) -> str:
        """As a text cites it.

        Examples
        --------
        >>> source("read2011").short, source("nadeau2003").short
        ('Read et al., 2011', 'Nadeau & Bengio, 2003')
        """
        names = [author.partition(",")[0] for author in self.field("author").split(" and ")]
        who = f"{names[0]} et al." if len(names) > 2 or "others" in names else " & ".join(names)
        return f"{who}, {self.field('year')}"


class Term(NamedTuple):
    """A choice as readers see it, its name in full, what it does, and where it is from."""

    title: str
    full: str
    meaning: str
    sources: list[BibEntry]


@cache
def references() -> dict[str, BibEntry]:
    """The entries of conf/references.bib."""
    text = (CONF_DIR / "references.bib").read_text(encoding="utf-8")
    entries = re.finditer(r"^@\w+\{(\w+),\n.*?^\}\n", text, re.MULTILINE | re.DOTALL)
    return {entry[1]: BibEntry(entry[1], entry[0]) for entry in entries}


def source(key: str) -> BibEntry:
    return references()[key]


def method_terms(results: pd.DataFrame, titles: Titles) -> list[Term]:
    """The built-in choices that these results use."""
    terms = []
    for axis in (axis for axis in AXES if axis in results):
        used = set(choices(results, axis).unique()) - {"none"}
        for choice, about in ABOUT.get(axis, {}).items():
            if choice in used:
                sources = list(map(source, about.sources))
                terms.append(Term(titles.level(axis, choice), about.full_name, about.description, sources))
    return terms


def criterion_terms(criteria: Iterable[Criterion]) -> dict[str, str]:
    """The meaning of each word in the titles of the built-in criteria."""
    words = {word for c in criteria if stored_name(c) in TABLE for word in c.title.split()}
    return {word: meaning for word, meaning in GLOSSARY["criteria"].items() if word in words}


def dataset_sources(recorded: Record) -> list[BibEntry]:
    """The catalogue's references for a dataset, or else an entry with the credit that its run recorded."""
    if keys := catalogue_about(recorded).get("sources"):
        return list(map(source, keys))
    options = recorded.get("dataset", {})
    if not options.get("credit"):
        return []
    key = "data" + re.sub("[^a-z0-9]", "", unicodedata.normalize("NFKD", options["name"]).lower())
    title, credit = map(_field_text, (options["name"], options["credit"]))
    fields = f"  key = {{{title}}},\n  title = {{{{{title}}}}},\n  note = {{{credit}}},\n"
    return [BibEntry(key, f"@misc{{{key},\n{fields}}}\n")]


def _field_text(text: str) -> str:
    escaped = latex_text(re.sub(r'"([^"]*)"', "“\\1”", text))
    return escaped.replace(r"\{", r"\textbraceleft{}").replace(
        r"\}", r"\textbraceright{}"
    )  # BibTeX pairs them


def bibliography(sources: Iterable[BibEntry]) -> str:
    """A BibTeX file with each work once."""
    return "\n".join({found.key: found.bibtex for found in sources}.values())
