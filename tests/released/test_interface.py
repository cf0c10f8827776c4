"""What the docs of release 79395c7 show, beyond the examples that tests/test_docs.py runs."""

import re
import shlex
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mlcbench.cli import main

EXAMPLES = Path(__file__).with_name("examples")
NAMED_MODULES = [
    *("metrics", "rules", "analysis.report", "analysis.results", "analysis.scores", "analysis.comparison"),
    *("analysis.statistics", "analysis.paper.views", "analysis.paper.published"),
]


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
    narrowed = ["dataset=flare"] if "experiment=paper" in command else []  # printing every config is slow
    assert main([*command, *narrowed, "--cfg", "job"]) == 0


def test_the_readmes_commands_run():
    rng = np.random.default_rng(0)
    pd.DataFrame(rng.integers(0, 2, (40, 5)), columns=["x", "y", "happy", "sad", "calm"]).to_csv(
        "songs.csv", index=False
    )
    ours = [command for command in COMMANDS if re.search(r"songs\.csv|LogisticRegression", str(command))]
    assert len(ours) == 2
    for command in ours:
        assert main([*command, "max_rows=60", "cv.folds=2", "backend=inline"]) == 0


def test_the_config_files_of_the_docs_run():
    files = {"correction/share": "python.txt", "experiment/mine": "configuration.txt"}
    for name, page in files.items():
        Path("my_conf", name).parent.mkdir(parents=True)
        Path("my_conf", f"{name}.yaml").write_text(blocks(page, "yaml")[0])
    Path("my_corrections.py").write_text(blocks("python.txt", "python")[-1].rpartition("model =")[0])
    line = ["run", "-cd", "my_conf", "dataset=flare", "max_rows=60", "cv.folds=2", "backend=inline"]
    assert main([*line, "correction=share"]) == 0
    assert main(["run", "-cd", "my_conf", "experiment=mine", "--cfg", "job"]) == 0


@pytest.mark.parametrize("name", NAMED_MODULES)
def test_a_module_that_the_docs_name_keeps_its_path(name):
    assert import_module(f"mlcbench.{name}").__name__ == f"mlcbench.{name}"
