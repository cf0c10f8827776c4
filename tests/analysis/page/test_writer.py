"""A report that is stopped leaves one whole report behind."""

import os
import signal
import subprocess
import sys

import pytest

from mlcbench.analysis.page.document import Listing, Section
from mlcbench.analysis.page.writer import write_page

# Writes the "new" report. The hook sends a kill to the process's whole group at a given step.
WRITE = """
import os, resource, signal, sys
from pathlib import Path
from mlcbench.analysis.page.document import Listing, Section
from mlcbench.analysis.page.writer import write_page

def hook(event, arguments):
    if event == "open" and str(arguments[0]).endswith("c.txt"):
        os.killpg(0, signal.SIGKILL)

{trouble}
listings = [Listing(name + ".txt", "", "", "new") for name in "bc"]
write_page(Path(sys.argv[1]), "new", "", [Section("new", listings)])
"""


def write(folder, age, names):
    write_page(folder, age, "", [Section(age, [Listing(f"{name}.txt", "", "", age) for name in names])])


def contents(folder):
    names = [path.relative_to(folder) for path in folder.rglob("*") if path.is_file()]
    return {name: (folder / name).read_bytes() for name in names if not str(name).startswith(".")}


@pytest.mark.parametrize(
    ("trouble", "code", "left"),
    [
        ("sys.addaudithook(hook)", -signal.SIGKILL, "old"),
        ("resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))", 1, "old"),
        (
            "import subprocess; subprocess.Popen.communicate = lambda _: os.killpg(0, 9)",
            -signal.SIGKILL,
            "new",
        ),
    ],
    ids=["killed while writing", "no room for the page", "killed while the files are moved"],
)
def test_a_stopped_report_leaves_a_whole_one(tmp_path, trouble, code, left):
    write(tmp_path / "new", "new", "bc")
    for name in ("old", "report"):
        write(tmp_path / name, "old", "ab")
    for name in ("new", "old", "report"):
        (tmp_path / name / "text/mine.txt").write_text("mine")
    command = [sys.executable, "-c", WRITE.format(trouble=trouble), tmp_path / "report"]
    # The output ends when the last process that inherited it does.
    done = subprocess.run(command, capture_output=True, start_new_session=True)
    assert done.returncode == code, done.stderr
    assert contents(tmp_path / "report") == contents(tmp_path / left)
    write(tmp_path / "report", "new", "bc")
    assert contents(tmp_path / "report") == contents(tmp_path / "new")
    assert sorted(os.listdir(tmp_path / "report")) == sorted(os.listdir(tmp_path / "new"))
