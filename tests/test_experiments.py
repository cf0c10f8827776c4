"""Run every part of every script in experiments/ with --small, and check what it computed: never a time."""

import io
import os
import re
import runpy
import shutil
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from importlib import import_module
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
from joblib import parallel_config
from oracle import WEKA_JAR

from mlcbench import MLkNN, load_dataset, make_estimator
from mlcbench.datasets.limits import LIMITS
from mlcbench.learners import linear_svm
from mlcbench.metrics import f1
from mlcbench.rules import LRwAR

pytestmark = pytest.mark.long

FOLDER = Path(__file__).resolve().parents[1] / "experiments"
# test_committed.py runs these.
ELSEWHERE = {"findings", "leaderboards", "distance", "irar_claims", "boomer"}
RUN = set()
LEARNED = 0.75  # micro F1 on the small generated data, where predicting every label gives under 0.65


def runs(script, *arguments, apart=False):
    """Give a test what the script printed. Only with `apart` does it start processes, which takes seconds."""
    RUN.update((script, word) for word in (None, *arguments))
    command = [str(FOLDER / f"{script}.py"), *arguments, "--small"]
    return pytest.mark.parametrize("printed", [(command, apart)], indirect=True, ids=[script])


def execute(*arguments):
    """The exit code and the output of Python's command line, run in this process."""
    code, shown, arguments = 0, io.StringIO(), list(map(str, arguments))
    if arguments[0] == "-m":
        start, argv = partial(runpy.run_module, arguments[1], run_name="__main__"), arguments[1:]
    elif arguments[0] == "-c":
        start, argv = partial(exec, arguments[1], {}), arguments[1:]
    else:
        start, argv = partial(runpy.run_path, arguments[0], run_name="__main__"), arguments
    with patch.object(sys, "argv", argv), redirect_stdout(shown), redirect_stderr(shown):
        try:
            start()
        except SystemExit as stop:
            code = stop.code or 0
    return code, shown.getvalue()


@pytest.fixture(scope="module")
def in_this_process():
    """Make the scripts importable, and let them call what they would start as a process."""

    def python(cache, *arguments, check=True, **_):
        if "run" in arguments and "backend=inline" not in arguments:
            arguments += ("backend=inline",)
        with (
            patch.dict(os.environ, MLCBENCH_CACHE=str(cache)),
            patch.dict(LIMITS),
            parallel_config("threading"),
        ):
            code, output = execute(*arguments)
        assert not (check and code), output
        return harness.Process(code, output, wall=1, cpu=1, megabytes=1)

    def apart(work, *args):
        with patch.dict(os.environ):
            return work(*args)

    with patch.object(sys, "path", [str(FOLDER), *sys.path]):
        harness = import_module("harness")
        harness.python, harness.apart = python, apart
        yield
    for path in FOLDER.glob("*.py"):
        sys.modules.pop(path.stem, None)


@pytest.fixture
def printed(request, in_this_process):
    command, apart = request.param
    if apart:
        environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        return subprocess.check_output([sys.executable, *command], text=True, env=environment)
    code, output = execute(*command)
    assert code == 0, output
    return output


def table(printed):
    """The rows of a Markdown table, by the names in its header."""
    header, _, *rows = (
        [cell.strip() for cell in line.split("|")[1:-1]] for line in re.findall(r"(?m)^\|.*", printed)
    )
    return [dict(zip(header, row, strict=True)) for row in rows]


def results(printed, what=""):
    """From the table of bench.py: each dataset's figures, ours and then the other's."""
    return {
        row["dataset"]: [float(figure) for figure in re.findall(r" (-?[\d.]+)", row["results"])]
        for row in table(printed)
        if what in row["what"]
    }


def test_every_script_and_part_is_run(in_this_process):
    sources = {path.stem: path.read_text("utf-8") for path in FOLDER.glob("*.py")}
    scripts = {script for script, _ in RUN}
    imported = set(re.findall(r"(?m)^(?:from|import) (\w+)", "\n".join(sources[name] for name in scripts)))
    helpers = {name for name in imported & set(sources) if "__main__" not in sources[name]}
    assert set(sources) == scripts | helpers | ELSEWHERE
    assert {(name, part) for name in scripts for part in getattr(import_module(name), "PARTS", ())} <= RUN


@runs("bench", "learners")
def test_the_learners_answer_as_their_rivals_do(printed):
    trees = results(printed, "entropy tree")
    assert list(trees) == ["dense", "sparse"]
    assert all(ours == pytest.approx(theirs, abs=0.05) for ours, theirs in trees.values())
    if not (WEKA_JAR.exists() and shutil.which("javac")):
        assert "Skipping the rows against WEKA" in printed
        pytest.skip("the rows against WEKA need Debian's weka and a JDK")
    for what in ("C4.5 fit", "CFS", "naive Bayes, fit and predict"):
        ours, theirs = np.transpose([results(printed, f"{what}, against WEKA")[name] for name in trees])
        assert ours == pytest.approx(theirs, abs=2e-4)


@runs("bench", "svm", "logistic")
def test_a_search_is_as_good_as_scikit_learns(printed):
    for what in ("SVM grid", "logistic regression"):
        ours, theirs = np.transpose([results(printed, what)[name] for name in ("dense", "sparse")])
        assert list(ours) == list(theirs) and min(ours) > LEARNED


@runs("bench", "fold", "plain", "ecc", "rakel", "lp", "mlknn")
def test_both_sides_of_a_ratio_learn_the_labels(printed):
    sides = {"per problem": 2, "plain scikit-learn": 2, "ECC": 4, "RAkEL": 4, "LP": 4, "ML-kNN": 4}
    for what, count in sides.items():
        figures = np.ravel(list(results(printed, what).values()))
        assert len(figures) == count and min(figures) > LEARNED, what
    assert list(results(printed, "against its base fits")) == ["sparse"]


@runs("bench", "on_logistic")
def test_each_method_on_logistic_regression_learns_the_labels(printed):
    for name in ("ECC", "LP", "RAkEL"):
        figures = np.ravel(list(results(printed, name).values()))
        assert len(figures) == 4 and min(figures) > LEARNED, name


@runs("bench", "flaml")
def test_auto_and_its_peer_learn_the_labels(printed):
    dense, sparse = results(printed, "FLAML").values()
    assert min(dense[0], sparse[0]) > LEARNED
    assert min(dense[1], sparse[1]) >= 0 and max(dense[1], sparse[1]) > 0.5  # its search goes by the clock


def test_the_peer_answers_even_if_its_time_ends_before_its_first_trial(in_this_process):
    X = np.random.default_rng(0).normal(size=(200, 2))
    Y = (X > 0).astype(int)
    scores = import_module("bench_methods").search_each_label(X, Y, X, seconds=1e-9)
    assert f1(Y, scores >= 0.5, "micro") > LEARNED


@runs("bench_auto", "corrected", "automl", "rows")
def test_autos_tables_set_it_beside_what_they_name(printed):
    corrected, automl, rows = map(table, printed.strip().split("\n\n"))
    scores = {row["method"]: float(row["micro F1"]) for row in corrected}
    assert list(scores) == ["auto", "auto with SCM"] and min(scores.values()) > 30
    assert (automl[1]["dataset"], automl[1]["published"]) == ("yeast", "67.6")
    assert float(rows[1]["micro F1"]) > float(rows[0]["micro F1"])


def f1_by_the_estimator(n_rows, n_labels, *overrides):
    folds = import_module("folds")
    data = folds.synthetic(n_rows, n_labels)
    train, test = folds.split(data)
    estimator = make_estimator(*overrides).set_params(random_state=0)
    predicted = estimator.fit(data.X[train], data.Y[train]).predict(data.X[test])
    return pytest.approx(f1(data.Y[test], predicted, "micro"), abs=5e-4)


@runs("bench", "rows")
def test_the_growth_in_rows_is_that_of_the_sampled_correction(printed):
    method = "correction=scm", "correction.max_rows=50"
    assert results(printed) == {"1,000 rows": [f1_by_the_estimator(n, 4, *method) for n in (1000, 100)]}


@pytest.fixture
def wide_solver():
    with patch.object(linear_svm, "solve_wide", wraps=linear_svm.solve_wide) as spy:
        yield spy


@runs("bench", "features")
def test_the_growth_in_features_passes_from_liblinear_to_the_wide_solver(wide_solver, printed):
    assert list(results(printed)) == ["50 features"]
    assert {call.args[0].shape[1] for call in wide_solver.call_args_list} == {50}


@runs("bench", "overhead", "workers", "finished")
def test_the_timed_commands_do_the_same_work(printed):
    for n_jobs in (1, 2):
        ours, theirs = results(printed, f"on {n_jobs} worker")["yeast"]
        assert ours == pytest.approx(theirs, abs=0.05)  # the forests have other seeds
    two, one = results(printed, "two workers")["yeast"]
    assert two == one > 0.5
    assert results(printed, "nothing to compute") == {"yeast": [0]}


@runs("bench_scale", apart=True)
def test_growth_is_measured_on_the_method_that_it_names(printed):
    (row,) = table(printed)
    method = f"transformation={row['transformation']}", "correction=scm"
    assert float(row["micro F1"]) == f1_by_the_estimator(int(row["rows"]), int(row["labels"]), *method)
    assert float(row["peak MB"]) > 50  # the libraries alone take more, so the unit is right


@runs("bench_scale", "--study")
def test_the_study_has_all_its_methods_and_names_what_it_lacks(printed):
    flare, total = table(printed)
    assert (flare["dataset"], flare["methods"]) == ("flare", "48")
    assert {"j48", "svm", "nb", "knn"} < set(total)
    assert "not in the total: pyrococcus_furiosus." in printed


@runs("bench_scale", "--large")
def test_each_large_method_stores_its_own_results(printed):
    scores = [float(row["micro F1"]) for row in table(printed)]
    assert len(set(scores)) == 3 and min(scores) > 0.5


def test_a_large_run_finds_what_was_downloaded(in_this_process, tmp_path, monkeypatch):
    monkeypatch.setenv("MLCBENCH_CACHE", str(tmp_path))
    (tmp_path / "datasets").mkdir()
    shutil.copy(FOLDER.parent / "data" / "flare.csv", tmp_path / "datasets")
    downloaded = "dataset=flare dataset.files.0.bundled=false max_rows=100 cv.folds=2"
    *_, score = import_module("harness").apart(import_module("bench_scale").measure_command, downloaded)
    assert 0 < score < 1 and (tmp_path / "datasets" / "flare.csv").exists()


@runs("bench_scale", "--sample")
def test_the_cost_of_a_sample_is_the_exact_f1_less_the_sampled(printed):
    rows = table(printed)
    exact, sampled, cost = np.array(
        [[row[key] for row in rows] for key in ("exact", "sampled", "cost")], float
    )
    assert len(rows) == 2 * 3 * 2 and exact.min() > LEARNED
    assert cost.any() and cost == pytest.approx(exact - sampled, abs=2e-4)


@runs("bench_readers")
def test_both_readers_read_the_same_values(printed):
    assert "200 rows, 200 features, 20 labels" in printed
    sums = re.findall(r"(?m)^(\w+):.* sum to (\S+) and (\S+)", printed)
    assert [(name, ours == theirs) for name, ours, theirs in sums] == [("dense", True), ("sparse", True)]


@runs("bench_report")
def test_both_studies_get_a_report(printed):
    study, copies = np.array(re.findall(r"(\d+) rows: .* (\d+) tables, (\d+) figures", printed), int)
    assert study[0] == 3 * 3 * 2 and copies[0] == 3 * 3 * 10  # datasets, methods and folds
    assert study.all() and copies.all()


@runs("bench_rule_mining")
def test_rules_between_two_groups_are_fewer_than_among_all_labels(printed):
    assert "1500 training rows, 917 test rows, 14 labels" in printed
    for method in ("IRAR", "LCS", "LRwAR"):
        among_all, between = map(int, re.findall(rf"{method} +(\d+)", printed))
        assert among_all > between > 0


@runs("lrwar_readings")
def test_the_reading_as_built_is_the_products(printed):
    rows = {name: figures.split() for name, figures in re.findall(r"(?m)^([a-z ]+?) +(\d.*)", printed)}
    data = load_dataset("yeast", train_rows=1500, sample=1000)
    X, Y = (np.delete(part, data.test_rows, axis=0) for part in (data.X, data.Y))
    rule_set = LRwAR().mine(Y)
    predicted = rule_set.apply(MLkNN().fit(X, Y).predict_proba(data.X[data.test_rows]), 0.5)
    scores = [f"{f1(data.Y[data.test_rows], predicted, mean):.3f}" for mean in ("micro", "example", "macro")]
    assert len(rows) == 9 and rows["only the best rule"][0] == "1"
    assert (int(rows["as built"][0]), rows["as built"][-3:]) == (len(rule_set), scores)


@runs("large_files")
def test_each_limit_refuses_a_file_and_the_texts_are_learned(printed):
    assert set(re.findall(r"at least [\d,]+ (.*), and the limit", printed)) == set(LIMITS)
    assert printed.count("error: ") == 31
    assert float(re.search(r"mean micro F1 loss of ([\d.]+) on texts", printed)[1]) < 0.3


@runs("large_files", "rows.csv", apart=True)
def test_a_refusal_reaches_the_script_from_a_capped_process(printed):
    assert "at least 5,001 rows, and the limit is 5,000" in printed
