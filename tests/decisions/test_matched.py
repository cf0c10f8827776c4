import numpy as np
import pytest
from scipy.special import expit

from mlcbench import BinaryRelevance
from mlcbench.decisions.decider import DecisionRule
from mlcbench.decisions.matched import _Rows
from mlcbench.decisions.thresholds import Cut, Fixed, Matched, SCut
from mlcbench.errors import InputError
from mlcbench.learners.logistic import LogisticClassifier
from mlcbench.metrics import criteria
from mlcbench.multilabel.decompositions import BR
from mlcbench.multilabel.pipeline import MultiLabelPipeline
from mlcbench.scores import LabelScores, Option, Scores

GOALS = ["hamming_loss", "zero_one_loss", "example_f1_loss", "macro_f1_loss", "micro_f1_loss"]
ONLY = Option(None, None)


def calibrated(seed, n_rows=1500):
    rng = np.random.default_rng(seed)
    scores = expit(rng.normal(size=(n_rows, 6)) * 1.5 - np.linspace(0.5, 4, 6))
    return scores, (rng.random(scores.shape) < scores).astype(np.int8)


def losses(threshold, train, test, **options):
    """Each part is its labels, its scores and perhaps its own decisions."""
    scores = Scores(np.arange(len(train[0])) % 3, {ONLY: LabelScores(*train[1:])})
    decider = DecisionRule(threshold, **options).learn(train[0], scores, ONLY)
    return decider.losses(test[0], LabelScores(*test[1:]), GOALS)


@pytest.mark.parametrize("goal", GOALS[:3])
@pytest.mark.parametrize("top_share", [None, 1.0, 0.7])
def test_one_threshold_is_the_best_of_all_that_a_plain_loop_tries(goal, top_share):
    scores, Y = calibrated(0, 40)
    scores = scores.round(1)  # with ties, and rows of zeros

    def loss(cut):
        return criteria(Y, scores >= cut.thresholds(scores), names=[goal])[goal]

    best = min(loss(Cut(value, top_share)) for value in (*np.unique(scores), np.inf))
    assert loss(_Rows(scores, Y).row_threshold(goal, top_share)) == pytest.approx(best)


@pytest.mark.parametrize("scale", [1, 0.3])  # calibrated, and never above 0.5
def test_each_criterion_is_as_good_as_under_the_rule_that_suits_it(scale):
    train, test = ((Y, scale * scores) for scores, Y in (calibrated(0), calibrated(1, 6000)))
    ours, scut, fixed = (losses(rule, train, test) for rule in (Matched(), SCut(), Fixed()))
    for goal in GOALS:
        assert ours[goal] < min(scut[goal], fixed[goal]) + 0.005, goal
    assert ours["hamming_loss"] < scut["hamming_loss"] - 0.01
    assert ours["micro_f1_loss"] < fixed["micro_f1_loss"] - 0.02


def test_a_methods_own_decisions_are_taken_where_they_are_better():
    train, test = ((Y, scores, Y == 1) for scores, Y in (calibrated(0, 90), calibrated(1, 90)))
    assert set(losses(Matched(), train, test).values()) == {0}


def test_only_the_scored_labels_decide_the_choice():
    train, test = ((Y, scores) for scores, Y in (calibrated(0, 300), calibrated(1, 300)))
    alone = losses(Matched(), *((Y[:, 1:4], scores[:, 1:4]) for Y, scores in (train, test)))
    assert losses(Matched(), train, test, target=[1, 2, 3]) == alone


def test_on_noise_it_stays_at_chance():
    rng, shares = np.random.default_rng(0), np.array([0.4, 0.25, 0.1])
    X, Y = rng.normal(size=(6300, 20)), (rng.random((6300, 3)) < shares).astype(int)
    # The best that any guess can expect: no label for the first two, and the commonest labels for F1.
    chance = {
        "hamming_loss": shares.mean(),
        "zero_one_loss": 1 - (1 - shares).prod(),
        "micro_f1_loss": 1 - max(2 * shares[:k].sum() / (k + shares.sum()) for k in (1, 2, 3)),
    }
    for goal, expected in chance.items():
        model = BinaryRelevance(LogisticClassifier(), threshold=Matched(criterion=goal)).fit(X[:300], Y[:300])
        assert criteria(Y[300:], model.predict(X[300:]))[goal] == pytest.approx(expected, abs=0.02), goal


def test_one_row_has_no_inner_folds_and_is_still_decided():
    model = BinaryRelevance(LogisticClassifier(), threshold="matched").fit([[0.0]], [[1, 0]])
    assert model.predict([[1.0]]).tolist() == [[1, 0]]


def test_a_criterion_that_reads_no_decisions_cannot_choose_them():
    with pytest.raises(InputError, match=r"threshold\.criterion is 'ranking_loss'"):
        DecisionRule(Matched(criterion="ranking_loss"))


@pytest.mark.parametrize(
    ("options", "message"),
    [({"target": [7]}, "target must list .* from 0 to 2"), ({"zero_division": "x"}, "zero_division is 'x'")],
)
@pytest.mark.parametrize("threshold", ["matched", "scut"])
def test_a_wrong_setting_of_the_decisions_is_refused(threshold, options, message):
    with pytest.raises(InputError, match=message):
        MultiLabelPipeline(BR(), LogisticClassifier(), threshold=threshold, **options).fit(
            np.eye(3), np.eye(3)
        )
