"""What `mlcbench ensemble` and `Study.ensemble` do: choose the members, store their mix, and measure it."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from mlcbench.analysis.criteria import BUILT_IN
from mlcbench.analysis.gain import Gain, measure_gain
from mlcbench.analysis.results import read_runs
from mlcbench.analysis.shipped import leaderboard_at, other_folder
from mlcbench.analysis.sources import source_names
from mlcbench.analysis.words import listing
from mlcbench.conditions import NO_CONDITION
from mlcbench.config.cells import REMOVED, Cell
from mlcbench.config.choices import Choices
from mlcbench.config.named import key_of
from mlcbench.config.sweep import single_cell
from mlcbench.errors import InputError, RunFailed, check_choice
from mlcbench.results.members import can_be_member
from mlcbench.results.schema import Row, identity, same_fold
from mlcbench.results.scores import scores_path
from mlcbench.results.store import open_output
from mlcbench.runner.display import Display
from mlcbench.runner.ensemble import NO_SCORES, Ensembler
from mlcbench.runner.run import run_cells

_KEYS = (
    "threshold",
    "rules",
    "zero_division",
    "target_group",
    "criteria",
    "save_predictions",
    "save_diagnostics",
)


def ensemble(
    folder: Path,
    overrides: Sequence[str],
    command: Sequence[str],
    display: Display,
    *,
    other: str | Path | None,
    methods: Sequence[str],
    name: str | None,
    headline: str,
    data: Any = None,
    config_dir: Path | None = None,
) -> Gain:
    """The arguments are those of `Study.ensemble`."""
    criteria = {criterion.name: criterion for criterion in BUILT_IN}
    check_choice("the headline", headline, criteria)
    ours = _named(_results(folder, display), methods, folder)
    path, theirs, title = None, [], ""
    if other is not None:
        path = other_folder(other, "--with")
        if path.resolve() == folder.resolve():
            raise InputError(f"--with names {folder} itself. Leave it out, to mix that folder's methods.")
        title = path.resolve().name
        theirs = _partners(path, title, display)
        ours = _paired(ours, theirs, path, display)
    elif len({row["method"] for row in ours}) < 2:
        raise InputError(f"{ours[0]['method']} is the only method. Add another, or give --with standard|DIR.")
    if name is None:
        name = f"Ensemble with {title}" if path else "Ensemble"
    cell = _decisions(folder, ours, overrides, Choices(config_dir))
    planner = Ensembler(name, ours, theirs, path, data)
    if run_cells([cell], command, display, planner=planner):
        raise RunFailed("\n".join(display.faults))

    with (store := open_output(folder, display.say)).reading():
        stored = {identity(row): row for row in store.metrics}
    rows = pd.DataFrame(
        [stored[dataset, name, seed, fold, NO_CONDITION] for dataset, seed, fold in planner.folds]
    )
    losses = rows[["dataset", "folds_hash", "fold", "n_train", "n_test"]].assign(
        source=source_names(rows, read_runs(folder, rows)),
        baseline=[fold.baseline[headline] for fold in planner.folds.values()],
        ensemble=rows[headline],
    )
    weights = pd.DataFrame([fold.weights for fold in planner.folds.values()])
    own = sorted({row["method"] for fold in planner.folds.values() for row in fold.own})
    baseline = "the one method that is best on each fold's training rows"
    if path:
        baseline = f"{listing((member for member in weights if member not in own), 3)} alone"
    return measure_gain(losses, weights, own, criteria[headline], baseline)


def _results(folder: Path, display: Display) -> list[Row]:
    with (store := open_output(folder, display.say)).reading():
        return list(filter(can_be_member, store.metrics))


def _named(rows: list[Row], methods: Sequence[str], folder: Path) -> list[Row]:
    names = sorted({row["method"] for row in rows})
    if not names:
        raise InputError(
            f"{folder} has no results to mix. Ensembles and those under training.* do not count."
        )
    if unknown := [method for method in methods if method not in names]:
        raise InputError(f"{folder} has no method {unknown[0]!r} to mix, only {listing(names, 30)}.")
    return [row for row in rows if not methods or row["method"] in methods]


def _partners(path: Path, title: str, display: Display) -> list[Row]:
    """The other folder's results that have scores. In the standard folder, only `auto` has any."""
    rows = [
        row | {"method": f"{row['method']} [from {title}]"}
        for row in _results(path, display)
        if scores_path(path, str(row["scores_key"])).exists()
    ]
    if not rows and (leaderboard := leaderboard_at(path)):
        raise InputError(
            f"mlcbench comes with no scores for {leaderboard}. Compute those of auto with `mlcbench run "
            f"experiment={leaderboard} transformation=auto output=DIR`, and give --with DIR."
        )
    if not rows:
        raise InputError(f"{path} holds no scores. {NO_SCORES}")
    return rows


def _paired(ours: list[Row], theirs: list[Row], path: Path, display: Display) -> list[Row]:
    """Our results on the data and folds that the other folder has scores for."""
    folds = set(map(same_fold, theirs))
    paired = [row for row in ours if same_fold(row) in folds]
    if unpaired := sorted({row["dataset"] for row in ours if same_fold(row) not in folds}):
        text = f"{path} has no scores on the same data and folds for {listing(unpaired, 8)}"
        if not paired:
            raise InputError(f"{text}. Run both with the same dataset, seed, cv and max_rows.")
        display.warn(f"{text}, or not for every seed. Those are left out.")
    return paired


def _decisions(folder: Path, rows: list[Row], overrides: Sequence[str], choices: Choices) -> Cell:
    """A cell that is decided and scored as the members are, where they agree and no override says more."""
    for text in overrides:
        if key_of(text).partition(".")[0] not in _KEYS:
            raise InputError(
                f"{text}: an ensemble has the data and folds of its members. It takes {listing(_KEYS)}."
            )
    thresholds = {row["threshold"] for row in rows}
    is_shared = len(thresholds) == 1 and thresholds <= set(choices.names["threshold"])
    implied = {"threshold": thresholds.pop() if is_shared else "matched"}
    given = set(map(key_of, overrides))
    if is_shared and "threshold" not in given:
        implied |= _threshold_settings(rows)
    if len(rules := {row["zero_division"] for row in rows}) == 1:
        implied["zero_division"] = rules.pop()
    if len(groups := {json.loads(row["variant"]).get("target_group") for row in rows}) == 1:
        implied["target_group"] = json.dumps(groups.pop(), ensure_ascii=False)
    cell = single_cell(
        [*(f"{k}={v}" for k, v in implied.items() if key_of(k) not in given), *overrides], choices
    )
    return replace(cell, run=replace(cell.run, output=folder), config=cell.config | {"output": str(folder)})


def _threshold_settings(rows: list[Row]) -> dict[str, str]:
    """As overrides, those on which the members agree, and differ from their threshold's file."""
    first, *others = (json.loads(text) for text in {row["variant"] for row in rows})
    return {
        f"++{key}": json.dumps(value)
        for key, value in first.items()
        if key.startswith("threshold.")
        and value != REMOVED
        and all(other.get(key) == value for other in others)
    }
