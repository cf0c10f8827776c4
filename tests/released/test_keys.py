"""What must not change a stored key: moving one of our modules, or a new setting at its neutral value."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from mlcbench.cli import main
from mlcbench.config import keys

ROOT = Path(__file__).resolve().parents[2]
EXPERIMENT = """\
# @package _global_
max_rows: 40
cv: {folds: 2, strategy: shuffle}
grids:
  - dataset: [flare]
    transformation: [br, lp, rakel, ecc, clr]
    base: [logistic]
  - dataset: [flare]
    base: [logistic, linear_svm]
    correction: [scm]
    rules: [irar]
    tuning: [none, grid]
  - dataset: [flare]
    transformation: [native]
    base: [forest]
"""
# It builds each method, so a `_target_` that leads nowhere fails, and then plans it.
PLAN = """\
import json, pathlib, mlcbench
from mlcbench.config.choices import Choices
from mlcbench.config.method_checks import check_method
from mlcbench.config.sweep import expand
from mlcbench.runner.display import Display
from mlcbench.runner.plan import plan_rows
from mlcbench.runner.sources import load_sources

(cells,) = expand(["experiment=mine"], Choices(pathlib.Path("mine")), False)
modules = {type(check_method(cell.method).transformation).__module__ for cell in cells}
rows = [planned.row for planned in plan_rows(load_sources(cells, Display())[0])]
rows = [[row[name] for name in ("method", "key", "scores_key", "parts")] for row in rows]
pathlib.Path("plan.json").write_text(json.dumps({"modules": sorted(modules), "rows": rows}))
"""


def plan(checkout):
    environment = os.environ | {"PYTHONPATH": str(checkout / "src")}
    subprocess.run([sys.executable, "-c", PLAN], env=environment, check=True)
    return json.loads(Path("plan.json").read_text())


def move(checkout, old, new):
    Path(checkout, "src", *old.split(".")).with_suffix(".py").rename(
        Path(checkout, "src", *new.split(".")).with_suffix(".py")
    )
    for path in (*checkout.glob("src/**/*.py"), *checkout.glob("conf/**/*.yaml")):
        if old in (text := path.read_text("utf-8")):
            path.write_text(re.sub(rf"{re.escape(old)}\b", new, text), "utf-8")


@pytest.mark.long
def test_moving_our_modules_changes_no_key(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine/experiment").mkdir(parents=True)
    Path("mine/experiment/mine.yaml").write_text(EXPERIMENT)
    copy = tmp_path / "checkout"
    for folder in ("src/mlcbench", "conf", "data"):
        shutil.copytree(ROOT / folder, copy / folder, ignore=shutil.ignore_patterns("__pycache__"))
    choices = "".join(path.read_text("utf-8") for path in copy.glob("conf/**/*.yaml"))
    named = set(re.findall(r"_target_: (mlcbench\.\w+\.\w+)\.[A-Z]", choices))
    assert {"mlcbench.learners.logistic", "mlcbench.multilabel.powerset"} <= named
    for module in named:
        move(copy, module, f"mlcbench.moved_{module.rpartition('.')[2]}")

    before, after = plan(ROOT), plan(copy)
    assert "mlcbench.moved_powerset" in after["modules"]
    assert len(before["rows"]) == 10 * 2
    assert after["rows"] == before["rows"]


def test_a_new_setting_at_its_neutral_value_changes_no_key(tmp_path, monkeypatch):
    def hashes(**settings):
        node = {"estimator": {"_target_": "mlcbench.TunedKNN"}} | settings
        Path("conf/base/mine.yaml").write_text(json.dumps(node))
        line = ["dataset=flare", "max_rows=40", "cv.folds=2", "base=mine", "backend=inline", "output=out"]
        assert main(["run", "-cd", "conf", *line]) == 0
        return pd.read_parquet("out/metrics").sort_values("fold")[["key", "scores_key", "parts"]].to_numpy()

    monkeypatch.chdir(tmp_path)
    Path("conf/base").mkdir(parents=True)
    monkeypatch.setitem(keys.NEUTRAL, "base", {"retune": False})
    without = hashes()
    assert (hashes(retune=False) == without).all()
    assert (hashes(retune=True) != without).all()
