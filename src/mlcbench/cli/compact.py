"""`mlcbench compact`."""

import argparse
from pathlib import Path

from mlcbench.results.compact import merge
from mlcbench.results.store import open_output
from mlcbench.runner.display import Display


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", type=Path, help="the `output` of a run")
    parser.add_argument("destination", type=Path, help="a new folder")
    parser.add_argument(
        "--scores", action="store_true", help="copy the stored scores too, which may be large"
    )


def run(args: argparse.Namespace) -> int:
    display = Display()
    count = merge([open_output(args.source, display.say)], args.destination, args.scores)
    files = [path for path in args.destination.rglob("*") if path.is_file()]
    size = sum(path.stat().st_size for path in files) / 1e6
    display.say(f"Copied {count:,} results to {args.destination}: {len(files):,} files, {size:,.1f} MB.")
    return 0
