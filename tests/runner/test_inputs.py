"""A result depends on the files that its fits read and on the installed code that they ran."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from pandas.testing import assert_frame_equal

import mlcbench

HEAD = """
import functools, json, os, pathlib, subprocess, tempfile, warnings
import numpy as np

HERE = pathlib.Path(__file__).parent

def read(path="params.json"):
    with open(path) as file:
        return json.load(file)

class Model:
    def __init__(self, path=None):
        self.path = path

    def fit(self, X, Y):
        self.column = self.choose()

    def predict_proba(self, X):
        return np.tile(1 / (1 + np.exp(-X[:, [self.column]])), 3)

class Plain(Model):
    def choose(self):
        return 0
"""
READS = {
    "in fit": "def choose(self): return read()",
    "at import": "COLUMN = read()\n    def choose(self): return self.COLUMN",
    "once in a constructor": (
        "def __init__(self):\n        Mine.kept = Mine.kept if hasattr(Mine, 'kept') else read()\n"
        "    def choose(self): return self.kept"
    ),
    "through a cache": "kept = staticmethod(functools.cache(read))\n    def choose(self): return self.kept()",
    "through a library": "def choose(self): return int(np.loadtxt(HERE / 'params.json'))",
    "in a thread": (
        "def choose(self):\n        from concurrent.futures import ThreadPoolExecutor\n"
        "        with ThreadPoolExecutor() as pool: return pool.submit(read).result()"
    ),
}
SCRIBBLES = """
    def choose(self):
        with open("train.log", "a+") as log:
            print(os.getpid(), file=log)
        history = read("history.json") if os.path.exists("history.json") else 0
        pathlib.Path("history.tmp").write_text(str(history + 1))
        os.replace("history.tmp", "history.json")
        np.save("checkpoint.npy", np.array(history))
        np.load("checkpoint.npy")
        subprocess.run(f"echo {history} > answer.json", shell=True)
        read("answer.json")
        with tempfile.TemporaryDirectory() as folder:
            os.mkdir(f"{folder}/inner")
            np.save(f"{folder}/inner/rows.npy", np.zeros(1))
            np.load(f"{folder}/inner/rows.npy")
        for path in ("/proc/self/stat", "/dev/null", ".cache/index"):
            if os.path.exists(path):
                pathlib.Path(path).read_bytes()
        warnings.formatwarning("with its line", UserWarning, __file__, 1)
        import helper
        return 0
"""
NATIVE = "transformation=native", "threshold=fixed", "cv.folds=2"
MINE = (*NATIVE, "base.estimator._target_=mine.Mine")


@pytest.fixture(autouse=True)
def fresh_modules(monkeypatch):
    monkeypatch.setattr("mlcbench.runner.display.Display.results", lambda *arguments, **options: None)
    yield
    for name in ("mine", "helper", "engine", "core"):
        sys.modules.pop(name, None)


def write(path, text):
    """Always with the same time, so that only the content tells."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(str(text))
    os.utime(path, (1e9, 1e9))


def write_class(body, path="mine.py"):
    write(path, f"{HEAD}\nclass Mine(Model):\n    {body}\n")


def losses(project, output="out"):
    return project.table(output=output)["brier_loss"].tolist()


def used(project):
    return {name for parts in project.table()["parts"] for name in json.loads(parts) if name[:5] == "used/"}


def check_follows(project, line, change, cause):
    """After the change, neither the folder nor the cache gives the old numbers."""
    project.run(*line)
    before = losses(project)
    assert "Outdated" not in project.cli("status", "out").out
    assert "2 reused" in project.run(*line).out
    assert "2 of 2 tasks took their base fits from the cache" in project.run(*line, "output=cached").out
    change()
    assert f"with another version of {cause}" in project.cli("status", "out").out
    assert "from the cache" not in project.run(*line, "output=new").out
    assert "0 reused" in project.run(*line).out
    assert losses(project) == losses(project, "new") != before


@pytest.mark.parametrize("way", READS)
def test_a_result_follows_a_file_that_was_read(project, way):
    write_class(READS[way])
    write("params.json", 0)
    check_follows(project, MINE, lambda: write("params.json", 1), "params.json")


def test_a_result_follows_a_file_that_a_config_has_a_library_read(project):
    write_class("def choose(self): return int(self.path)")
    np.save("column.npy", 0)
    line = (*MINE, "+base.estimator.path={_target_:numpy.load,file:column.npy}")
    check_follows(project, line, lambda: np.save("column.npy", 1), "column.npy")


def test_a_file_that_comes_or_goes_counts(project):
    write_class("def choose(self):\n        try: return read()\n        except OSError: return 0")
    check_follows(project, MINE, lambda: write("params.json", 1), "params.json")
    os.remove("params.json")
    project.run(*MINE)
    assert losses(project) == losses(project, "cached")


def test_a_worker_follows_a_file_too(project):
    write_class(READS["in fit"])
    write("params.json", 0)
    project.run(*MINE, "backend=local", "n_jobs=1")
    assert used(project) == {"used/file:params.json", "used/package:numpy"}


def test_an_object_follows_a_file(project):
    write("params.json", 0)
    namespace = {"__name__": "__main__", "__file__": "script.py"}
    exec(f"{HEAD}\nclass Mine(Model):\n    {READS['in fit']}", namespace)

    def run():
        options = "dataset=file", "dataset.path=songs.csv", "dataset.labels=-3", "backend=inline", *NATIVE[1:]
        return mlcbench.benchmark({"Ours": namespace["Mine"]()}, *options, output="out")

    study, before = run(), losses(project)
    write("params.json", 1)
    with pytest.warns(UserWarning, match="another version of params.json"):
        study.leaderboard()
    run()
    assert losses(project) != before


def test_an_edit_spares_the_methods_that_do_not_read_the_file(project):
    write_class("def __init__(self, path): self.kept = read(path)\n    def choose(self): return self.kept")
    write("a.json", 0)
    write("b.json", 1)
    line = ("-m", *MINE, "+base.estimator.path=a.json,b.json")
    project.run(*line)
    write("a.json", 2)
    assert "2 reused, 2 to compute" in project.run(*line).out

    write_class("def choose(self): return read('a.json')")
    line = ("-m", *NATIVE, "base.estimator._target_=mine.Mine,mine.Plain")
    project.run(*line)
    write("a.json", 0)
    assert "2 reused, 2 to compute" in project.run(*line).out


def test_what_a_fit_writes_itself_recomputes_nothing(project):
    write_class(SCRIBBLES.strip())
    write("helper.py", "")
    write("history.json", 0)
    write(".cache/index", 0)
    project.run(*MINE)
    assert used(project) == {"used/package:numpy"}
    write(".cache/index", 1)
    os.remove("checkpoint.npy")
    assert "2 reused" in project.run(*MINE).out
    assert "2 of 2 tasks took their base fits from the cache" in project.run(*MINE, "output=new").out


def test_built_in_methods_depend_on_no_file(project):
    project.run("-m", "base=logistic,forest", "!base.estimator._target_", "cv.folds=2", "threshold=fixed")
    assert not used(project)


def test_an_edit_of_the_file_during_a_run_fails_it(project):
    edit = "subprocess.run('echo 1 > params.json', shell=True)"
    write_class(f"def fit(self, X, Y):\n        self.column = read()\n        len(X) == 31 and {edit}")
    write("params.json", 0)
    out = project.run(*MINE, code=1).out
    assert "OUTDATED: 2 of 2" in out and "params.json" in out
    project.run(*MINE)
    project.run(*MINE, "output=clean", "cache.size_gb=0")
    assert losses(project) == losses(project, "clean")


def test_a_copy_of_a_project_goes_by_its_own_files(project, monkeypatch):
    write_class(READS["through a library"])
    write("params.json", 0)
    project.run(*MINE)
    monkeypatch.chdir(shutil.copytree(project.home, project.home.parent / "copy"))
    assert "2 reused" in project.run(*MINE).out
    write("params.json", 1)
    assert "from the cache" not in project.run(*MINE, f"output={project.home}/new").out
    assert losses(project, "new") != losses(project)


@pytest.fixture
def install(project, monkeypatch):
    """Puts a package where pip would, in place of any earlier version."""
    folder = project.home.parent / "site-packages"
    folder.mkdir()
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def install(name, version, source, **files):
        for earlier in [*folder.glob(f"the_{name}-*"), *folder.glob(f"{name}/__pycache__")]:
            shutil.rmtree(earlier)
        write(folder / f"the_{name}-{version}.dist-info/RECORD", f"{name}/__init__.py,,\n")
        for file, text in (files | {"__init__.py": f"__version__ = {version!r}\n{source}"}).items():
            write(folder / name / file, text)

    return install


@pytest.mark.parametrize(
    "body",
    [
        "import engine\n    def choose(self): return self.engine.COLUMN",
        "def choose(self): return __import__('importlib').import_module('engine').COLUMN",
    ],
)
def test_a_result_follows_an_imported_package(project, install, body):
    write_class(body)
    install("engine", "1.0", "COLUMN = 0")
    check_follows(project, MINE, lambda: install("engine", "2.0", "COLUMN = 1"), "the package engine")


def test_a_result_follows_what_that_package_imports(project, install):
    write_class("def choose(self):\n        import engine\n        return engine.COLUMN")
    install("engine", "1.0", "from core import COLUMN")
    install("core", "1.0", "COLUMN = 0")
    check_follows(project, MINE, lambda: install("core", "1.1", "COLUMN = 1"), "the package core")


def test_a_class_that_is_installed_again_under_its_version_is_run_again(project, install):
    def with_column(column):
        install("engine", "1.0", f"{HEAD}\nclass Mine(Model):\n    def choose(self): return {column}")

    with_column(0)
    line = (*NATIVE, "base.estimator._target_=engine.Mine")
    check_follows(project, line, lambda: with_column(1), "the package engine")


def test_so_is_one_whose_data_file_differs(project, install):
    source = f"{HEAD}\nCOLUMN = read(HERE / 'column')\n"
    source += "class Mine(Model):\n    def choose(self): return COLUMN"
    install("engine", "1.0", source, column=0)
    line = (*NATIVE, "base.estimator._target_=engine.Mine")
    check_follows(project, line, lambda: install("engine", "1.0", source, column=1), "engine/column")


def test_another_package_recomputes_nothing(project, install):
    write_class("import engine\n    def choose(self): return 0")
    install("engine", "1.0", "")
    install("core", "1.0", "")
    project.run(*MINE)
    install("engine", "1.0", "")
    install("core", "2.0", "")
    assert "2 reused" in project.run(*MINE).out


def test_status_and_report_notice_an_edit_where_they_find_the_code(project, monkeypatch, tmp_path):
    write_class(READS["in fit"])
    write("params.json", 0)
    project.run(*MINE)
    write_class("def choose(self): return 1")
    sys.modules.pop("mine")
    monkeypatch.chdir(tmp_path)
    note = "were computed with another version of the module mine."
    assert note in project.cli("status", "project/out").out
    assert note in project.cli("report", "project/out", "--criteria", "hamming_loss").out
    assert note in Path("project/out/report/index.html").read_text()
    assert note in project.cli("compact", "project/out", "small").out
    with pytest.warns(UserWarning, match=note):
        assert len(mlcbench.Study("project/out").metrics) == 2

    shutil.copytree("project/out", "far/out")
    write("far/params.json", "of another project")
    monkeypatch.chdir("far")
    ended = project.cli("status", "out")
    assert (ended.code, "2 done" in ended.out, "Outdated" in ended.out) == (0, True, False)
    assert len(mlcbench.Study("out").leaderboard()) == 1


def test_a_run_of_another_method_supersedes_an_edited_one_and_no_other(project, monkeypatch, tmp_path):
    def methods_after_a_run(output):
        other = "base=prior", "!base.estimator._target_", f"dataset.path={project.home}/songs.csv"
        project.run(*other, *NATIVE[1:], f"output={output}")
        return project.table(output=output)["method"].nunique()

    write_class(READS["in fit"])
    write("params.json", 0)
    project.run(*MINE)
    far = shutil.copytree("out", tmp_path / "far/out")
    monkeypatch.chdir(far.parent)
    write("params.json", 1)
    write("mine/results.txt", "no code")
    assert methods_after_a_run(far) == 2
    write("mine.py", "# of another project")
    assert methods_after_a_run(project.home / "out") == 2

    monkeypatch.chdir(project.home)
    write_class("def choose(self): return 1")
    assert methods_after_a_run("out") == 1
    write_class(READS["in fit"])
    assert methods_after_a_run("out") == 2


def test_two_projects_with_their_own_files_and_packages_share_a_study(project, install, monkeypatch):
    body = "import engine\n    def choose(self): return read()"
    write_class(body)
    write("params.json", 0)
    install("engine", "1.0", "")
    project.run(*MINE)

    monkeypatch.chdir(shutil.copytree(project.home, project.home.parent / "theirs"))
    os.rename("mine.py", "helper.py")
    write("params.json", 1)
    install("engine", "2.0", "")
    line = (*NATIVE, "base.estimator._target_=helper.Mine")
    project.run(*line, "output=own")
    assert "4 results into both" in project.cli("merge", "own", "../project/out", "-o", "both").out
    assert "no longer hold" not in project.run(*line).out
    assert len(mlcbench.Study("out").leaderboard()) == 2

    os.rename("helper.py", "mine.py")
    project.run(*MINE, "output=same")
    ended = project.cli("merge", "same", "../project/out", "-o", "refused")
    assert ended.code == 2 and "params.json differs for" in ended.err


def test_a_library_that_ctypes_loads_counts(project):
    write_class("def choose(self): return 0 * __import__('ctypes').CDLL('./engine.so')._handle")
    shutil.copy(np.random.bit_generator.__file__, "engine.so")
    project.run(*MINE)
    assert "used/file:engine.so" in used(project)


def test_opening_a_file_declares_what_another_program_reads(project):
    answer = "int(subprocess.check_output(['cat', 'params.json']))"
    write_class(f"def choose(self):\n        open('params.json').close()\n        return {answer}")
    write("params.json", 0)
    check_follows(project, MINE, lambda: write("params.json", 1), "params.json")


@pytest.mark.usefixtures("slow")
def test_new_processes_follow_a_file_and_a_package(project, install, tmp_path):
    def run(*overrides):
        command = [
            sys.executable,
            "-B",
            "-m",
            "mlcbench",
            *project.arguments(*MINE, "backend=local", *overrides),
        ]
        subprocess.run(command, env=os.environ | {"PYTHONPATH": str(tmp_path / "site-packages")}, check=True)
        return losses(project)

    write_class("import engine\n    def choose(self): return read() + self.engine.COLUMN")
    write("params.json", 0)
    install("engine", "1.0", "COLUMN = 0")
    first = run()
    write("params.json", 1)
    second = run()
    install("engine", "1.0", "COLUMN = 1")
    assert first != second != run() != first
    run("output=clean", "cache.size_gb=0")
    assert_frame_equal(project.numbers(), project.numbers("clean"))
