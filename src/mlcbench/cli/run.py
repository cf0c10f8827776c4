"""`mlcbench run`."""

import argparse
from pathlib import Path

import yaml

from mlcbench.config.choices import Choices
from mlcbench.config.sweep import expand
from mlcbench.errors import InputError

_EXAMPLES = """\
examples:
  mlcbench run dataset=yeast transformation=lpw base=j48 correction=scm output=results/mine
  mlcbench run -m dataset=yeast,flare correction=none,bmc,scm threshold=scut,fixed
  mlcbench run experiment=paper dataset=emotions n_jobs=8
  mlcbench run dataset=file dataset.path=songs.csv 'dataset.labels=[happy,sad,calm]'

keys:
  output, seed, n_jobs, cv.folds, cv.strategy, max_rows, save_predictions, dry_run and more: see --cfg job
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    groups = "".join(f"\n  {group}: {', '.join(names)}" for group, names in Choices().names.items())
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.epilog = f"{_EXAMPLES}\ngroups:{groups}"
    parser.add_argument("overrides", nargs="*", metavar="KEY=VALUE", help="Hydra overrides")
    parser.add_argument("-m", "--multirun", action="store_true", help="sweep over comma-separated values")
    parser.add_argument("-cd", "--config-dir", type=Path, help="a folder like conf/, with your own choices")
    parser.add_argument("-c", "--cfg", choices=["job"], help="print each resolved config, and run nothing")
    parser.add_argument("--resolve", action="store_true", help=argparse.SUPPRESS)  # --cfg always does


def run(args: argparse.Namespace) -> int:
    for_hydra = [text for text in args.overrides if text.lstrip("+~").startswith(("hydra.", "hydra/"))]
    ours = [text for text in args.overrides if text not in for_hydra]
    choices = Choices(args.config_dir)
    for_launcher = _launcher_overrides(for_hydra, choices, args.multirun)
    jobs = expand(ours, choices, args.multirun)
    cells = [cell for job in jobs for cell in job]
    if args.cfg:
        print(yaml.safe_dump_all([cell.config for cell in cells], sort_keys=False), end="")
        return 0
    command = ["-m"] * args.multirun + args.overrides
    command += ["--config-dir", str(args.config_dir)] if args.config_dir else []

    # Imported late, so that help and a mistyped name do not wait for scikit-learn and numba.
    from mlcbench.runner.display import Display
    from mlcbench.runner.study import run_cells

    if for_launcher and not any(cell.config["dry_run"] for cell in cells):
        from mlcbench.cli.launcher import launch

        return int(launch(jobs, for_launcher, command) > 0)
    return int(run_cells(cells, command, Display()) > 0)


def _launcher_overrides(overrides: list[str], choices: Choices, multirun: bool) -> list[str]:
    """Check the overrides of Hydra's own settings, and return them if they call for a launcher."""
    if not overrides:
        return []
    for text in overrides:
        if text.lstrip("+~")[len("hydra.") :].startswith(("sweeper", "mode", "searchpath", "job.chdir")):
            raise InputError(f"{text} is not supported. Use -m, an experiment's grids or --config-dir.")
    choices.compose(overrides)
    if not any(text.lstrip("+~").startswith(("hydra/launcher", "hydra.launcher")) for text in overrides):
        print(f"No effect without a launcher, as all files go to `output`: {' '.join(overrides)}")
        return []
    if not multirun:
        raise InputError("A launcher runs the jobs of a sweep. Add -m.")
    return overrides
