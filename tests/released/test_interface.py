"""What the first release offered, beyond the examples that tests/test_docs.py runs."""

import json
import re
import shlex
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from mlcbench._moved import MOVED

from mlcbench.cli import main
from mlcbench.config import implied
from mlcbench.config.choices import Choices
from mlcbench.config.sweep import single_cell
from mlcbench.runner.plan import wanted_rows
from mlcbench.runner.sources import load_sources

EXAMPLES = Path(__file__).with_name("examples")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (EXAMPLES / page).read_text("utf-8"), re.M | re.S)


COMMANDS = [
    shlex.split(line.removeprefix("$ "), comments=True)[1:]
    for page in sorted(EXAMPLES.iterdir())
    for block in blocks(page.name, "console")
    for line in block.replace("\\\n", " ").splitlines()
    if line.removeprefix("$ ").startswith("mlcbench run")
]


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("command", COMMANDS, ids=" ".join)
def test_the_commands_that_need_downloads_or_minutes_are_still_understood(command):
    assert main([*command, "--cfg", "job"]) == 0


def test_the_readmes_commands_run():
    rng = np.random.default_rng(0)
    pd.DataFrame(rng.integers(0, 2, (40, 5)), columns=["x", "y", "happy", "sad", "calm"]).to_csv(
        "songs.csv", index=False
    )
    ours = [command for command in COMMANDS if {"dataset.path=songs.csv", "base=sklearn"} & set(command)]
    assert len(ours) == 2
    for command in ours:
        assert main([*command, "max_rows=60", "cv.folds=2", "backend=inline"]) == 0


def test_the_config_files_of_the_docs_run():
    files = {"correction/share": "python.txt", "experiment/mine": "configuration.txt"}
    for name, page in files.items():
        Path("my_conf", name).parent.mkdir(parents=True)
        Path("my_conf", f"{name}.yaml").write_text(blocks(page, "yaml")[0])
    Path("my_corrections.py").write_text(blocks("python.txt", "python")[2].rpartition("model =")[0])
    line = ["run", "-cd", "my_conf", "dataset=flare", "max_rows=60", "cv.folds=2", "backend=inline"]
    assert main([*line, "correction=share"]) == 0
    assert main(["run", "-cd", "my_conf", "experiment=mine", "--cfg", "job"]) == 0


@pytest.mark.parametrize("old", MOVED)
def test_a_moved_module_keeps_its_old_path(old):
    assert import_module(old) is import_module(MOVED[old])


def test_a_later_key_at_its_default_changes_no_hash(monkeypatch):
    def hashes(**later):
        Path("conf/base").mkdir(parents=True, exist_ok=True)
        Path("conf/base/mine.yaml").write_text(
            json.dumps({"estimator": {"_target_": "mlcbench.TunedKNN"}} | later)
        )
        cell = single_cell(["dataset=flare", "cv.strategy=shuffle", "base=mine"], Choices(Path("conf")))
        row = wanted_rows(load_sources([cell], print)[0])[0].row
        return row["key"], row["parts"]

    monkeypatch.setitem(implied.LATER_KEYS, "base", {"retune": False})
    assert hashes() == hashes(retune=False) != hashes(retune=True)
