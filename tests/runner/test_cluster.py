"""A real Dask scheduler on loopback, with two worker processes."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from pandas.testing import assert_frame_equal

distributed = pytest.importorskip("distributed")
dask = pytest.importorskip("dask")


@pytest.fixture
def on_dask(project, tmp_path):
    """The overrides for a cluster whose workers have neither the project's folder nor its cache."""
    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    os.chdir(elsewhere)
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 1}),  # fewer deaths to wait for
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            local_directory=str(elsewhere),
            env={"MLCBENCH_CACHE": str(elsewhere)},
        ) as cluster,
    ):
        os.chdir(project.home)
        yield "backend=dask", f"backend.address={cluster.scheduler_address}"


def test_dask_gives_the_local_metrics_when_workers_die(project, on_dask):
    line = ("-m", "threshold=scut,fixed", "transformation=br,lpw", "cache.size_gb=0")
    project.run(*line, "output=local")
    project.run(*line, *on_dask, "output=calm")
    assert len(set(project.pids()) - {os.getpid()}) == 2
    assert_frame_equal(project.numbers("calm"), project.numbers("local"), check_exact=True)

    def kill_a_busy_worker():
        try:
            project.wait_until(lambda: project.pids("waiting"))
            os.kill(project.pids("waiting")[0], signal.SIGKILL)
        finally:
            project.trap(None)

    project.trap("wait")
    with ThreadPoolExecutor() as threads:
        killing = threads.submit(kill_a_busy_worker)
        project.run(*line, *on_dask, "output=killed")
        killing.result()
    assert_frame_equal(project.numbers("killed"), project.numbers("local"), check_exact=True)

    project.trap("die")
    assert "The worker died" in project.run(*on_dask, "cache.size_gb=0", code=1).out
    expected = project.numbers("local").query("transformation == 'br' and threshold == 'scut' and fold > 0")
    assert_frame_equal(project.numbers(), expected.reset_index(drop=True))


def test_dask_needs_an_address(project):
    assert "backend.address=" in project.run("backend=dask", code=2).err
