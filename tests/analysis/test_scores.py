import pytest

from mlcbench.analysis.comparison import compare
from mlcbench.analysis.scores import load_scores
from mlcbench.errors import InputError

HEADER = "dataset,method,criterion,value\n"


@pytest.fixture
def load(tmp_path):
    def from_text(text, higher=False, lower=True):
        (tmp_path / "scores.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_scores(tmp_path / "scores.csv", higher, lower)

    return from_text


def test_names_stay_text_and_methods_keep_their_order(load):
    text = "\ufeffDataset, Method ,criterion,value\r\n"
    text += "007,z,fold,1\r\n,,,\r\n007,NA,fold,2\r\n007,none,fold,3\r\n"
    results, criteria = load(text)
    comparison = compare(results, criteria=criteria)
    assert list(comparison.titles.values()) == ["z", "NA", "none"]
    assert comparison.means.loc["007"].tolist() == [1, 2, 3]


def test_folds_are_averaged_and_a_blank_value_leaves_its_fold_out(load):
    rows = "d,a,e,1,1\nd,a,e,3,2\nd,a,e,9,3\nd,b,e,2,1\nd,b,e,4,2\nd,b,e,,3\n"
    results, criteria = load("dataset,method,criterion,value,fold\n" + rows)
    comparison = compare(results, criteria=criteria)
    assert comparison.means.loc["d"].tolist() == [2, 3]
    assert comparison.left_out["reason"].tolist() == ["of 3 folds, b has 2"]


@pytest.mark.parametrize(("flag", "expected"), [(False, [2, 1]), (True, [2, 2]), (["time"], [2, 2])])
def test_higher_is_better_turns_the_ranks(load, flag, expected):
    results, criteria = load(HEADER + "d,a,auc,1\nd,b,auc,2\nd,a,time,1\nd,b,time,2\n", flag, False)
    assert compare(results, criteria=criteria).ranks["a"].tolist() == expected


def test_the_direction_may_be_a_column(load):
    text = "dataset,method,criterion,value,higher_is_better\nd,a,auc,1,TRUE\nd,a,time,1,no\n"
    assert [criterion.higher_is_better for criterion in load(text, False, False)[1]] == [True, False]
    with pytest.raises(InputError, match="line 4: higher_is_better"):
        load(text + "d,b,auc,1,false\n", False, False)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "Cannot read"),
        (HEADER.encode("utf-16"), "UTF-8"),
        (HEADER, "no rows"),
        ("dataset;method;criterion;value\nd;a;e;1\n", "commas between"),
        ("method,criterion,value\na,e,1\n", "named dataset"),
        (HEADER + "d,a,e,0,5\n", "line 2"),
        (HEADER + '\nd,a,e,"0,5"\n', "line 3: the value '0,5'"),
        (HEADER + "d,a,e,inf\n", "not a finite number"),
        (HEADER + "d,a,e,1\n,b,e,1\n", "line 3: the dataset is empty"),
        (HEADER + "d,a,e,1\nd,a,e,2\n", "line 3: a second value for d, a, e"),
    ],
)
def test_bad_files_name_the_cause(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text)


def test_an_unknown_criterion_to_maximise_is_refused(load):
    with pytest.raises(InputError, match="no criterion 'acc'"):
        load(HEADER + "d,a,auc,1\n", ["acc"])


@pytest.mark.parametrize(
    "text",
    [
        "classifier_name,dataset_name,accuracy\nz,d,1\na,d,2\nz,e,3\na,e,4\n",
        "dataset_name,z,a\nd,1,2\ne,3,4\n",
        ",z,a\nd,1,2\ne,3,4\n",
        ",dataset,z,a\n0,d,1,2\n1,e,3,4\n",
        "Dataset,metric,fold,z,a\nd,f1,0,0,2\nd,f1,1,2,2\ne,f1,0,3,4\n",
        "dataset,method,value\nd,z,1\nd,a,2\ne,z,3\ne,a,4\n",
    ],
)
def test_every_layout_gives_the_same_scores(load, text):
    results, criteria = load(text)
    comparison = compare(results, criteria=criteria)
    assert (comparison.methods, comparison.means.to_numpy().tolist()) == (["z", "a"], [[1, 2], [3, 4]])


@pytest.mark.parametrize(
    "text",
    [
        "dataset,z,a\nd,1,2\nAvg. rank,1,2\n",
        "dataset,method,accuracy\nd,a,1\nAvg. rank,a,2\n",
        HEADER + "d,a,e,1\nd,Avg. rank,e,2\n",
    ],
)
def test_a_summary_is_not_taken_for_a_dataset_or_a_method(load, text):
    with pytest.raises(InputError, match="rank' looks like a summary"):
        load(text)
