"""What holds for every rule method."""

import numpy as np
import pytest
from hydra.utils import instantiate
from omegaconf import OmegaConf

from mlcbench.errors import InputError
from mlcbench.paths import CONF_DIR
from mlcbench.rules import IRAR, LCS, LRwAR

METHODS = {"irar": IRAR(), "lcs": LCS(), "lrwar": LRwAR(), "lrwar_fill": LRwAR(only_fill=True)}
every_method = pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)
Y = np.random.default_rng(0).random((40, 6)) < 0.6
SCORES = np.random.default_rng(1).integers(0, 11, (200, 6)) / 10  # many are at a threshold


@pytest.mark.parametrize("name", METHODS)
def test_the_configs_hold_the_defaults(name):
    config = OmegaConf.load(CONF_DIR / "rules" / f"{name}.yaml")
    assert (config.name, instantiate(config.method)) == (name, METHODS[name])


@every_method
@pytest.mark.parametrize("labels", [np.eye(6), np.zeros((3, 6))])
def test_no_rules_is_exactly_the_plain_decision(method, labels):
    thresholds = np.array([0, 0.3, 0.5, 1, np.inf, -np.inf])
    rule_set = method.mine(labels)
    assert rule_set.to_frame(list("abcdef")).shape == (0, 5)
    assert np.array_equal(rule_set.apply(SCORES, thresholds), thresholds <= SCORES)


@every_method
def test_only_the_target_changes_and_only_lrwar_removes(method):
    scores = SCORES.copy()
    predicted, plain = method.mine(Y, [0, 1, 2], [3, 4, 5]).apply(scores, 0.5), SCORES >= 0.5
    assert np.array_equal(scores, SCORES)
    assert np.array_equal(predicted[:, :3], plain[:, :3])
    assert (predicted & ~plain).any()
    assert (plain & ~predicted).any() == (method == LRwAR())


@every_method
def test_rules_within_a_group_ignore_the_other_labels(method):
    group = [1, 3, 4, 5]
    alone = method.mine(Y[:, group]).apply(SCORES[:, group], 0.5)
    assert np.array_equal(method.mine(Y, group, group).apply(SCORES, 0.5)[:, group], alone)


@every_method
def test_no_rule_overrides_an_infinite_threshold(method):
    rule_set = method.mine(Y)
    label = rule_set.rules.consequents[0]
    thresholds = np.where(np.arange(6) == label, np.inf, 0.5)
    assert not rule_set.apply(SCORES, thresholds)[:, label].any()


@every_method
def test_only_irar_has_a_score_curve(method):
    assert (method.mine(Y).score_curve() is not None) == (method == IRAR())


@pytest.mark.parametrize(
    ("scores", "thresholds", "message"),
    [
        (SCORES[:, :5], 0.5, "one score for each of 6"),
        (SCORES * 2 - 1, 0.5, "from 0 to 1"),
        (SCORES * np.nan, 0.5, "NaN"),
        (SCORES, [0.5, 0.5], "one per label"),
        (SCORES, np.nan, "must be a number"),
        (SCORES, "scut", "must be a number"),
    ],
)
def test_bad_scores_and_thresholds_are_refused(scores, thresholds, message):
    with pytest.raises(InputError, match=message):
        IRAR().mine(Y).apply(scores, thresholds)


def test_the_wrong_number_of_names_is_refused():
    with pytest.raises(InputError, match="each of the 6 labels"):
        IRAR().mine(Y).to_frame(["a"])


@pytest.mark.parametrize(
    ("kind", "name", "value"),
    [
        (IRAR, "window", 4),
        (IRAR, "window", 3.0),
        (IRAR, "ratio", "half"),
        (IRAR, "max_dispersion", -1),
        (IRAR, "mean_share", np.nan),
        (LCS, "weight", 1.5),
        (LCS, "min_confidence", 60),
        (LRwAR, "min_support", None),
        (LRwAR, "only_fill", "no"),
    ],
)
def test_bad_settings_are_refused_by_name(kind, name, value):
    with pytest.raises(InputError, match=name):
        kind(**{name: value})
