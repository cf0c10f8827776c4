"""The `mlcbench report` command."""

import argparse
from pathlib import Path

from mlcbench.errors import InputError


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's options."""
    add = parser.add_argument
    add("source", type=Path, help="an output folder, or a CSV file of dataset, method, criterion, value")
    add(
        "-o",
        "--output",
        type=Path,
        metavar="DIR",
        help="default: SOURCE/report, or NAME_report beside NAME.csv",
    )
    add(
        "--compare",
        type=_names,
        default=[],
        metavar="AXIS[,AXIS]",
        help="transformation, base, correction, threshold, rules, settings or method; "
        "default: the one that varies",
    )
    add(
        "--where",
        action="append",
        default=[],
        metavar="COLUMN=A[,B]",
        help="keep only these results, as in base=j48,knn; may be repeated",
    )
    add(
        "--criteria", type=_names, default=[], metavar="NAME[,NAME]", help="test and show only these criteria"
    )
    add("--headline", metavar="NAME", help="the criterion that the findings quote; default: micro_f1_loss")
    add("--baseline", metavar="METHOD", help="the method that the others are set against; default: none")
    add("--per-dataset", action="store_true", help="compare the methods on each dataset singly")
    add(
        "--reference",
        type=Path,
        metavar="FILE.csv",
        help="means to set ours against: dataset, transformation, base, correction, metric, value",
    )
    add(
        "--higher-is-better",
        type=_names,
        nargs="?",
        const=True,
        default=False,
        metavar="NAME[,NAME]",
        help="for a CSV file: the criteria to maximise; all of them if none is named",
    )
    add(
        "--published-br",
        choices=["fixed", "scut"],
        help='the threshold rule of BR in the "as published" view',
    )


def run(args: argparse.Namespace) -> int:
    """Write the report and print its path."""
    # Imported here, so that --help does not wait for pandas and matplotlib.
    from mlcbench.analysis.paper.views import PUBLISHED_BR_THRESHOLD
    from mlcbench.analysis.report import write_report

    where: dict[str, list[str]] = {}
    for condition in args.where:
        column, equals, values = condition.partition("=")
        if not equals:
            raise InputError(f"--where {condition} has no value. Write it as COLUMN=VALUE, such as base=j48.")
        where.setdefault(column, []).extend(_names(values))
    index = write_report(
        args.source,
        output=args.output,
        compare=args.compare,
        where=where,
        criteria=args.criteria,
        headline=args.headline,
        baseline=args.baseline,
        per_dataset=args.per_dataset,
        reference=args.reference,
        higher_is_better=args.higher_is_better,
        br_threshold=args.published_br or PUBLISHED_BR_THRESHOLD,
    )
    print(f"Report: {index}")
    return 0
