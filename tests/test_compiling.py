import os
import shutil
import subprocess
import sys
from pathlib import Path

import mlcbench

CALLEE = "from mlcbench.compiling import compiled\n@compiled()\ndef inner(): return {}\n"
CALLER = "from mlcbench.callee import inner\n" + CALLEE.replace("inner", "outer").format("inner()")
PRINT = "from mlcbench.caller import outer; print(outer(), sum(outer.stats.cache_hits.values()))"


def test_an_edit_of_a_called_function_renews_its_callers(tmp_path):
    package = tmp_path / "mlcbench"
    package.mkdir()
    for name in ("compiling.py", "paths.py"):
        shutil.copy(Path(mlcbench.__file__).with_name(name), package)
    (package / "__init__.py").touch()
    (package / "caller.py").write_text(CALLER)

    def value_and_hits(value):
        (package / "callee.py").write_text(CALLEE.format(value))
        environment = os.environ | {"PYTHONPATH": str(tmp_path)}
        return subprocess.check_output([sys.executable, "-c", PRINT], env=environment, text=True).split()

    assert [value_and_hits(value) for value in (1, 1, 20)] == [["1", "0"], ["1", "1"], ["20", "0"]]
