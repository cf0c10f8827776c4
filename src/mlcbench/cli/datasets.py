"""`mlcbench datasets`: list, fetch and describe."""

import argparse
import io
import sys
import warnings
from typing import Any

from rich.console import Console
from rich.table import Table

from mlcbench.datasets import catalogue
from mlcbench.datasets.dataset import Dataset, summarise
from mlcbench.datasets.download import DatasetUnavailable, data_folders, fetch
from mlcbench.datasets.leaks.guard import EVERYTHING, Leak
from mlcbench.datasets.loading import load_dataset
from mlcbench.datasets.text import listed
from mlcbench.errors import InputError

_TITLES = {
    "n_rows": "rows (n)",
    "n_features": "features (d)",
    "n_labels": "labels (L)",
    "mean_ir": "imbalance (mean IR)",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action")
    actions.add_parser("list", help="show the catalogue (the default)")
    fetching = actions.add_parser("fetch", help="download the files that are missing")
    fetching.add_argument("names", nargs="+", metavar="NAME", help="datasets of the catalogue, or 'all'")
    describing = actions.add_parser("describe", help="print the statistics of a dataset or a file")
    describing.add_argument("dataset", metavar="NAME|PATH")
    describing.add_argument("options", nargs="*", metavar="KEY=VALUE", help="such as labels=-3 or drop=[id]")


def run(args: argparse.Namespace) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a user's names need not fit the terminal's encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
    if args.action == "fetch":
        _fetch(args.names, console)
    elif args.action == "describe":
        _describe(args.dataset, dict(map(_option, args.options)), console)
    else:
        _list(console)
    return 0


def _list(console: Console) -> None:
    table = Table("name", "files", "match with the paper", box=None, pad_edge=False)
    for entry in map(catalogue.entry, catalogue.names()):
        table.add_row(entry["name"], catalogue.status(entry), entry.get("match") or "not in Table 2")
    console.print(table)
    console.print(f"\nFiles are looked for in {' and '.join(map(str, data_folders()))}.")
    console.print(
        "download: fetched on first use. supply: `mlcbench datasets fetch NAME` says what to put where."
    )


def _fetch(names: list[str], console: Console) -> None:
    entries = list(map(catalogue.entry, catalogue.names() if names == ["all"] else names))
    failures = []
    for entry in entries:
        if names == ["all"] and catalogue.status(entry) == "supply":
            console.print(f"{entry['name']}: skipped, it has no download")
            continue
        try:
            paths = fetch(entry)
        except InputError as error:
            failures.append(str(error))
        else:
            console.print(f"{entry['name']}: {paths[0].parent if paths else 'generated, needs no files'}")
    if failures:
        raise DatasetUnavailable("\n".join(failures))


def _option(argument: str) -> tuple[str, Any]:
    """A key and its value, written as for `mlcbench run`."""
    from mlcbench.config.overrides import parse  # late, as it imports Hydra

    override, *others = parse(argument, {})
    if others:
        raise InputError(f"{argument} lists several values. Write a list as [a,b].")
    return override.key.removeprefix("dataset."), override.value


def _describe(source: str, options: dict[str, Any], console: Console) -> None:
    try:
        with warnings.catch_warnings(record=True) as caught:
            dataset = load_dataset(source, **options)
    except Leak:  # how the file was read helps to choose among the options that the error names
        with warnings.catch_warnings(action="ignore"):
            _print_facts(source, load_dataset(source, **options | {"keep": EVERYTHING}), console)
        raise
    for warning in caught:
        print(f"Warning: {warning.message}", file=sys.stderr)
    _print_facts(source, dataset, console)


def _print_facts(source: str, dataset: Dataset, console: Console) -> None:
    facts: dict[str, object] = {"name": dataset.name}
    for key, value in summarise(dataset).items():
        facts[_TITLES.get(key, key.replace("_", " "))] = f"{value:.3f}" if isinstance(value, float) else value
    facts["feature names"], facts["label names"] = listed(dataset.feature_names), listed(dataset.label_names)
    if dataset.label_groups:
        facts["label groups"] = ", ".join(f"{name} ({len(js)})" for name, js in dataset.label_groups.items())
    if dataset.groups is not None:
        facts["groups of rows"] = len(set(dataset.groups.tolist()))
    if dataset.test_rows is not None:
        facts["own test rows"] = len(dataset.test_rows)
    facts["content hash"] = dataset.content_hash[:16]
    if source in catalogue.names():
        entry = catalogue.entry(source)
        facts["match with the paper"] = dataset.match or "none"
        facts |= {key: entry[key] for key in ("credit", "licence", "homepage") if key in entry}
    for title, value in facts.items():
        console.print(f"{title:<22}{value}")
