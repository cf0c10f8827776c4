"""`mlcbench status`: the done, failed and pending work of an output folder. It changes nothing."""

import argparse
from pathlib import Path

from mlcbench.analysis.status import read_status
from mlcbench.results.store import open_output
from mlcbench.runner.display import Display


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, help="the `output` of a run")


def run(args: argparse.Namespace) -> int:
    display = Display()
    status = read_status(open_output(args.folder, display.say))
    display.table(list(status.counts), status.counts.to_numpy().tolist(), 1)
    display.say("\n".join(["", *status.notes]))
    return 0
