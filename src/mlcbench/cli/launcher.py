"""Hand the jobs of a sweep to one of Hydra's launchers."""

import sys
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import hydra
from omegaconf import DictConfig

from mlcbench.config.cells import Cell
from mlcbench.errors import InputError
from mlcbench.paths import CONF_DIR
from mlcbench.runner.display import Display
from mlcbench.runner.study import run_cells


def launch(jobs: Sequence[Sequence[Cell]], overrides: Sequence[str], command: Sequence[str]) -> int:
    """Run each job through the launcher that `overrides` configure, and return the number that failed.

    The jobs are already composed and checked, so all that Hydra sweeps is their number.
    """
    # A correction's base fits also serve the methods without one, but not the other way round.
    jobs = sorted(jobs, key=lambda job: all(cell.config["correction"]["name"] == "none" for cell in job))
    output = Path(str(jobs[0][0].config["output"])).expanduser().resolve()
    output.mkdir(parents=True, exist_ok=True)
    # Inside the output folder, as jobs on other machines must reach it too.
    with tempfile.TemporaryDirectory(prefix=".launcher-", dir=output) as scratch:
        job = partial(_run_job, jobs, command, Path(scratch))
        quoted = scratch.replace("'", r"\'")
        arguments = ["-m", f"+job=range({len(jobs)})", f"hydra.sweep.dir='{quoted}'"]
        arguments += ["hydra/job_logging=none", "hydra/hydra_logging=none", *overrides]
        original, sys.argv = sys.argv, [sys.argv[0], *arguments]  # hydra.main reads nothing else
        try:
            hydra.main(str(CONF_DIR), "config", version_base="1.3")(lambda config: job(config))()
        finally:
            sys.argv = original
        failures = len(jobs) - len(list(Path(scratch).glob("*.done")))
    print(f"{len(jobs) - failures} of {len(jobs)} jobs finished without a failure.")
    return failures


def _run_job(
    jobs: Sequence[Sequence[Cell]], command: Sequence[str], scratch: Path, config: DictConfig
) -> None:
    # Hydra returns nothing to its caller and shows only a sweep's first exception, so success leaves a mark.
    try:
        if not run_cells(jobs[config.job], command, Display(bar=False)):
            (scratch / f"{config.job}.done").touch()
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
