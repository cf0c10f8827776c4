"""Which end of a criterion is good: its name settles that, or the command asks."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from reports import loss, report, table

from mlcbench.cli import main

pytestmark = pytest.mark.usefixtures("no_figures")


@pytest.fixture
def winner(tmp_path):
    """Reports on jaccard.csv, where "good" has the higher values, with its criterion under another name."""

    def under(name, *flags):
        path = Path(shutil.copy(Path(__file__).parent / "cases/jaccard.csv", tmp_path))
        path.write_text(path.read_text().replace("jaccard", name))
        if main(["report", str(path), *flags]) == 0:
            return pd.read_csv(tmp_path / "jaccard_report/tables/leaderboard.csv")["method"][0]

    return under


@pytest.mark.parametrize(
    ("name", "best"),
    [("jaccard", "good"), ("ndcg", "good"), ("accuracy", "good"), ("jaccard_loss", "bad"), ("RMSE", "bad")],
)
def test_a_name_settles_the_direction(winner, name, best):
    assert winner(name) == best


@pytest.mark.parametrize(
    "name", ["score", "Güte", "hamming", "1-accuracy", "neg_log_loss", "error reduction"]
)
def test_any_other_name_stops_the_command(winner, name, capsys, tmp_path):
    assert winner(name) is None
    assert "--higher-is-better or --lower-is-better" in capsys.readouterr().err
    assert not (tmp_path / "jaccard_report").exists()


def test_the_options_come_before_the_name(winner):
    assert winner("jaccard", "--lower-is-better") == winner("x", "--lower-is-better", "x") == "bad"
    assert winner("x", "--higher-is-better", "x", "--lower-is-better") == "good"
    assert winner("x", "--higher-is-better", "--lower-is-better") is None


def test_an_own_criterion_with_a_scores_name_must_be_declared(metrics, format_2, folder, capsys):
    rows = metrics(loss)
    run = folder("run", format_2(rows).assign(accuracy=1 - rows["hamming_loss"]))
    assert main(["report", str(run)]) == 2
    assert "Is higher or lower better for 'accuracy'?" in capsys.readouterr().err
    report(run, "--higher-is-better", "accuracy", "--criteria", "accuracy")
    assert table(run, "leaderboard")["title"][0] == "BR / J48 / SCM"
