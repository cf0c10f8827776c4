import subprocess
import sys

import pytest
import yaml

from mlcbench.cli import COMMANDS, main


@pytest.mark.parametrize("arguments", [["--help"], ["run", "--help"]])
def test_help_loads_no_heavy_library(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "mlcbench", *arguments]
    ended = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in ended.stderr.splitlines()}
    assert "argparse" in imported
    assert not imported & {"numpy", "pandas", "sklearn", "numba", "matplotlib"}
    assert "usage: mlcbench" in ended.stdout


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help(name, capsys):
    with pytest.raises(SystemExit) as ended:
        main([name, "--help"])
    assert ended.value.code == 0
    assert f"usage: mlcbench {name}" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "base=j84"], "j48"),
        (["run", "+correction.typo=1"], "typo"),
        (["run", "+backend.typo=1"], "keys of backend local"),
        (["run", "-m", "hydra/launcher=typo"], "joblib"),
        (["run", "hydra/launcher=joblib"], "Add -m"),
        (["run", "hydra.mode=MULTIRUN"], "not supported"),
        (["run", "--config-dir", "nowhere"], "not a folder"),
        (["status", "nowhere"], "no metrics/ folder"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(arguments, message, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(arguments) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not list(tmp_path.iterdir())


def test_cfg_prints_each_resolved_config(capsys):
    assert main(["run", "base=nb", "-m", "seed=1,2", "--cfg", "job", "output=runs/${seed}"]) == 0
    configs = list(yaml.safe_load_all(capsys.readouterr().out))
    assert [(c["output"], c["base"]["name"]) for c in configs] == [("runs/1", "nb"), ("runs/2", "nb")]
