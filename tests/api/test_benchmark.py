"""`mlcbench.benchmark`, as a script or a notebook calls it."""

import importlib
import json
import subprocess
import sys
import threading
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from mlcbench import Dataset, InputError, RunFailed, Study, benchmark, load_dataset
from mlcbench.analysis.sources import source_names
from mlcbench.cli import main

ROOT = Path(__file__).resolve().parents[2]
QUICK = "cv.folds=2", "backend=inline"
FLARE = "dataset=flare", "max_rows=120"
RIDGE = """
import numpy as np

SHIFT = 0.5

def centred(Y):
    return Y - SHIFT

class Ridge:
    def __init__(self, alpha=1.0):
        self.alpha = alpha

    def fit(self, X, Y):
        self.weights = np.linalg.solve(X.T @ X + self.alpha * np.eye(X.shape[1]), X.T @ centred(Y) ** 3)

    def decision_function(self, X):
        return X @ self.weights
"""


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def ridge(source=RIDGE, **arguments):
    """Runs the cell anew."""
    names = {"__name__": "__main__"}
    exec(source, names)
    return names["Ridge"](**arguments)


def losses(study, **where):
    rows = study.metrics.sort_values("fold")
    for column, value in where.items():
        rows = rows[rows[column] == value]
    assert len(rows) == 2
    return rows.filter(regex="_loss$").fillna(-1).to_numpy().tolist()


def runs(study):
    return study.metrics.groupby("method")["run_id"].agg(set).to_dict()


def test_an_edit_recomputes_its_own_rows_only(capsys):
    def run(estimator, *more, output="out"):
        return benchmark({"Ours": estimator, "Other": ridge(alpha=9.0)}, *FLARE, *QUICK, *more, output=output)

    estimator = ridge()
    first = runs(run(estimator))
    assert vars(estimator) == {"alpha": 1.0}
    assert runs(run(ridge("\n\n" + RIDGE))) == first
    seen = [losses(Study("out"), method="Ours")]
    for edited in (
        ridge(RIDGE.replace("0.5", "0.1")),
        ridge(RIDGE.replace("Y - ", "2 * Y - ")),
        ridge(alpha=99),
    ):
        study = run(edited)
        assert runs(study)["Other"] == first["Other"]
        assert losses(study, method="Ours") not in seen
        seen.append(losses(study, method="Ours"))
    assert capsys.readouterr().out == ""


def test_an_object_gives_the_numbers_of_its_class_from_the_shell():
    Path("ridge_module.py").write_text(RIDGE)
    cases = {
        "Plain": (ridge(), "native", "ridge_module.Ridge", "+base.search={alpha:[1,500]} correction=scm"),
        "Sklearn": (
            LogisticRegression(),
            "br",
            "sklearn.linear_model.LogisticRegression",
            "+base.search={C:[0.01,9]}",
        ),
    }
    shared = [*FLARE, *QUICK, "tuning=grid", "threshold=matched", "cache.size_gb=0"]
    for name, (estimator, transformation, target, more) in cases.items():
        own = [f"transformation={transformation}", *more.split()]
        assert (
            main(
                ["run", *own, *shared, "base=sklearn", f"base.estimator._target_={target}", f"output={name}"]
            )
            == 0
        )
        assert losses(benchmark({name: (estimator, *own)}, *shared), method=name) == losses(Study(name))


def test_a_module_that_was_imported_before_its_edit_gives_no_stale_result(monkeypatch):
    monkeypatch.syspath_prepend(".")
    Path("ridge_helper.py").write_text(RIDGE)
    imported = importlib.import_module("ridge_helper")
    importing = RIDGE.replace(
        "    return Y - SHIFT", "    from ridge_helper import SHIFT\n    return Y - SHIFT"
    )
    methods = {
        "Named": "transformation=native base=sklearn base.estimator._target_=ridge_helper.Ridge",
        "Importing": ridge(importing),
    }
    benchmark(methods, *FLARE, *QUICK)
    Path("ridge_helper.py").write_text(RIDGE.replace("0.5", "0.1"))
    study = benchmark(methods | {"Right": ridge(RIDGE.replace("0.5", "0.1"))}, *FLARE, *QUICK)
    assert losses(study, method="Named") == losses(study, method="Importing") == losses(study, method="Right")
    assert sys.modules.pop("ridge_helper") is imported


@pytest.mark.long
def test_a_script_needs_no_main_guard_and_resumes_in_a_new_process():
    call = f"import mlcbench\nmlcbench.benchmark({{'Ours': Ridge()}}, *{FLARE}, 'cv.folds=2', 'n_jobs=1')"
    Path("script.py").write_text(RIDGE + call)
    done = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    first = runs(Study("results/default"))
    study = benchmark({"Ours": ridge()}, *FLARE, *QUICK)
    assert runs(study) == first
    assert losses(study) == losses(
        benchmark({"Ours": ridge()}, *FLARE, *QUICK, "cache.size_gb=0", output="new")
    )


@pytest.mark.long
def test_dask_runs_a_local_class_and_a_failure_shows_its_traceback(tmp_path):
    distributed = pytest.importorskip("distributed")

    class Broken(LogisticRegression):
        def fit(self, X, Y):
            return len(X) / 0

    with distributed.LocalCluster(
        n_workers=1,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        worker_dashboard_address="127.0.0.1:0",
        local_directory=str(tmp_path / "scratch"),
    ) as cluster:
        line = (
            *FLARE,
            "cv.folds=2",
            "cache.size_gb=0",
            "backend=dask",
            f"backend.address={cluster.scheduler_address}",
        )
        with pytest.raises(RunFailed, match=r"(?s)Broken.*in fit\n +return len\(X\) / 0.*ZeroDivisionError"):
            benchmark({"Ours": ridge(), "Broken": Broken()}, *line, output="out")
    assert losses(Study("out")) == losses(benchmark({"Ours": ridge()}, *FLARE, *QUICK))


def songs(n=60):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(n, 3)), columns=["tempo", "pitch", "length"])
    Y = pd.DataFrame({"calm": X.tempo + rng.normal(size=n) > 0, "sad": X.pitch + rng.normal(size=n) > 0})
    return X, Y


def test_data_gives_the_numbers_of_the_same_file():
    X, Y = songs()
    X = X.assign(
        tempo=X.tempo.mask(X.index % 9 == 0),
        key=pd.Categorical(np.resize([10, 2, 7, None], 60)),
        style=np.resize(["folk", "jazz", None, "rock", "jazz"], 60),
        title=[f"song number{k % 7} of spring{k % 4}" for k in range(60)],
        artist=np.arange(60) // 3,
    )
    pd.concat([X, Y], axis=1).to_csv("songs.csv", index=False)
    line = {"Ours": ridge()}, *QUICK, "dataset.text=title", "dataset.groups=artist", "dataset.drop=length"
    file = benchmark(
        *line, "dataset=file", "dataset.path=songs.csv", "dataset.labels=-2", "dataset.nominal=key"
    )
    tags = Y.apply(lambda row: set(row.index[row]), axis=1)
    for k, data in enumerate([(X, Y), (X.set_index("artist"), list(tags))]):
        study = benchmark(*line, data=data, output=f"a [b], {k}")
        assert losses(study) == losses(file)
        assert set(study.metrics.data_hash) == set(file.metrics.data_hash)  # which has the labels' names
    loaded = load_dataset("songs.csv", labels=-2, text="title", groups="artist", drop="length", nominal="key")
    assert losses(benchmark({"Ours": ridge()}, *QUICK, data=loaded, output="loaded")) == losses(file)
    assert not any(b"spring1" in path.read_bytes() for path in study.path.rglob("*") if path.is_file())


def test_other_content_supersedes_and_forms_of_one_dataset_count_once():
    X, Y = (part.to_numpy() for part in songs())
    line = {"Ours": ridge()}, *QUICK
    first = losses(benchmark(*line, "dataset.name=flare", data=(X, Y)))
    study = benchmark(*line, "dataset.name=flare", data=(sparse.csr_matrix(X[:, 1:]), sparse.csr_array(Y)))
    assert losses(study) != first
    benchmark(*line, *FLARE)
    benchmark(*line, "dataset.name=all", data=(X, Y))
    study = benchmark(*line, "dataset.name=fewer", "dataset.drop=column_3", data=(X, Y))
    records = [json.loads(path.read_text()) for path in study.path.glob("provenance/*.json")]
    sources = dict(zip(study.metrics.dataset, source_names(study.metrics, records), strict=True))
    assert sources == {"flare": "flare", "flare (2)": "flare (2)", "all": "all", "fewer": "all"}


@pytest.mark.parametrize("own", ["max_rows=30", "cv.folds=3"])
def test_a_methods_own_rows_or_folds_make_another_dataset(own):
    methods = {"Usual": ridge(), "Other": (ridge(), own)}
    together = benchmark(methods, *QUICK, "cache.size_gb=0", data=songs()).metrics
    alone = benchmark({"Other": methods["Other"]}, *QUICK, data=songs(), output="alone").metrics
    other = together.query("method == 'Other'")
    assert set(other["dataset"]) == {f"data [{own}]"}
    assert sorted(other["brier_loss"]) == sorted(alone["brier_loss"])


def test_two_forms_of_a_file_under_one_name_are_refused():
    pd.concat(songs(), axis=1).to_csv("songs.csv", index=False)
    methods = {"A": "dataset.path=songs.csv", "B": "dataset.path=./songs.csv max_rows=30"}
    with pytest.raises(InputError, match="give songs other data or folds"):
        benchmark(methods, *QUICK, "dataset=file", "dataset.labels=-2")


def test_a_call_warns_of_what_it_supersedes_ignores_or_leaves_out(recwarn):
    X, Y = songs()
    for alpha in (1, 2):  # its own earlier results are no loss
        benchmark({"First": ridge(alpha=alpha)}, *QUICK, data=(X, Y))
    assert not recwarn.list
    with pytest.warns(UserWarning, match="Results of 'First' are superseded"):
        benchmark({"Second": (ridge(), "cv.folds=3")}, *QUICK, data=(X, Y))
    in_time = "dataset.time=day", "cv.strategy=shuffle", "dry_run=true"
    with pytest.warns(UserWarning, match="pays no heed to dataset.time"):
        benchmark({"First": ridge()}, *in_time, data=(X.assign(day=X.index), Y))
    with pytest.warns(UserWarning, match="Left out dataset=file"):
        benchmark({"First": ridge()}, "dataset=glob([file,flare])", "dry_run=true")


def test_bad_input_is_refused_before_anything_is_written():
    X, Y = songs()
    leaky = X.assign(answer=Y.calm + 2.0 * Y.sad)
    by_hand = Dataset("songs", leaky.to_numpy(), Y.to_numpy(), [*leaky], [*Y])
    flare = load_dataset("flare")
    restating = replace(flare, X=np.c_[flare.X, flare.Y], feature_names=[*flare.feature_names, *"abc"])
    locked = ridge()
    locked.decision_function.__func__.__globals__["SHIFT"] = threading.Lock()
    cases = [
        ("60 rows and Y has 59", (X, Y[1:])),
        ("different indexes", (X, Y[::-1])),
        ("both have 'calm'", (X.join(Y), Y)),
        ("X: the labels are restated in 'answer'", (leaky, Y)),
        ("restated in 'answer'", by_hand),
        ("restated in 'a'", restating),
        ("Y, row 1, column 'label_1'", (X, np.full((60, 2), 7))),
        ("Give data=", X),
        ("dataset.sheet does not apply", (X, Y), "dataset.sheet=2"),
        ("dataset.drop does not apply", flare, "dataset.drop=a"),
        ("cache.size_gb must be", (X, Y), "cache.size_gb=inf"),
        ("dataset=flare cannot stand", (X, Y), "dataset=flare"),
    ]
    for message, data, *overrides in cases:
        with pytest.raises(InputError, match=message):
            benchmark({"Ours": ridge()}, *QUICK, *overrides, data=data)
    for message, method in [("an instance", LogisticRegression), ("no fit", 3), ("sent to a worker", locked)]:
        with pytest.raises(InputError, match=f"Ours: .*{message}"):
            benchmark({"Ours": method}, *FLARE)
    doubling = ridge(RIDGE.replace("= alpha", "= 2 * alpha"))
    with pytest.raises(InputError, match="cannot be built again"):
        benchmark({"Ours": doubling}, *FLARE, "tuning=grid", "+base.search={alpha:[1,2]}")
    assert not Path("results").exists()


@pytest.mark.long
def test_the_example_notebook_runs_in_a_kernel(tmp_path, monkeypatch):
    import nbclient
    import nbformat

    for name in (
        "JUPYTER_DATA_DIR",
        "JUPYTER_RUNTIME_DIR",
        "IPYTHONDIR",
    ):  # not the user's kernels and history
        monkeypatch.setenv(name, str(tmp_path / "jupyter"))
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    notebook = nbformat.read(ROOT / "examples/benchmark.ipynb", as_version=4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs for cell in cells)
    updates = []

    class Client(nbclient.NotebookClient):
        def process_message(self, message, *arguments):
            if message["msg_type"] == "update_display_data":
                updates.append(message["content"]["data"]["text/html"])
            return super().process_message(message, *arguments)

    Client(notebook, timeout=600).execute()  # its kernel listens on 127.0.0.1
    shown = json.dumps([cell.outputs for cell in cells])
    assert '"stdout"' not in shown
    assert "native/extra_trees" in shown  # a standard method, which did not run here
    assert any(text.startswith('<progress value="1.0">') for text in updates)
    latest = runs(Study("results/notebook"))
    assert len(latest["Ours"]) == len(latest["Neighbours"]) == 1
    assert latest["Ours"] != latest["Neighbours"]
