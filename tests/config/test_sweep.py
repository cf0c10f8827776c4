import json

import pytest

from mlcbench.config.choices import Choices
from mlcbench.config.sweep import expand
from mlcbench.errors import InputError

GRIDS = """\
# @package _global_
cv: {strategy: split}
grids:
  - dataset: [yeast]
    transformation: [br, chain]
    threshold: [fixed, lca]
    overrides: [threshold.value=0.45]
  - dataset: [flare]
    transformation: [br, mlknn]
    threshold: [fixed]
    overrides: ["threshold.value=0.2,0.3", target_group=places]
"""


def cells(line, folder=None):
    words = line.split()
    jobs = expand([word for word in words if word != "-m"], Choices(folder), "-m" in words)
    return [cell for job in jobs for cell in job]


def names(line, folder=None):
    return [cell.name for cell in cells(line, folder)]


@pytest.fixture
def own(tmp_path):
    def write(name, text):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
        return tmp_path

    return write


@pytest.mark.parametrize(
    ("line", "count"),
    [
        ("", 32),
        ("base=j48", 8),
        ("threshold=scut", 32),
        ("base=j48 rules=irar", 8),
        ("transformation=mlknn", 1),
        ("transformation=native base=sklearn base.estimator._target_=mine.Mine", 1),
        ("transformation=lp base=forest", 1),
        ("base=nb threshold=own", 1),
        ("-m transformation=native base=sklearn correction=none,scm", 2),
    ],
)
def test_the_standard_experiment_runs_an_unlisted_method_once(line, count):
    found = cells(f"experiment=standard dataset=flare {line}")
    assert len(found) == len({cell.name for cell in found}) == count
    assert {(c.config["cv"]["strategy"], c.config["cv"]["folds"]) for c in found} == {("stratified", 5)}


def test_an_unlisted_method_gets_all_the_standard_datasets():
    assert len({cell.choices["dataset"] for cell in cells("experiment=standard base=sklearn")}) == 24


def test_the_paper_has_48_methods_on_29_datasets():
    found = cells("experiment=paper")
    assert len({cell.choices["dataset"] for cell in found}) == 29
    assert len({cell.name for cell in found}) == 48
    assert len(found) == 29 * 48
    assert {(c.config["cv"]["strategy"], c.config["cv"]["folds"], c.config["max_rows"]) for c in found} == {
        ("shuffle", 10, None)
    }
    assert not any(cell.variant or cell.data_suffix for cell in found)


def test_smoke_has_all_24_methods():
    assert len(set(names("experiment=smoke"))) == 24


def test_the_command_line_narrows_an_experiment():
    found = cells("-m experiment=paper dataset=emotions,flags base=j48")
    assert len(found) == 2 * 12
    assert {(c.choices["dataset"], c.choices["base"], c.optional) for c in found} == {
        ("emotions", "j48", False),
        ("flags", "j48", False),
    }
    assert {cell.choices["base"] for cell in cells("experiment=smoke base=forest")} == {"forest"}


def test_an_override_reaches_the_cells_that_have_its_key():
    line = "experiment=smoke dataset=yeast base=j48 transformation=br correction.beta=[2]"
    assert names(line) == ["br/j48/none/scut", "br/j48/bmc/scut [beta=[2]]", "br/j48/scm/scut [beta=[2]]"]


def test_cells_agree_with_hydras_own_composition():
    line = "base=svm base.estimator.C=[1,2] correction=bmc correction.method={variant:printed} seed=3"
    line += " ++base.estimator.folds=2 ~correction.method.min_weight +base.estimator.a.b=1 rules=lcs"
    (cell,) = cells(line)
    composed, _ = Choices().compose(line.split())
    assert cell.config | {"grids": []} == composed


@pytest.mark.parametrize(
    ("line", "name", "variant"),
    [
        ("base.estimator.confidence=0.25", "br/j48/none/scut", {}),
        (
            "base.estimator.confidence=0.1",
            "br/j48/none/scut [confidence=0.1]",
            {"base.estimator.confidence": 0.1},
        ),
        ("rules=irar target_group=GO", "br/j48/none/scut/irar [target_group=GO]", {"target_group": "GO"}),
        ("cv.inner_folds=5", "br/j48/none/scut [inner_folds=5]", {"cv.inner_folds": 5}),
        ("transformation=mlknn", "mlknn/none/none/scut", {}),
        ("+base.estimator.name=x", "br/j48/none/scut [base.estimator.name=x]", {"base.estimator.name": "x"}),
        ("+base.estimator.s=${seed} seed=4", "br/j48/none/scut [s=4]", {"base.estimator.s": 4}),
    ],
)
def test_a_method_is_named_by_what_differs(line, name, variant):
    (cell,) = cells(line)
    assert (cell.name, cell.variant) == (name, variant)


def test_values_that_only_look_alike_are_different_methods():
    found = cells("-m base=forest +base.estimator.max_features=1,1.0,'1',true,'true'")
    assert len({cell.name for cell in found}) == len({json.dumps(cell.variant) for cell in found}) == 5


def test_hydras_sweep_functions():
    assert [cell.config["seed"] for cell in cells("-m seed=range(3)")] == [0, 1, 2]
    assert {
        cell.choices["threshold"] for cell in cells("-m threshold=glob(*,exclude=[lca,own,matched])")
    } == {
        "scut",
        "fixed",
    }


def test_forms_of_one_dataset_get_their_own_names():
    assert [cell.data_suffix for cell in cells("-m max_rows=50,90")] == [" [max_rows=50]", " [max_rows=90]"]
    assert [cell.data_suffix for cell in cells("-m seed=0,1 max_rows=50")] == ["", ""]


def test_each_grid_has_its_own_overrides(own):
    folder = own("experiment/mine.yaml", GRIDS)
    assert names("experiment=mine dataset=yeast transformation=br", folder) == [
        "br/j48/none/fixed [value=0.45]",
        "br/j48/none/lca",
    ]
    assert names("experiment=mine transformation=mlknn", folder) == [
        "mlknn/none/none/fixed [target_group=places, value=0.2]",
        "mlknn/none/none/fixed [target_group=places, value=0.3]",
    ]
    assert names("experiment=mine threshold=lca transformation=br", folder) == ["br/j48/none/lca"]
    line = "experiment=mine transformation=chain threshold=fixed threshold.value=0.7"
    assert names(line, folder) == ["chain/j48/none/fixed [value=0.7]"]
    with pytest.raises(InputError, match="No grid of the experiment has dataset=yeast together with"):
        cells("experiment=mine dataset=yeast transformation=mlknn", folder)


def test_a_users_choice_can_build_on_a_packaged_one(own):
    folder = own("base/stump.yaml", "defaults: [j48, _self_]\nestimator: {min_leaf: 50}\n")
    (cell,) = cells("base=stump", folder)
    assert (cell.name, cell.variant) == ("br/stump/none/scut", {})
    assert cell.method.base.settings["estimator"] == Choices().node("base", "j48")["estimator"] | {
        "min_leaf": 50
    }


@pytest.mark.parametrize("root_config", [None, "seed: 7\nlearning_rate: 0.1\n"])
def test_a_users_file_wins_over_the_built_in_one(own, root_config):
    own("base/j48.yaml", "estimator: {_target_: mine.Tree}\n")
    own("base/child.yaml", "defaults: [j48]\n")
    folder = own("experiment/smoke.yaml", "# @package _global_\ngrids: [{transformation: [lpw]}]\n")
    if root_config:  # of another program of theirs
        own("config.yaml", root_config)
    for line in ("", "base=j48", "base=child", "experiment=smoke"):  # j48 is also the default
        (cell,) = cells(line, folder)
        assert cell.method.base.settings["estimator"] == {"_target_": "mine.Tree"}
        assert cell.config["seed"] == 0 and "learning_rate" not in cell.config
    assert cells("base=j48")[0].method.base.settings["estimator"]["_target_"] == "mlcbench.C45Classifier"


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("experiment/mine.yaml", "seed: 1", "@package _global_"),
        ("experiment/mine.yaml", "# @package _global_\nsead: 1", "Unknown key 'sead'"),
        ("experiment/mine.yaml", "# @package _global_\ncorrection: {beta: [2]}", "at its top level"),
        ("experiment/mine.yaml", "# @package _global_\ngrids: [{bases: [nb]}]", "A grid holds"),
        ("experiment/mine.yaml", "# @package _global_\ngrids: [{base: [nb}]", "Cannot compose"),
        ("experiment/mine.yaml", GRIDS.replace("value=0.45", "valeu=0.45"), "Unknown key 'threshold.valeu'"),
        ("experiment/mine.yaml", "# @package _global_\nhydra: {sweeper: {params: {seed: '1,2'}}}", "grids"),
    ],
)
def test_nothing_in_a_users_file_is_passed_over(own, file, text, message):
    with pytest.raises(InputError, match=message):
        cells("experiment=mine", own(file, text))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("base=j84", "Unknown base 'j84'. Choose from: .*j48"),
        ("experiment=papers", "Choose from: .*paper"),
        ("sed=1", "Unknown key 'sed'. Valid here: .*seed"),
        ("+typo=1", "Unknown key 'typo'. Valid keys: .*seed"),
        ("cv.fold=2", "Valid here: cv.folds"),
        ("correction.beta=[2]", "Valid here: correction.name"),
        ("base=sklearn base.estimator.C=2", r"write \+base.estimator.C=2"),
        ("transformation=mlknn base=svm", "mlknn uses no base"),
        ("base=j48,nb", "Add -m"),
        ("seed=1 seed=2", "given twice"),
        ("seed", "Cannot read 'seed'"),
        ("~seed", "'seed' is needed"),
        ("cv=3", "cv"),
        ("base.estimator=3 ~base", "base"),
        ("cv.folds=1", "at least 2"),
        ("n_jobs=0", "number of workers"),
        ("dry_run=maybe", "true or false"),
        ("cv.strategy=random", "stratified, iterative, shuffle"),
        ("output=${nothing}", "Cannot resolve output"),
        ("-m seed=interval(0,1)", "list the values"),
    ],
)
def test_a_mistake_gets_one_line(line, message):
    with pytest.raises(InputError, match=message) as caught:
        cells(line)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("line", "name", "left"),
    [
        ("base.estimator.min_leaf=2", "br/j48/none/scut [min_leaf=2, tuning=grid]", ["confidence"]),
        ("base.estimator={min_leaf:2}", "br/j48/none/scut [min_leaf=2, tuning=grid]", ["confidence"]),
        ("base.estimator.min_leaf=5", "br/j48/none/scut [min_leaf=5, tuning=grid]", ["confidence"]),
        (
            "transformation=rakel transformation.size=3",
            "rakel/j48/none/scut [size=3, tuning=grid]",
            ["confidence", "min_leaf"],
        ),
    ],
)
def test_a_setting_that_an_override_fixes_is_not_searched_even_at_its_default(line, name, left):
    (cell,) = cells(f"tuning=grid {line}")
    method = cell.method.to_config()
    assert cell.name == name
    assert [*method["base"]["search"], *method["transformation"].get("search", ())] == left


def test_a_class_of_the_user_is_never_put_into_each_standard_baseline():
    line = "experiment=standard dataset=flare"
    assert len(cells(f"{line} base.estimator._target_=mine.Mine")) == 1
    with pytest.raises(InputError, match="add transformation=custom"):
        cells(f"{line} transformation._target_=mine.Mine")
