"""`mlcbench merge`."""

import argparse
from pathlib import Path

from mlcbench.results.compact import merge
from mlcbench.results.store import open_output
from mlcbench.runner.display import Display


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sources", nargs="+", type=Path, help="output folders, compacted or not")
    parser.add_argument("-o", "--output", required=True, type=Path, help="a new folder")
    parser.add_argument(
        "--scores", action="store_true", help="copy the stored scores too, which may be large"
    )


def run(args: argparse.Namespace) -> int:
    display = Display()
    stores = [open_output(folder, display.say) for folder in args.sources]
    count = merge(stores, args.output, args.scores)
    repeated = sum(len(list(store.metrics)) for store in stores) - count
    display.say(f"Merged {count:,} results into {args.output}; {repeated:,} repeated ones count once.")
    return 0
