"""`mlcbench run`."""

import argparse
import sys
import warnings
from contextlib import suppress
from pathlib import Path

import yaml

from mlcbench.config.cells import Cell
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
_AS_EXPERIMENT = "Put your settings in FOLDER/experiment/NAME.yaml, and write -cd FOLDER experiment=NAME."
_UNSUPPORTED = {
    ("--config-path", "-cp"): _AS_EXPERIMENT,
    ("--package", "-p"): "--cfg job prints the whole config.",
    ("--info", "-i"): "--cfg job prints the config, and --help the choices.",
    ("--hydra-help",): "See --help.",
    ("--shell-completion", "-sc"): "--help lists the choices.",
    ("--experimental-rerun",): "The same command resumes a run.",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    groups = "".join(f"\n  {group}: {', '.join(names)}" for group, names in Choices().names.items())
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.epilog = f"{_EXAMPLES}\ngroups:{groups}"
    parser.add_argument("overrides", nargs="*", metavar="KEY=VALUE", help="Hydra overrides")
    parser.add_argument("-m", "--multirun", action="store_true", help="sweep over comma-separated values")
    parser.add_argument("-cd", "--config-dir", type=Path, help="a folder like conf/, with your own choices")
    parser.add_argument("-c", "--cfg", metavar="job", help="print each resolved config, and run nothing")
    parser.add_argument("--resolve", action="store_true", help=argparse.SUPPRESS)  # --cfg always does
    parser.add_argument("-r", "--run", action="store_true", help=argparse.SUPPRESS)
    parser.add_argument("-cn", "--config-name", default="config", help=argparse.SUPPRESS)
    for flags in _UNSUPPORTED:
        parser.add_argument(*flags, dest=flags[0], nargs="?", const="", help=argparse.SUPPRESS)


def run(args: argparse.Namespace) -> int:
    _check_flags(args)
    for_hydra = [text for text in args.overrides if text.lstrip("+~").startswith(("hydra.", "hydra/"))]
    ours = [text for text in args.overrides if text not in for_hydra]
    choices = Choices(args.config_dir)
    for_launcher = _launcher_overrides(for_hydra, choices, args.multirun)
    jobs = expand(ours, choices, args.multirun)
    if args.cfg:
        print(yaml.safe_dump_all([cell.config for job in jobs for cell in job], sort_keys=False), end="")
        return 0
    command = (
        ["mlcbench", "run", "-m", *args.overrides] if args.multirun else ["mlcbench", "run", *args.overrides]
    )
    if args.config_dir:
        command += ["--config-dir", str(args.config_dir)]

    _read_own_files([cell for job in jobs for cell in job])

    # Imported late, so that help and a mistyped name do not wait for scikit-learn and numba.
    from mlcbench.runner.display import Display
    from mlcbench.runner.globs import without_misfits
    from mlcbench.runner.run import run_cells

    display = Display()
    jobs = without_misfits(jobs, display)
    cells = [cell for job in jobs for cell in job]
    if for_launcher and not any(cell.run.dry_run for cell in cells):
        from mlcbench.cli.launcher import launch

        return int(launch(jobs, for_launcher, command) > 0)
    return int(run_cells(cells, command, display) > 0)


def _read_own_files(cells: list[Cell]) -> None:
    """Refuse a file or its options before the slow imports. The run then finds it parsed in the cache."""
    from mlcbench.datasets import DatasetUnavailable, load_config

    nodes = {repr(node): node for cell in cells if (node := cell.data.dataset).get("path")}
    with warnings.catch_warnings(action="ignore"):  # the run shows them
        for node in nodes.values():
            with suppress(DatasetUnavailable):  # which an experiment may skip
                load_config(node)


def _check_flags(args: argparse.Namespace) -> None:
    for flags, instead in _UNSUPPORTED.items():
        if getattr(args, flags[0]) is not None:
            raise InputError(f"Hydra's {flags[0]} is not supported. {instead}")
    if args.config_name.removesuffix(".yaml") != "config":
        raise InputError(f"Another --config-name is not supported. {_AS_EXPERIMENT}")
    if args.cfg not in (None, "job"):
        raise InputError(f"--cfg {args.cfg} is not supported. Use --cfg job.")
    if args.run and args.multirun:
        raise InputError("--run and --multirun exclude each other.")


def _launcher_overrides(overrides: list[str], choices: Choices, multirun: bool) -> list[str]:
    """Check the overrides of Hydra's own settings, and return them if they call for a launcher."""
    mode = "multirun" if multirun else "run"
    said_anyway = ["hydra.job.chdir=false", "hydra/sweeper=basic", f"hydra.mode={mode}"]
    overrides = [text for text in overrides if text.lstrip("+").lower() not in said_anyway]
    if not overrides:
        return []
    for text in overrides:
        key = text.lstrip("+~")[len("hydra.") :]
        if key.startswith("job.chdir"):
            raise InputError(f"{text} is not supported: paths are read from where you type the command.")
        if key.startswith(("sweeper", "mode", "searchpath", "job.env_")):
            raise InputError(
                f"{text} is not supported. Use -m, an experiment's grids, --config-dir or `export`."
            )
    choices.compose(overrides)
    if not any(text.lstrip("+~").startswith(("hydra/launcher", "hydra.launcher")) for text in overrides):
        note = f"No effect without a launcher, as all files go to `output`: {' '.join(overrides)}"
        print(note, file=sys.stderr)
        return []
    if not multirun:
        raise InputError("A launcher without a sweep is not supported. Add -m.")
    return overrides
