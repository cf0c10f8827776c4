"""The `mlcbench report` command."""

import argparse
import shlex
from pathlib import Path


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's options."""
    add = parser.add_argument
    add("source", type=Path, help="an output folder, or a CSV file of scores in long or wide form")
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
    add("--headline", metavar="NAME", help="the criterion of the leaderboard; default: micro_f1_loss")
    add("--baseline", metavar="METHOD", help="test only this method against each of the others")
    add("--all-pairs", action="store_true", help="with --against, test all pairs and not only your methods'")
    add("--test", choices=["wilcoxon", "nemenyi"], default="wilcoxon", help="for pairs; default: wilcoxon")
    add("--alpha", type=float, default=0.05, help="the level of significance; default: 0.05")
    add("--rope", type=float, help="the Bayesian test's region of practical equivalence; default: 0.01")
    add("--against", metavar="standard|large|DIR", help="rank the stored baselines, or another folder's, too")
    add(
        "--rename",
        action="append",
        default=[],
        metavar="OLD=NEW",
        help="a new name for a method, a part of one, a dataset or a criterion; may be repeated",
    )
    add("--as-scores", action="store_true", help="show F1, precision and the like, not 1 minus them")
    add("--per-dataset", action="store_true", help="compare the methods on each dataset singly")
    add(
        "--reference",
        type=Path,
        metavar="FILE.csv",
        help="means to set ours against: dataset, transformation, base, correction, metric, value",
    )
    for end, verb in (("higher", "maximise"), ("lower", "minimise")):
        add(
            f"--{end}-is-better",
            type=_names,
            nargs="?",
            const=True,
            default=False,
            metavar="NAME[,NAME]",
            help=f"the criteria to {verb}, of a CSV file or your own; all the others if none is named",
        )
    add(
        "--published-br",
        choices=["fixed", "scut"],
        help='the threshold rule of BR in the "as published" view',
    )


def _command(args: argparse.Namespace) -> str:
    """The command line that gives these arguments."""
    parser = argparse.ArgumentParser()
    add_arguments(parser)
    words = ["mlcbench", "report", str(args.source)]
    for name, value in vars(args).items():
        if name == "source" or value == parser.get_default(name):
            continue
        flag = "--" + name.replace("_", "-")
        if name in ("where", "rename"):
            words += [word for item in value for word in (flag, item)]
        else:
            words += (
                [flag]
                if value is True
                else [flag, ",".join(value) if isinstance(value, list) else str(value)]
            )
    return shlex.join(words)


def run(args: argparse.Namespace) -> int:
    """Write the report, and print its ranking and its path."""
    # Imported here, so that --help does not wait for pandas and matplotlib.
    from mlcbench.analysis.options import ReportOptions
    from mlcbench.analysis.report import Report
    from mlcbench.runner.display import Display

    given = {name: getattr(args, name) for name in ReportOptions.__dataclass_fields__}
    options = ReportOptions(**{name: value for name, value in given.items() if value is not None})
    report, display = Report(args.source, options), Display()
    index = report.write(args.output, _command(args))
    report.show(display.say, display.table)
    display.say(f"\nReport: {index}")
    return 0
