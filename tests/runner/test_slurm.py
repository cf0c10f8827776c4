"""A real one-node Slurm of the test's own, on 127.0.0.1. `make test-slurm` runs this, as root."""

import getpass
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest
from pandas.testing import assert_frame_equal

pytestmark = pytest.mark.skipif(not os.environ.get("MLCBENCH_TEST_SLURM"), reason="see `make test-slurm`")

CONF = """\
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
SlurmUser={user}
SlurmdUser={user}
AuthType=auth/none
CredType=cred/none
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
ReturnToService=2
KillWait=5
StateSaveLocation={folder}
SlurmdSpoolDir={folder}
SlurmctldPidFile={folder}/controller.pid
SlurmdPidFile={folder}/node.pid
NodeName=node NodeHostname={host} NodeAddr=127.0.0.1 CPUs=2 RealMemory=16000
PartitionName=main Nodes=node Default=YES MaxTime=1-0
"""
SLURM = ("backend=slurm", "backend.host=127.0.0.1", "backend.max_jobs=2")


def ask(*command):
    return subprocess.run(command, capture_output=True, text=True).stdout.split()


def jobs(state="PENDING,RUNNING"):
    return ask("squeue", "--noheader", "--format=%i", f"--states={state}")


@pytest.fixture(scope="module", autouse=True)
def slurm(tmp_path_factory):
    folder, host = tmp_path_factory.mktemp("slurm"), socket.gethostname().partition(".")[0]
    # The daemons listen on the address of the host's name.
    if not socket.gethostbyname(socket.gethostname()).startswith("127."):
        pytest.fail(
            "This host's name is not a loopback address, so others could reach a Slurm with no login."
        )
    with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as other:
        ports = [listener.getsockname()[1] for listener in (one, other)]
    text = CONF.format(host=host, ports=ports, user=getpass.getuser(), folder=folder)
    (folder / "slurm.conf").write_text(text)
    with pytest.MonkeyPatch.context() as patch, ExitStack() as stack:
        patch.setenv("SLURM_CONF", str(folder / "slurm.conf"))
        log = stack.enter_context((folder / "log").open("w"))
        for command in (["slurmctld", "-D"], ["slurmd", "-D", "-N", "node"]):
            daemon = stack.enter_context(subprocess.Popen(command, stdout=log, stderr=log))
            stack.callback(daemon.terminate)
        deadline = time.monotonic() + 60
        while ask("sinfo", "--noheader", "--format=%t") != ["idle"]:
            assert time.monotonic() < deadline, (folder / "log").read_text()
            time.sleep(0.5)
        yield
        ask("scancel", "--partition=main")
        while jobs("RUNNING,COMPLETING"):
            time.sleep(0.5)


@pytest.fixture
def start():
    """Starts a command, whose output goes to the file `said`."""
    with ExitStack() as stack:

        def start(*arguments):
            log = stack.enter_context(open("said", "w"))
            command = [sys.executable, "-m", "mlcbench", *arguments]
            process = stack.enter_context(subprocess.Popen(command, stdout=log, stderr=log))
            stack.callback(process.kill)
            return process

        yield start


def test_smoke_equals_the_local_run_also_when_a_job_is_cancelled(project, start):
    line = ("run", "experiment=smoke", "cache.size_gb=0")
    assert project.cli(*line, "output=local", "backend=inline").code == 0
    assert start(*line, *SLURM, "output=calm", "backend.cores=2").wait(900) == 0, Path("said").read_text()
    assert_frame_equal(project.numbers("calm"), project.numbers("local"), check_exact=True)
    assert not jobs()

    process = start(*line, *SLURM, "output=cancelled")
    project.wait_until(lambda: list(Path("cancelled").glob("metrics/*.parquet")))
    ask("scancel", *jobs())
    assert process.wait(900) == 0, Path("said").read_text()
    assert Path("said").read_text().count("Submitted Slurm job") > 2
    assert_frame_equal(project.numbers("cancelled"), project.numbers("local"), check_exact=True)
    assert not jobs()


def test_a_job_is_replaced_at_its_walltime(project, start):
    project.run("output=local", "cache.size_gb=0")
    project.trap("wait")
    process = start(*project.arguments(*SLURM, "backend.walltime=1", "n_jobs=1"))
    project.wait_until(lambda: project.pids("waiting"))
    project.wait_until(lambda: jobs("TIMEOUT"))
    project.trap(None)
    assert process.wait(300) == 0, Path("said").read_text()
    assert "starting again" in Path("said").read_text()
    assert_frame_equal(project.numbers(), project.numbers("local"), check_exact=True)


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_no_job_outlives_the_command(project, start, stop):
    project.trap("spin")
    # A shell's background jobs ignore Ctrl-C, and so would their children.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    process = start(
        *project.arguments("backend=slurm", "n_jobs=1")
    )  # by the host's name, which is loopback here
    signal.signal(signal.SIGINT, previous)
    project.wait_until(project.pids)
    ours = [psutil.Process(process.pid), fit := psutil.Process(project.pids()[0]), fit.parent()]
    assert {c.laddr.ip for p in ours for c in p.net_connections() if c.status == "LISTEN"} == {"127.0.0.1"}
    process.send_signal(stop)
    assert process.wait(120) == (130 if stop == signal.SIGINT else -9)
    assert "Traceback" not in Path("said").read_text()
    project.wait_until(lambda: not jobs("PENDING,RUNNING,COMPLETING"))
    assert not psutil.wait_procs(ours, timeout=20)[1]


@pytest.mark.parametrize(
    ("setting", "code", "message"),
    [
        ("backend.queue=nowhere", 2, "invalid partition"),
        ("backend.walltime=2-00:00:00", 2, "more than this queue allows"),
        ("backend.prologue=['echo no such module; exit 1']", 1, "no such module"),
    ],
)
def test_jobs_that_cannot_work_end_the_run(project, setting, code, message):
    ended = project.run(*SLURM, setting, code=code)
    assert message in ended.out + ended.err
    assert not jobs()
