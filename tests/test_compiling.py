import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import mlcbench

CALLEE = "from mlcbench.compiling import compiled\n@compiled()\ndef inner(): return {}\n"
CALLER = "from mlcbench.callee import inner\n" + CALLEE.replace("inner", "outer").format("inner()")
PRINT = "from mlcbench.caller import outer; print(outer(), sum(outer.stats.cache_hits.values()))"


@pytest.fixture
def value_and_hits(tmp_path):
    """Calls a compiled function in a new process, after giving the function that it calls this value."""
    package = tmp_path / "mlcbench"
    package.mkdir()
    for name in ("compiling.py", "files.py", "paths.py"):
        shutil.copy(Path(mlcbench.__file__).with_name(name), package)
    (package / "__init__.py").touch()
    (package / "caller.py").write_text(CALLER)

    def call(value):
        (package / "callee.py").write_text(CALLEE.format(value))
        environment = os.environ | {"PYTHONPATH": str(tmp_path), "NUMBA_CACHE_DIR": ""}
        return subprocess.check_output([sys.executable, "-c", PRINT], env=environment, text=True).split()

    return call


def test_an_edit_of_a_called_function_or_damage_renews_its_callers(value_and_hits, tmp_path):
    assert [value_and_hits(value) for value in (1, 1, 20)] == [["1", "0"], ["1", "1"], ["20", "0"]]
    for path in tmp_path.rglob("*.nbc"):
        content = path.read_bytes()
        path.write_bytes(content[:1000] + bytes(500) + content[1500:])
    assert value_and_hits(20) == ["20", "0"]


def test_the_import_works_where_nothing_is_writable(tmp_path):
    # Permission bits do not stop root, which CI may be; a file in a folder's place does.
    source = Path(mlcbench.__file__).parent
    shutil.copytree(source, tmp_path / "mlcbench", ignore=shutil.ignore_patterns("__pycache__"))
    for path in (tmp_path / "mlcbench").rglob("__init__.py"):
        path.with_name("__pycache__").touch()
    (tmp_path / "home").touch()
    places = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "MLCBENCH_CACHE"), str(tmp_path / "home"))
    environment = os.environ | places | {"PYTHONPATH": str(tmp_path), "NUMBA_CACHE_DIR": ""}
    code = "import mlcbench.corrections as c; from mlcbench import C45Classifier; print(c.__file__)"
    ended = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True)
    assert ended.stdout.startswith(str(tmp_path)), ended.stderr
