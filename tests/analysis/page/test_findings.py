from mlcbench.analysis.analyse import analyse
from mlcbench.analysis.axes import label_axes
from mlcbench.analysis.criteria import LOSSES
from mlcbench.analysis.page.findings import cautions, findings


def loss(rows):
    return rows["correction"].map({"none": 0, "bmc": 0.02, "scm": -0.05}) * (1 + (rows["base"] == "nb"))


def test_one_group_names_the_criteria_and_the_size(metrics):
    results = label_axes(metrics(loss)).assign(zero_one_loss=0.5)
    [finding] = findings(analyse(results, LOSSES[:2]))
    assert finding.lead == "BR / J48 (8 datasets)"
    bmc, scm = finding.text.splitlines()
    assert bmc.startswith("BMC is significantly worse than uncorrected on Hamming loss.")
    assert scm.startswith("SCM is significantly better than uncorrected on Hamming loss.")
    assert "−0.050 (95% interval −0.050 to −0.050; it wins on 8 of 8 datasets)" in scm


def test_several_groups_are_counted(metrics):
    [finding] = findings(analyse(label_axes(metrics(loss, base=["j48", "nb"]))))
    assert (
        "SCM is significantly better than uncorrected in 22 of 22 tests, and worse in none." in finding.text
    )
    assert "−0.100 (NB) to −0.050 (J48)" in finding.text


def test_the_baseline_can_be_chosen(metrics):
    [finding] = findings(analyse(label_axes(metrics(loss)), LOSSES[:1], baseline="scm"))
    assert "BMC is significantly worse than SCM" in finding.text


def test_without_a_baseline_the_leader_is_named(metrics):
    results = label_axes(metrics(loss, base=["j48", "nb"], correction=["scm"]))
    [finding] = findings(analyse(results, LOSSES[:1]))
    assert "NB has the best average rank (1.00), and is significantly better than J48" in finding.text


def test_many_rivals_of_a_baseline_are_counted(metrics):
    corrections = ["none", *"abcde"]
    rows = metrics(
        lambda rows: -0.1 * rows["correction"].isin(["a", "b"]), datasets=12, correction=corrections
    )
    [finding] = findings(analyse(label_axes(rows), LOSSES[:1]))
    assert "5 methods set against uncorrected, significantly better: 2; worse: none." in finding.text


def test_ties_have_no_winner(metrics):
    for datasets, words in ((8, "does not differ significantly"), (2, "for every method")):
        [finding] = findings(analyse(label_axes(metrics(datasets=datasets)), LOSSES[:1]))
        assert words in finding.text


def test_too_few_datasets_are_said_and_the_means_given(metrics):
    study = analyse(label_axes(metrics(loss, datasets=3)))
    assert "too few datasets" in cautions(study)[0].text
    assert "is 0.270, for SCM; the baseline (uncorrected) has 0.320" in findings(study)[0].text


def test_a_design_that_cannot_reach_significance_is_pointed_out(metrics):
    assert "no pairwise test can be significant" in cautions(analyse(label_axes(metrics(datasets=6))))[0].text
    assert not cautions(analyse(label_axes(metrics(datasets=7))))
