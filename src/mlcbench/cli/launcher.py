"""Hand the jobs of a sweep to one of Hydra's launchers."""

import sys
import traceback
import uuid
from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import hydra
from omegaconf import DictConfig

from mlcbench.config.cells import Cell
from mlcbench.errors import InputError
from mlcbench.paths import CONF_DIR
from mlcbench.results.store import Store
from mlcbench.runner.display import Display
from mlcbench.runner.run import run_cells
from mlcbench.runner.sources import NONE_LOADED


def launch(jobs: Sequence[Sequence[Cell]], overrides: Sequence[str], command: Sequence[str]) -> int:
    """Run each job through the launcher that `overrides` configure, and return the number that failed.

    The jobs are already composed and checked, so all that Hydra sweeps is their number.
    """
    jobs = [part for job in jobs for part in _by_dataset(job)]
    # A correction's base fits also serve the methods without one, but not the other way round.
    jobs.sort(key=lambda job: not any(cell.method.is_corrected for cell in job))
    outputs = list(dict.fromkeys(job[0].run.output for job in jobs))
    # Inside the output folder, as jobs on other machines must reach it too.
    logs = outputs[0].resolve() / "logs" / f"{datetime.now(UTC):%Y%m%dT%H%M%S}-{uuid.uuid4().hex[:6]}"
    logs.mkdir(parents=True)
    job = partial(_run_job, jobs, command, logs)
    quoted = str(logs).replace("'", r"\'")
    arguments = ["-m", f"+job=range({len(jobs)})", f"hydra.sweep.dir='{quoted}'"]
    arguments += ["hydra/job_logging=none", "hydra/hydra_logging=none", *overrides]
    original, sys.argv = sys.argv, [sys.argv[0], *arguments]  # hydra.main reads nothing else
    try:
        hydra.main(str(CONF_DIR), "config", version_base="1.3")(lambda config: job(config))()
        for path in logs.rglob("*.pkl"):  # submitit's; an output folder holds nothing that is unsafe to open
            path.unlink()
    except SystemExit:  # Hydra has shown why: it gives up at the first job that is killed
        pass
    finally:
        sys.argv = original
    failures = _sum_up(jobs, logs)
    if not failures and not any(Store(output, print).plan() for output in outputs):
        raise InputError(NONE_LOADED)
    return failures


def _by_dataset(job: Sequence[Cell]) -> list[list[Cell]]:
    parts = defaultdict(list)
    for cell in job:
        parts[cell.choices["dataset"], repr(cell.data)].append(cell)
    return list(parts.values())


def _sum_up(jobs: Sequence[Sequence[Cell]], logs: Path) -> int:
    failures = 0
    for number, job in enumerate(jobs):
        verdict = logs / f"{number}.txt"
        cause = verdict.read_text("utf-8") if verdict.exists() else "it was killed, or has not ended yet."
        if cause:
            print(f"FAILED job {number} ({job[0].choices['dataset']}): {cause.rstrip()}")
            failures += 1
    print(f"{len(jobs) - failures} of {len(jobs)} jobs finished without a failure. Their logs are in {logs}.")
    return failures


def _run_job(jobs: Sequence[Sequence[Cell]], command: Sequence[str], logs: Path, config: DictConfig) -> None:
    # Hydra returns nothing to its caller and shows only a sweep's first exception, so each job leaves a file.
    display = Display(bar=False)
    try:
        run_cells(jobs[config.job], command, display, is_one_job=True)
        cause = "\n  ".join(display.faults)
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        cause = str(error)
    except Exception:
        cause = traceback.format_exc()
    (logs / f"{config.job}.txt").write_text(cause, "utf-8")
