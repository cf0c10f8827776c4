"""The folders that releases f88ae3b (format 1) and 79395c7 (format 2) wrote open whole, and are reused.

In each, the rows of yeast are those of one experiment. Those of flare hold a failure and superseded rows.
"""

import itertools
import json
import os
import shutil
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from mlcbench.analysis.page import writer
from mlcbench.cli import main
from mlcbench.config.choices import Choices
from mlcbench.config.methods import gives_margins
from mlcbench.config.sweep import single_cell
from mlcbench.results.reader import DamagedFile, read_metrics_file
from mlcbench.results.schema import ALL_CRITERIA, FORMAT_VERSION, IDS, SCHEMA
from mlcbench.versions import VERSIONS

pytestmark = pytest.mark.long

HERE = Path(__file__).resolve().parent
MLKNN = ["transformation=mlknn", "-m", "rules=none,irar"]  # four rows of either experiment
RENAMED = {"brier_loss": "own_brier_loss"}  # a user's criterion, whose name is now that of a built-in one


class Release(NamedTuple):
    folder: str
    experiment: str
    n_rows: int  # of the experiment
    strategy: str  # the release's default
    status: str
    report_options: list[str]
    own_criteria: list[str]

    def run(self, *overrides):
        return main(
            ["run", "-cd", str(HERE / "conf"), f"experiment={self.experiment}", "backend=inline", *overrides]
        )


FORMAT_1 = Release("format1", "released", 20, "iterative", "32 done, 2 failed, 0 pending", [], [])
FORMAT_2 = Release(
    "format2",
    "released2",
    14,
    "stratified",
    "18 done, 2 failed, 0 pending",
    ["--compare", "method", "--where", "dataset=yeast"],
    ["own_brier_loss"],
)
only_format_1 = pytest.mark.parametrize("release", [FORMAT_1], ids=["format1"])
only_format_2 = pytest.mark.parametrize("release", [FORMAT_2], ids=["format2"])


@pytest.fixture(params=[FORMAT_1, FORMAT_2], ids=lambda release: release.folder)
def release(request):
    return request.param


@pytest.fixture(autouse=True)
def old(release, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(writer, "render", lambda draw: {"svg": b'<svg width="1pt" height="1pt"/>'})
    shutil.copytree(HERE / release.folder, "old")
    shutil.copy(HERE / "users_code.py", ".")


def table(folder, name="metrics"):
    """The rows of the release's experiment."""
    rows = pd.read_parquet(Path(folder, name))
    rows = rows[(rows["dataset"] == "yeast") & ~rows["method"].str.startswith("native")]
    return rows.sort_values(list(IDS), kind="stable", ignore_index=True)


def assert_rows_kept(release, folder):
    old = table(HERE / release.folder).drop(columns=["format_version", "parts"])
    old = old.rename(columns=RENAMED).set_index("key")
    assert_frame_equal(table(folder).set_index("key").loc[old.index, old.columns], old)


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in Path(folder).rglob("*")}


def assert_reports_as_released(release, report):
    """FOLDER-means.csv holds the means tables of the release's own report. Each is of one dataset."""
    expected = pd.read_csv(HERE / f"{release.folder}-means.csv").replace(RENAMED)
    expected["table"] = expected["table"].str.replace("(?<!linear)-svm-", "-paper-s-svm-", regex=True)
    for name, rows in expected.groupby("table"):
        path = Path(report, "tables", name)
        if not path.exists():  # a group that is a leaderboard
            path = path.with_name(name.replace("means", "criteria"))
        found = pd.read_csv(path).set_index("method")
        cells = list(zip(rows["method"], rows["criterion"], strict=True))
        assert [found.loc[method, c] for method, c in cells] == pytest.approx(list(rows["value"]), rel=1e-9)
        assert [found.loc[method, f"{c} sd"] for method, c in cells] == pytest.approx(
            list(rows["sd"]), rel=1e-9
        )


def test_status_report_compact_and_merge_read_it_as_it_is(release, capsys, monkeypatch):
    before, access = contents("old"), os.access
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK and access(path, mode))  # root too
    assert (
        main(["status", "old"])
        == main(["report", "old", *release.report_options])
        == main(["compact", "old", "small"])
        == 0
    )
    assert main(["merge", "old", "small", "-o", "both"]) == 0
    assert contents("old") == before
    printed = capsys.readouterr().out
    assert release.status in printed and "2 superseded results are kept" in printed
    assert_reports_as_released(release, "old_report")
    for copy in ("small", "both"):
        assert_rows_kept(release, copy)
        assert set(pd.read_parquet(f"{copy}/metrics")["key"]) == set(pd.read_parquet("old/metrics")["key"])
        for name in ("predictions", "label_counts", "threshold_curves", "rule_scores"):
            assert_frame_equal(table(copy, name), table("old", name).assign(condition="{}"))


def test_a_run_migrates_it_and_computes_only_the_new_method(release, capsys):
    assert release.run("output=old", *MLKNN, "threshold=scut,fixed") == 0
    assert "4 reused, 4 to compute" in capsys.readouterr().out
    assert_rows_kept(release, "old")
    for path in Path("old/metrics").iterdir():
        stored = pd.read_parquet(path)
        assert list(stored) == SCHEMA.names + release.own_criteria
        assert set(stored["format_version"]) == {FORMAT_VERSION}


def test_the_rows_are_reused_and_completed_to_those_of_a_fresh_run(release, capsys):
    own = [f"+criteria.{name}=users_code.absolute_error" for name in release.own_criteria]
    assert release.run("output=old", *own) == 0
    printed = capsys.readouterr().out
    n_saved = pd.read_parquet("old/predictions")["key"].nunique()  # also of rows that it does not name
    assert f"{n_saved} stored results gain criteria from their saved predictions" in printed
    assert f"{release.n_rows} reused, 0 to compute" in printed
    assert release.run("output=fresh", f"cv.strategy={release.strategy}", *own) == 0
    migrated, fresh = table("old"), table("fresh")
    described = ["key", "method", "variant", "label", "origin", "zero_division", "condition"]
    assert_frame_equal(migrated[described], fresh[described])
    numbers = [*ALL_CRITERIA, *release.own_criteria]
    assert migrated["brier_loss"].notna().all()
    assert_frame_equal(migrated[numbers], fresh[numbers], rtol=1e-9)  # another processor wrote the old scores
    for old, new in zip(map(json.loads, migrated["parts"]), map(json.loads, fresh["parts"]), strict=True):
        # A released row has no record of what its criteria used.
        assert old == {name: new[name] for name in new if name in old or not name.startswith("measured/")}


def test_todays_default_rule_sets_the_rows_aside_until_mulan_is_asked_for(release, capsys):
    assert release.run("output=old", *MLKNN, "zero_division=skip") == 0
    printed = capsys.readouterr().out
    assert "0 reused, 4 to compute" in printed and "Some were scored with zero_division=mulan" in printed
    assert release.run("output=old") == 0
    assert f"{release.n_rows} reused, 0 to compute" in capsys.readouterr().out
    assert_rows_kept(release, "old")


@only_format_2
def test_a_users_criterion_gives_its_name_up_and_keeps_its_values(release, capsys):
    assert release.run("output=old", "+criteria.brier_loss=users_code.absolute_error") == 2
    assert "criteria.brier_loss: choose a name" in capsys.readouterr().err
    assert release.run("output=old") == 0
    errors = table("old", "predictions").eval("error = score - truth").groupby("key")["error"]
    rows = table("old").set_index("key").sort_index()
    np.testing.assert_allclose(rows["own_brier_loss"], errors.agg(lambda error: error.abs().mean()))
    np.testing.assert_allclose(rows["brier_loss"], errors.agg(lambda error: (error**2).mean()))


@only_format_2
@pytest.mark.parametrize("seed", [0, 1])
def test_rows_of_a_users_class_from_before_it_was_seeded_are_superseded(release, capsys, seed):
    assert release._replace(experiment="released2_native").run("output=old", f"seed={seed}") == 0
    assert ": 0 reused" in capsys.readouterr().out
    assert release.run("output=old") == 0
    rows = pd.read_parquet("old/metrics").query("transformation == 'native'")
    assert rows["seed"].tolist() == [seed] * 2 and rows["parts"].str.contains("version/own_class").all()


@pytest.fixture
def as_built_in(monkeypatch):
    """Have the user's class of format2/ stand for one that a built-in choice names."""
    monkeypatch.setattr("mlcbench.versions._BUILT_IN_TARGETS", {"users_code.NearestRows"})


@only_format_2
@pytest.mark.usefixtures("as_built_in")
@pytest.mark.parametrize("has_margins", [False, True])
def test_rows_of_a_built_in_class_are_reused_unless_it_has_margins(release, capsys, monkeypatch, has_margins):
    if has_margins:  # an edit of the class would change its key
        monkeypatch.setattr("mlcbench.config.methods.gives_margins", lambda method: True)
    for n_reused in (0 if has_margins else 2, 2):
        assert release._replace(experiment="released2_native").run("output=old") == 0
        assert f": {n_reused} reused" in capsys.readouterr().out


@only_format_2
@pytest.mark.usefixtures("as_built_in")
def test_rows_with_tied_margins_do_not_come_back_under_another_command(release, capsys, monkeypatch):
    monkeypatch.setattr("mlcbench.config.methods.gives_margins", lambda method: True)
    assert release._replace(experiment="released2_native").run("output=old", "seed=1") == 0
    assert "2 stored results no longer hold" in capsys.readouterr().out
    assert release.run("output=old") == 0
    assert set(pd.read_parquet("old/metrics").query("transformation == 'native'")["seed"]) == {1}


@pytest.mark.parametrize(
    ("overrides", "expected"),
    [
        ("base=sklearn", True),
        ("base=sklearn transformation=custom", True),
        ("base=forest", False),
        (
            "base=sklearn transformation=native base.estimator._target_=sklearn.tree.DecisionTreeClassifier",
            False,
        ),
    ],
)
def test_which_methods_have_margins(overrides, expected):
    assert gives_margins(single_cell(overrides.split(), Choices()).method) == expected


@only_format_2
def test_rows_without_predictions_say_how_to_get_the_new_criteria(release, capsys):
    line = [
        "run",
        "dataset=flare",
        "base=nb",
        "cv.folds=2",
        "zero_division=mulan",
        "backend=inline",
        "output=old",
    ]
    assert main([*line, "max_rows=50"]) == 0  # the superseded rows
    printed = capsys.readouterr().out
    assert "2 reused, 0 to compute" in printed and "2 results of an earlier release lack" in printed
    assert main([*line, "max_rows=50", "save_predictions=true"]) == 0
    assert pd.read_parquet("old/metrics").query("dataset == 'flare'")["brier_loss"].count() == 2


def test_a_kill_at_any_step_of_the_migration_loses_nothing(release, monkeypatch, capsys, thorough):
    rename = Path.replace
    for step in itertools.count(0, 5 if thorough else 15):  # odd, as a file takes two steps
        shutil.copytree("old", folder := f"out{step}")
        calls = itertools.count()

        def killed(path, target, step=step, calls=calls):
            if next(calls) == step:
                raise KeyboardInterrupt
            return rename(path, target)

        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", killed)
            if release.run(f"output={folder}") == 0:
                break
        capsys.readouterr()
        assert main(["status", folder]) == release.run(f"output={folder}") == 0
        printed = capsys.readouterr().out
        assert f"{release.n_rows} reused, 0 to compute" in printed and "damaged" not in printed
        assert_rows_kept(release, folder)
        assert table(folder)["brier_loss"].count() == release.n_rows
    assert step > 30


def test_a_half_migrated_folder_reports_the_same(release):
    assert main(["compact", "old", "new"]) == 0
    moved = next(Path("old/metrics").iterdir())
    keys = pd.read_parquet(moved)["key"]
    pd.read_parquet("new/metrics").loc[lambda rows: rows["key"].isin(keys)].to_parquet(moved, index=False)
    assert main(["report", "old", *release.report_options]) == 0
    assert_reports_as_released(release, "old/report")


def test_a_new_version_of_a_part_supersedes_only_the_old_rows_that_used_it(release, monkeypatch):
    before = table("old")
    monkeypatch.setitem(VERSIONS, "knn", VERSIONS["knn"] + 1)
    assert release.run("output=old", *MLKNN) == 0
    assert set(before["key"]) - set(table("old")["key"]) == set(before.query("base == 'knn'")["key"]) != set()


def test_a_merge_with_todays_rows_keeps_their_times_and_criteria(release):
    assert release.run(f"cv.strategy={release.strategy}", *MLKNN, "output=new") == 0
    assert main(["merge", "old", "new", "-o", "both"]) == 0
    both = table("both").set_index("key")
    assert len(both) == release.n_rows
    assert (
        both.loc[table("new")["key"], ["alone_seconds", "brier_loss", *release.own_criteria]]
        .notna()
        .all(axis=None)
    )


def test_a_flipped_bit_stops_the_report(capsys):
    path = next(Path("old/metrics").iterdir())
    content = bytearray(path.read_bytes())
    content[30] ^= 1
    path.write_bytes(content)
    assert main(["report", "old"]) == 2
    assert f"{path}: it is damaged" in capsys.readouterr().err


@only_format_1
def test_no_flipped_bit_changes_a_value_unnoticed():
    source = min(Path("old/metrics").iterdir())
    content, expected = source.read_bytes(), read_metrics_file(source)[0].to_pandas()
    noticed = 0
    for bit in np.random.default_rng(0).choice(8 * len(content), 600, replace=False):
        flipped = bytearray(content)
        flipped[bit // 8] ^= 1 << bit % 8
        source.write_bytes(flipped)
        try:
            assert read_metrics_file(source)[0].to_pandas().equals(expected), bit
        except DamagedFile:
            noticed += 1
    assert noticed > 100
