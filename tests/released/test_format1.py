"""The folder that release f88ae3b wrote opens whole, and its rows are reused."""

import itertools
import json
import os
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from mlcbench.analysis.page import writer
from mlcbench.cli import main
from mlcbench.results.reader import DamagedFile, read_metrics_file
from mlcbench.results.schema import FORMAT_VERSION, IDS, SCHEMA
from mlcbench.versions import VERSIONS

HERE = Path(__file__).resolve().parent
RUN = ["run", "-cd", str(HERE / "conf"), "experiment=released", "backend=inline"]


def table(folder, name="metrics"):
    return (
        pd.read_parquet(Path(folder, name)).query("dataset == 'yeast'").sort_values(list(IDS), kind="stable")
    )


def assert_rows_kept(folder):
    old = table(HERE / "format1").drop(columns=["format_version", "parts"]).set_index("key")
    assert_frame_equal(table(folder).set_index("key").loc[old.index, old.columns], old)


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in Path(folder).rglob("*")}


@pytest.fixture(autouse=True)
def old(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(writer, "render", lambda draw: {"svg": b'<svg width="1pt" height="1pt"/>'})
    shutil.copytree(HERE / "format1", "old")


def assert_reports_as_released(report):
    """format1-means.csv holds the means tables of the release's own report."""
    ids = ["table", "dataset", "method", "criterion"]
    expected = pd.read_csv(HERE / "format1-means.csv").set_index(ids)
    tables = [pd.read_csv(path).assign(table=path.name) for path in Path(report).glob("tables/means-*.csv")]
    assert_frame_equal(pd.concat(tables).set_index(ids).loc[expected.index, expected.columns], expected)


def test_status_report_and_compact_read_it_as_it_is(capsys, monkeypatch):
    before, access = contents("old"), os.access
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK and access(path, mode))  # root too
    assert main(["status", "old"]) == main(["report", "old"]) == main(["compact", "old", "small"]) == 0
    assert contents("old") == before
    assert "32 done, 2 failed, 0 pending" in capsys.readouterr().out
    assert_reports_as_released("old_report")
    assert_rows_kept("small")


def test_a_run_migrates_it_and_computes_only_the_new_method(capsys):
    assert main([*RUN, "output=old", "-m", "threshold=scut,fixed"]) == 0
    assert "20 reused, 20 to compute" in capsys.readouterr().out
    assert_rows_kept("old")
    for path in Path("old/metrics").iterdir():
        stored = pd.read_parquet(path)
        assert list(stored) == SCHEMA.names and set(stored["format_version"]) == {FORMAT_VERSION}


def test_a_kill_at_any_step_of_the_migration_loses_nothing(monkeypatch, capsys, thorough):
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
            if main([*RUN, f"output={folder}"]) == 0:
                break
        capsys.readouterr()
        assert main(["status", folder]) == main([*RUN, f"output={folder}"]) == 0
        printed = capsys.readouterr().out
        assert "20 reused, 0 to compute" in printed and "damaged" not in printed
        assert_rows_kept(folder)
    assert step > 30


def test_a_half_migrated_folder_reports_the_same():
    assert main(["compact", "old", "new"]) == 0
    moved = next(Path("old/metrics").iterdir())
    keys = pd.read_parquet(moved)["key"]
    pd.read_parquet("new/metrics").loc[lambda rows: rows["key"].isin(keys)].to_parquet(moved, index=False)
    assert main(["report", "old"]) == 0
    assert_reports_as_released("old/report")


def test_a_new_version_of_a_part_supersedes_only_the_old_rows_that_used_it(monkeypatch):
    monkeypatch.setitem(VERSIONS, "knn", VERSIONS["knn"] + 1)
    assert main([*RUN, "output=old", "transformation=mlknn"]) == 0
    assert set(table("old")["base"]) == {"j48", "none"}


def test_the_migrated_parts_are_those_of_a_fresh_run():
    assert main([*RUN, "output=old"]) == main([*RUN, "output=fresh"]) == 0
    for ours, theirs in zip(table("old")["parts"], table("fresh")["parts"], strict=True):
        assert json.loads(ours) == json.loads(theirs)


def test_a_merge_keeps_the_new_times_of_a_row_that_both_formats_hold():
    assert main([*RUN, "cv.strategy=iterative", "transformation=mlknn", "output=new"]) == 0
    assert main(["merge", "old", "new", "-o", "both"]) == 0
    assert table("both")["alone_seconds"].count() == len(table("new"))


def test_a_flipped_bit_stops_the_report(capsys):
    path = next(Path("old/metrics").iterdir())
    content = bytearray(path.read_bytes())
    content[30] ^= 1
    path.write_bytes(content)
    assert main(["report", "old"]) == 2
    assert f"{path}: it is damaged" in capsys.readouterr().err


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
