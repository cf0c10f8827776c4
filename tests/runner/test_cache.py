import os

import numpy as np
from pandas.testing import assert_frame_equal

from mlcbench.runner.fit_cache import DiskCache, fits_dir

SIX = ("-m", "correction=none,bmc,scm", "threshold=scut,fixed")


def test_a_sweep_fits_the_base_classifiers_once(project):
    project.run(*SIX, "cache.size_gb=0")
    assert len(project.pids()) == 3 * 3 * 12  # folds, labels, fits per binary problem
    assert not fits_dir().exists()


def test_later_commands_take_the_fits_from_the_cache(project):
    project.run("correction=scm")
    fits = len(project.pids())
    assert "3 of 3 tasks took their base fits from the cache" in project.run(*SIX, "rules=none,irar").out
    assert len(project.pids()) == fits
    project.run("correction=scm", "+base.estimator.var_smoothing=0.1")
    assert len(project.pids()) == 2 * fits
    assert "Removed 6 files" in project.cli("cache", "clear").out
    assert not list(fits_dir().iterdir())


def test_a_damaged_or_unwritable_cache_costs_only_time(project):
    project.run()
    for path in fits_dir().iterdir():
        path.write_bytes(path.read_bytes()[:200])
    project.run("output=again")
    assert_frame_equal(project.numbers("again"), project.numbers())
    project.cli("cache", "clear")
    fits_dir().rmdir()
    fits_dir().write_text("in the way")
    assert "Cannot write to the cache" in project.run("output=third").out
    assert_frame_equal(project.numbers("third"), project.numbers())


def test_the_bound_drops_what_was_unused_for_longest(project):
    cache = DiskCache("scope", max_bytes=20_000)
    for part in "ab":
        cache.save(part, {"values": np.zeros(1000)})
    for path in fits_dir().iterdir():
        os.utime(path, (0, 0))
    cache.load("a")
    cache.save("c", {"values": np.ones(1000)})
    cache.save("too large", {"values": np.ones(3000)})
    assert [part for part in ("a", "b", "c", "too large") if cache.load(part)] == ["a", "c"]
    assert sum(path.stat().st_size for path in fits_dir().iterdir()) <= 20_000


def test_a_shared_cache_is_seldom_listed_and_spares_files_being_written(project, monkeypatch):
    cache, listings, scandir = DiskCache("scope", max_bytes=200_000), [], os.scandir
    fits_dir().mkdir(parents=True)
    (partial := fits_dir() / ".another.partial").write_bytes(bytes(10**6))
    monkeypatch.setattr(os, "scandir", lambda folder: listings.append(folder) or scandir(folder))
    for part in range(200):
        cache.save(str(part), {"values": np.zeros(100)})
    assert 1 < len(listings) < 10
    assert partial.exists()
    assert 150_000 < sum(path.stat().st_size for path in fits_dir().glob("*.npz")) <= 200_000
