"""`mlcbench export` and `mlcbench import`, through the commands."""

import re
import shutil
import subprocess
from pathlib import Path

import arff
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.io import loadmat, savemat
from scipy.special import logit
from sklearn.linear_model import Ridge, RidgeClassifier
from sklearn.neighbors import KNeighborsClassifier

import mlcbench
from mlcbench.results.schema import ALL_CRITERIA

DATA = [
    "dataset=file",
    "dataset.path=songs.csv",
    "dataset.labels=[a,b,c]",
    "cv.strategy=shuffle",
    "cv.folds=3",
]
NATIVE = ["transformation=native", "base=sklearn", "backend=inline"]
NEIGHBOURS = "base.estimator._target_=sklearn.neighbors.KNeighborsClassifier"
# On sparse features, the class itself would take an iterative solver.
DENSE_RIDGE = """
from sklearn.linear_model import RidgeClassifier

class DenseRidge(RidgeClassifier):
    def fit(self, X, Y):
        return super().fit(X.toarray(), Y)
"""


def command(project, *arguments, code=0):
    ended = project.cli(*arguments)
    assert ended.code == code, ended.out + ended.err
    return ended.out + ended.err


def export(project, *overrides, kind="npz", data=DATA, to="folds", code=0):
    return command(project, "export", "-o", to, "--format", kind, *data, *overrides, code=code)


def take_in(project, *overrides, answers="answers", data=DATA, output="out", code=0):
    arguments = ["import", answers, "--name", "Rival", *data, f"output={output}", *overrides]
    return command(project, *arguments, code=code)


def neighbours(X, Y, queries):
    model = KNeighborsClassifier().fit(X, Y)
    return np.column_stack([p[:, 1] for p in model.predict_proba(queries)]), model.predict(queries)


def margins(X, Y, queries):
    model = RidgeClassifier().fit(X, Y)
    return model.decision_function(queries), model.predict(queries)


def answers_of(method):
    """By the path of each exported fold, what an outside program would answer."""
    found = {}
    for path in sorted(Path("folds").glob("*/fold*.npz")):
        fold = dict(np.load(path))
        X, Y = fold["X_train"], fold["Y_train"]
        scores, predicted = method(X, Y, fold["X_test"])
        inner_scores, inner_predicted = np.empty(Y.shape), np.empty(Y.shape)
        for number in np.unique(fold["inner_fold"]):
            out = fold["inner_fold"] == number
            inner_scores[out], inner_predicted[out] = method(X[~out], Y[~out], X[out])
        found[Path("answers", path.parent.name, path.stem)] = {
            "scores": scores,
            "predicted": predicted,
            "inner_scores": inner_scores,
            "inner_predicted": inner_predicted,
            "fold_id": fold["fold_id"],
        }
    return found


def as_npz(stem, arrays):
    np.savez(stem, **arrays)


def save(answers, write=as_npz, only=None):
    shutil.rmtree("answers", ignore_errors=True)
    for stem, arrays in answers.items():
        stem.parent.mkdir(parents=True, exist_ok=True)
        write(stem, {name: arrays[name] for name in only or arrays})


@pytest.fixture
def answers(project):
    export(project)
    return answers_of(neighbours)


def losses(project, output="out"):
    table = project.table(output=output).sort_values(["threshold", "rules", "seed", "fold"])
    return table[list(ALL_CRITERIA)].to_numpy()


def write_notes(project):
    """Rows in groups, with a category, missing values and a text."""
    rng = np.random.default_rng(0)
    table = pd.read_csv("songs.csv")
    table["ward"] = rng.choice(["east", "west"], len(table))
    table["patient"] = np.arange(len(table)) // 2
    table["note"] = [f"{'fern' if a else 'moss'} w{rng.integers(30)} only{i}" for i, a in enumerate(table.a)]
    table.loc[::7, "x"] = np.nan
    table.to_csv("songs.csv", index=False)
    return ["dataset.text=note", "dataset.groups=patient", "dataset.keep=*"]


@pytest.mark.parametrize("method", [neighbours, margins])
def test_a_class_on_the_exported_folds_equals_the_same_class_inside(project, method):
    data = [*DATA, "cv.repeats=2", *(write_notes(project) if method is margins else [])]
    Path("dense_ridge.py").write_text(DENSE_RIDGE)
    target = NEIGHBOURS if method is neighbours else "base.estimator._target_=dense_ridge.DenseRidge"
    decisions = ["threshold=scut,own,matched", "rules=none,lcs"]
    command(project, "run", "-m", *data, *NATIVE, target, *decisions, "output=inside")
    export(project, data=data)
    save(answers_of(method))
    take_in(project, *decisions, data=data)
    assert len(losses(project)) == 36
    np.testing.assert_allclose(losses(project), losses(project, "inside"), rtol=0, atol=1e-12)
    assert set(project.table()["origin"]) == {"imported"}


def test_no_export_depends_on_its_test_rows_labels_or_prepares_by_their_features(project):
    data = [*DATA, *write_notes(project)]
    export(project, data=data)
    command(project, "run", *data, *NATIVE, NEIGHBOURS, "output=out")
    (folds,) = Path("out/folds").iterdir()
    is_test = pd.read_parquet(folds)["test_fold"].to_numpy() == 0
    table = pd.read_csv("songs.csv")
    table.loc[is_test, ["a", "b", "c"]] = 1 - table.loc[is_test, ["a", "b", "c"]]
    table.to_csv("songs.csv", index=False)
    export(project, data=data, to="flipped")
    table.loc[is_test, ["y", "note"]] = [1000.0, "quite other words"]
    table.to_csv("songs.csv", index=False)
    export(project, data=data, to="moved")
    first, flipped, moved = (
        dict(np.load(f"{name}/songs/fold0.npz")) for name in ("folds", "flipped", "moved")
    )
    assert set(first) == {
        "X_train",
        "Y_train",
        "X_test",
        "inner_fold",
        "seed",
        "fold_id",
        "groups",
        "nominal",
    }
    for name in first.keys() - {"fold_id"}:
        assert (flipped[name] == first[name]).all()
        assert (moved[name] == first[name]).all() == (name != "X_test")
    assert (pd.Series(first["inner_fold"]).groupby(first["groups"]).nunique() == 1).all()


@pytest.mark.parametrize("is_sparse", [False, True])
def test_every_format_holds_the_same_numbers(project, is_sparse):
    data = [*DATA, *(write_notes(project) if is_sparse else [])]
    Path("songs.csv").write_text(Path("songs.csv").read_text().replace("x,y,z", "=x,it's 5%,z", 1))
    for kind in ("npz", "mat", "csv", "arff"):
        export(project, kind=kind, data=data, to=kind)
    expected, mat = dict(np.load("npz/songs/fold1.npz")), loadmat("mat/songs/fold1.mat", spmatrix=False)
    assert sparse.issparse(mat["X_train"]) == is_sparse
    for name, array in expected.items():
        table = np.loadtxt(f"csv/songs/fold1_{name}.csv", delimiter=",", skiprows=1)
        for other in (table, sparse.csr_array(mat[name]).toarray()):
            assert (other.reshape(array.shape) == array).all()
    assert list(pd.read_csv("csv/songs/fold1_X_test.csv"))[:2] == ["'=x", "it's 5%"]
    train, test = (arff.loads(Path(f"arff/songs/fold1_{p}.arff").read_text()) for p in ("train", "test"))
    assert train["relation"].endswith("-C 3") and [name for name, _ in train["attributes"][:3]] == list("abc")
    assert (np.array(train["data"], float) == np.c_[expected["Y_train"], expected["X_train"]]).all()
    assert all(row[:3] == [None] * 3 for row in test["data"])
    assert (np.array([row[3:] for row in test["data"]]) == expected["X_test"]).all()


def test_an_export_stays_in_its_folder_and_overwrites_no_other_folds(project):
    export(project, "dataset.name=../up")
    assert [path.name for path in Path("folds").iterdir() if path.is_dir()] == ["_._up"]
    export(project, "dataset.name=../up", kind="mat")
    assert "other files than these folds" in export(project, "dataset.name=../up", "seed=1", code=2)


def as_matlab(stem, arrays):
    scores, predicted = arrays["scores"], arrays["predicted"]
    saved = {"Scores": sparse.csc_array(scores.T), "predicted": 2 * predicted.T - 1, "workspace": "text"}
    savemat(f"{stem}.mat", saved | {"innerScores": arrays["inner_scores"].T})


def as_logical(stem, arrays):
    savemat(f"{stem}.mat", arrays | {"predicted": sparse.csc_array(arrays["predicted"] == 1)})


def as_tables(write):
    def save_each(stem, arrays):
        write(f"{stem}.csv", pd.DataFrame(arrays["scores"]))
        write(f"{stem}_inner_scores.csv", pd.DataFrame(arrays["inner_scores"]))
        write(f"{stem}_predicted.csv", pd.DataFrame(arrays["predicted"]))

    return save_each


def as_r(path, table, **options):
    if "predicted" in path:
        table = table.replace({0: "FALSE", 1: "TRUE"})
    table.set_axis(["V1", "V2", "V3"], axis=1).set_axis(table.index + 1).to_csv(path, quoting=2, **options)


FORMS = {
    "matlab": as_matlab,
    "logical": as_logical,
    "savetxt": as_tables(np.savetxt),
    "pandas": as_tables(lambda path, table: table.to_csv(path)),
    "bare": as_tables(lambda path, table: np.savetxt(path, table, "%s", delimiter=",", newline=",\r\n")),
    "write.csv2": as_tables(lambda path, table: as_r(path, table, sep=";", decimal=",")),
    "write.table": as_tables(lambda path, table: as_r(path, table, sep=" ", index_label=False)),
    "by name": as_tables(
        lambda path, t: t.set_axis(list("abc"), axis=1)[list("cab")].to_csv(
            path, index=False, encoding="utf-8-sig"
        )
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_answers_as_people_save_them_give_the_same_scores(project, answers, form):
    only = ["scores", "predicted", "inner_scores"]
    save(answers, only=only)
    take_in(project)
    save(answers, FORMS[form], only)
    assert "3 reused, 0 to compute" in take_in(project)  # a key holds a hash of every number


def test_a_square_matrix_lies_as_those_of_the_other_folds(slow, project):
    data = [*DATA[:-1], "cv.folds=20"]  # one fold has four test rows, and the others three
    export(project, data=data)
    answers = answers_of(neighbours)
    save(answers, only=["scores"])
    take_in(project, data=data)
    save(answers, lambda stem, arrays: np.savez(stem, scores=arrays["scores"].T))
    assert "20 reused" in take_in(project, data=data)


@pytest.mark.parametrize(
    ("convert", "cutoff"),
    [
        (lambda p: logit(0.01 + 0.98 * p), None),
        (lambda p: 1.2 * p - 0.1, "0.5"),
        (lambda p: 100 * p, "50"),
        (lambda p: np.log(p + 0.001), "-0.7"),
    ],
)
def test_scores_on_another_scale_are_read_as_margins_or_need_a_cutoff(project, answers, convert, cutoff):
    save(answers, only=["scores"])
    take_in(project, output="plain")
    save(answers, lambda stem, arrays: np.savez(stem, scores=convert(arrays["scores"])))
    if cutoff:
        assert re.search(r"fold0.npz has scores from .* --cutoff", take_in(project, code=2))
    take_in(project, *([f"--cutoff={cutoff}"] if cutoff else []))
    columns = ["hamming_loss", "micro_f1_loss", "ranking_loss"]
    assert project.table()[columns].equals(project.table(output="plain")[columns])


def change(name, value):
    def spoil(path):
        arrays = dict(np.load(path))
        arrays[name] = value(arrays[name])
        np.savez(path, **{name: array for name, array in arrays.items() if array is not None})

    return spoil


def replace_by(suffix, text):
    return lambda path: (path.unlink(), path.with_suffix(suffix).write_text(text))


FAULTS = {
    "fold2.npz is missing": Path.unlink,
    r"fold2.npz: scores has shape \(19, 3\)": change("scores", lambda a: a[1:]),
    "fold2.npz: inner_scores is NaN": change("inner_scores", lambda a: np.where(a == a[0, 0], np.nan, a)),
    "fold2.npz: predicted must hold 0 and 1": change("predicted", lambda a: a + 1),
    "fold2.npz comes with no inner_scores": change("inner_scores", lambda a: None),
    "fold2.npz has scores from": change("scores", lambda a: np.where(a == a.max(), 1.7, a)),
    "fold2.npz was made for another fold": lambda path: shutil.copy(path.with_stem("fold1"), path),
    "fold3.npz answers no fold": lambda path: shutil.copy(path, path.with_stem("fold3")),
    "fold2.npz cannot be read": lambda path: path.write_bytes(path.read_bytes()[:500]),
    "fold2.mat cannot be read.*-v7": replace_by(".mat", "# Created by Octave\n" * 20),
    "fold2.csv: row 2 has 'x'": replace_by(".csv", "0.1,0.2,0.3\n0.1,x,0.3\n"),
    "fold2.csv: scores is NaN or missing": replace_by(".csv", "0.1,NA,0.3\n" * 20),
    "fold2.csv has the label 'b' in another column": replace_by(".csv", "b,a,z\n" + "0,0,1\n" * 20),
    "Both .*fold2.csv and .*fold2.npz": lambda path: path.with_suffix(".csv").write_text("0,0,1\n" * 20),
}


def test_a_bad_answer_is_refused_by_name_and_nothing_is_stored(project, answers):
    for message, spoil in FAULTS.items():
        save(answers)
        spoil(Path("answers/songs/fold2.npz"))
        assert re.search(message, take_in(project, code=2))
        assert not Path("out").exists()


def test_answers_to_other_folds_or_data_are_refused(project, answers):
    save(answers)
    assert "another fold or other data" in take_in(project, "seed=1", code=2)
    assert "needs fits" in take_in(project, "correction=scm", code=2)
    save(answers, only=["scores"])
    assert "export.json is of other folds" in take_in(project, "seed=1", code=2)
    assert "Warning" not in take_in(project)
    project.write_data("songs.csv", seed=1)
    assert "export.json is of other folds" in take_in(project, code=2)
    shutil.rmtree("folds")
    assert "nothing shows that" in take_in(project)


def test_without_inner_scores_only_its_own_decisions_count_and_the_report_says_so(project, answers):
    command(project, "run", *DATA, *NATIVE, NEIGHBOURS, "threshold=own", "output=out")
    save(answers, only=["predicted"])
    assert "no inner_scores" in take_in(project, "threshold=scut,matched")
    table = project.table().set_index(["origin", "fold"])
    assert set(table["threshold"]) == {"own"} and len(table) == 6
    assert table["micro_f1_loss"]["imported"].equals(table["micro_f1_loss"]["run"])
    assert table["alone_seconds"]["imported"].isna().all()
    said = command(project, "report", "out")
    assert "older results" not in said
    for text in (said, *(Path("out/report", n).read_text() for n in ("index.html", "text/protocol.tex"))):
        assert "The scores of Rival were imported" in text and "Rival came without inner" in text


def test_matched_takes_no_decisions_that_it_could_not_judge(project, answers):
    save(answers, only=["scores", "inner_scores"])
    take_in(project, "threshold=matched", output="plain")
    wrong = {stem: arrays | {"predicted": 1 - arrays["predicted"]} for stem, arrays in answers.items()}
    save(wrong, only=["scores", "inner_scores", "predicted"])
    take_in(project, "threshold=matched")
    assert (losses(project) == losses(project, "plain")).all()


def test_an_imported_method_lives_in_a_folder_like_any_other(project, answers):
    times = {"fit_seconds": 2.0, "predict_seconds": 0.5, "inner_seconds": 4.0}
    save({stem: arrays | times for stem, arrays in answers.items()})
    take_in(project, "threshold=matched", output="expected")
    take_in(project)
    first = project.table()
    assert (first["fit_seconds"] == 6).all() and (first["alone_seconds"] >= 6.5).all()
    project.run()
    status = command(project, "status", "out")
    assert "6 done, 0 failed, 0 pending" in status
    assert "The scores of Rival were imported" in status and "The times of Rival came with" in status
    assert project.table().query("method == 'Rival'").reset_index(drop=True).equals(first)

    project.run("threshold=fixed", "output=other")
    command(project, "compact", "out", "small", "--scores")
    command(project, "merge", "small", "other", "-o", "merged", "--scores")
    assert "Rival" in set(mlcbench.Study("other").leaderboard(against="small")["method"])
    shutil.rmtree("answers")
    Path("mine.py").write_text(
        "def errors(truth, predicted, scores):\n    return (truth != predicted).mean()"
    )
    later = ["threshold=matched", "threshold.criterion=hamming_loss", "+criteria.errors=mine.errors"]
    take_in(project, *later, answers="merged", output="merged")
    rival = project.table(output="merged").query("method == 'Rival'")
    assert (rival[list(ALL_CRITERIA)].to_numpy() == losses(project, "expected")).all()
    np.testing.assert_allclose(rival["errors"], rival["hamming_loss"])
    assert "does not hold the answer of Rival" in take_in(project, "seed=1", answers="merged", code=2)


def test_a_new_answer_supersedes_all_that_was_decided_from_the_old_one(project, answers):
    save(answers)
    take_in(project, "threshold=scut,fixed")
    change("scores", lambda a: 1 - a)(Path("answers/songs/fold1.npz"))
    take_in(project)
    assert project.table().groupby("fold").size().tolist() == [3, 1, 3]
    project.run("output=fitted")
    arguments = (
        "import",
        "answers",
        *DATA,
        "output=fitted",
        "--name",
        project.table(output="fitted").method[0],
    )
    assert "another method called" in command(project, *arguments, code=2)


def test_the_manuals_octave_script_equals_ridge_regression_inside(slow, project):
    if not shutil.which("octave"):
        pytest.fail("this needs Octave, from Debian or conda-forge")
    page = (Path(__file__).parents[2] / "docs" / "other-languages.md").read_text()
    Path("rival.m").write_text(re.search(r"```matlab\n(.*?)```", page, re.S)[1])
    data = ["experiment=standard", "dataset=flare"]
    export(project, kind="mat", data=data)
    subprocess.run(["octave", "--no-gui", "rival.m"], check=True)
    take_in(project, data=data)

    class Inside:
        def fit(self, X, Y):
            self.ridge = Ridge(100).fit(X, 2 * Y - 1)

        def decision_function(self, X):
            return self.ridge.predict(X)

    inside = mlcbench.benchmark({"Inside": Inside()}, *data, "backend=inline", output="inside")
    np.testing.assert_allclose(losses(project), losses(project, "inside"), rtol=0, atol=1e-9)
    assert len(inside.metrics) == 5 and project.table()["fit_seconds"].notna().all()
    assert re.search(
        r"Your method, Rival, is in place", command(project, "report", "out", "--against", "standard")
    )


def test_arrays_and_files_with_unknown_names_give_one_warning(project, answers):
    def write(stem, arrays):
        np.savez(stem, scores=arrays["scores"], predictions=arrays["predicted"])
        np.savetxt(f"{stem}_oof.csv", arrays["inner_scores"])

    save(answers, write)
    assert take_in(project).count("Warning: the answers hold 'oof', 'predictions'") == 1
