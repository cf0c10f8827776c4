"""A real one-node Slurm of the test's own, on 127.0.0.1. `make test-slurm` runs this, as root."""

import getpass
import os
import signal
import socket
import subprocess
import time
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest
from pandas.testing import assert_frame_equal

pytest.importorskip("dask_jobqueue")

from runner.slurm_checks import check_only_the_key_lets_in, files_with

from mlcbench.runner.backends import slurm_commands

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
PartitionName=unlisted Nodes=node Hidden=YES
"""
SLURM = ("backend=slurm", "backend.host=127.0.0.1", "backend.max_jobs=2")
# With any of these, squeue lists none of the test's jobs, or scancel spares them.
FILTERS = {
    "SQUEUE_STATES": "SUSPENDED",
    "SQUEUE_PARTITION": "main",
    "SQUEUE_NAMES": "other",
    "SQUEUE_USERS": "nobody",
    "SCANCEL_PARTITION": "main",
    "SCANCEL_STATE": "SUSPENDED",
}


def ask(*command):
    unfiltered = {name: value for name, value in os.environ.items() if name not in FILTERS}
    return subprocess.run(command, env=unfiltered, capture_output=True, text=True).stdout.split()


def jobs(state="PENDING,RUNNING"):
    return ask("squeue", "--all", "--noheader", "--format=%i", f"--states={state}")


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
        ask("scancel", f"--user={os.getuid()}")
        while jobs("RUNNING,COMPLETING"):
            time.sleep(0.5)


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


def test_a_client_with_no_key_is_refused_and_the_run_equals_the_local_one(project, start):
    project.run("output=local", "cache.size_gb=0")
    project.trap("wait")
    process = start(*project.arguments(*SLURM, "n_jobs=1"))
    project.wait_until(lambda: project.pids("waiting"))
    secret = check_only_the_key_lets_in(process.pid, project.pids("waiting")[0], "out")
    script = "".join(ask("scontrol", "write", "batch_script", *jobs(), "-"))
    assert "--tls-key=" in script and secret not in script
    project.trap(None)
    assert process.wait(300) == 0, Path("said").read_text()
    assert_frame_equal(project.numbers(), project.numbers("local"), check_exact=True)
    assert project.cli("compact", "out", "copy").code == 0
    assert not files_with(secret, project.home)


def test_a_waiting_job_is_found_and_cancelled_whatever_the_variables(project, start, monkeypatch):
    for name, value in (FILTERS | {"SBATCH_MEM_PER_NODE": "1G", "SBATCH_PARTITION": "main"}).items():
        monkeypatch.setenv(name, value)
    settings = "backend.queue=unlisted", "backend.memory=8G", "backend.directives=[--hold]", "n_jobs=1"
    process = start(*project.arguments(*SLURM, *settings))
    project.wait_until(lambda: "its reason is JobHeld" in Path("said").read_text())
    assert ask("squeue", "--all", "--noheader", "--format=%P %m") == ["unlisted", "8G"]
    process.send_signal(signal.SIGINT)
    assert process.wait(120) == 130
    assert Path("said").read_text().count("Submitted Slurm job") == 1
    assert not jobs()


@pytest.mark.parametrize(
    ("memory", "to_slurm"), [("8G", "8G"), ("8GB", "8GB"), (3000, "3000"), ("2048000k", "2048000k"), (0, "0")]
)
def test_memory_is_read_as_slurm_reads_it(memory, to_slurm):
    ids = [
        ask("sbatch", "--parsable", "--hold", f"--mem={size}", "--wrap=true")[0]
        for size in (slurm_commands.memory_size(memory), to_slurm)
    ]
    ours, slurms = ask("squeue", "--noheader", "--format=%m", f"--jobs={','.join(ids)}")
    ask("scancel", *ids)
    assert ours == slurms


@pytest.mark.parametrize("ids", [["900001"], ["900001", "900002"]])
def test_jobs_that_slurm_has_forgotten_have_ended(ids):
    forgotten = [slurm_commands.Job(number, "") for number in ids]
    assert all(status.state in slurm_commands.ENDED for status in slurm_commands.statuses(forgotten).values())
    slurm_commands.cancel(forgotten)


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
    process = start(*project.arguments("backend=slurm", "n_jobs=1"))  # the host's name is loopback here
    project.wait_until(project.pids)
    ours = [psutil.Process(process.pid), fit := psutil.Process(project.pids()[0]), fit.parent()]
    assert {c.laddr.ip for p in ours for c in p.net_connections() if c.status == "LISTEN"} == {"127.0.0.1"}
    process.send_signal(stop)
    assert process.wait(120) == (130 if stop == signal.SIGINT else -9)
    assert "Traceback" not in Path("said").read_text()
    project.wait_until(lambda: not jobs("PENDING,RUNNING,COMPLETING"))
    assert not psutil.wait_procs(ours, timeout=20)[1]
    assert not list(Path("out/logs").glob("*.pem"))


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
