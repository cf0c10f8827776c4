"""The names of arguments to a class that takes any keyword, as LightGBM's does."""

from functools import partial

import numpy as np
import pytest
from lightgbm import LGBMClassifier
from sklearn.base import BaseEstimator
from sklearn.pipeline import make_pipeline

from mlcbench import BinaryRelevance, make_estimator
from mlcbench.errors import InputError
from mlcbench.learners.logistic import LogisticClassifier
from mlcbench.multilabel.base import Base
from mlcbench.multilabel.decompositions import BR
from mlcbench.multilabel.pipeline import MultiLabelPipeline
from mlcbench.multilabel.tuning import Tuning


class TakesAnything(BaseEstimator):
    def __init__(self, leaves=31, **further):
        self.leaves, self.further = leaves, further

    def get_params(self, deep=True):
        return {"leaves": self.leaves} | self.further

    def set_params(self, **params):
        self.leaves = params.pop("leaves", self.leaves)
        self.further |= params
        return self

    fit = predict = None


def searched(name, **fixed):
    make = partial(TakesAnything, **fixed)
    tuning = Tuning({f"base.{name}": [7]}, make_estimator=make)
    return tuning.apply(tuning.candidates(0)[0], BR(), Base(make()))[1].estimator.get_params()


def test_a_name_that_the_class_does_not_list_is_refused():
    with pytest.raises(InputError, match="does not list leafs; its parameters are leaves"):
        searched("leafs")


def test_a_further_keyword_is_searched_once_it_has_a_fixed_value():
    assert searched("bins", bins=255) == {"leaves": 31, "bins": 7}


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ("+base.estimator.max_dept=1", "no parameter max_dept.*Did you mean max_depth"),
        ("+base.estimator.eta=0.9", "ignore eta beside learning_rate"),
        ("+base.estimator.subsample=0.5", "ignore subsample=0.5: it needs subsample_freq=1"),
        ("+base.estimator.bagging_fraction=0.5", "needs subsample_freq=1"),
        ("+base.estimator.drop_rate=0.5", "needs boosting_type=dart"),
        ("+base.estimator.min_data_in_leaf=3 base.estimator.min_child_samples=5", "are one parameter"),
        ("tuning=grid +base.search.subsample=[1.0,0.5]", "needs subsample_freq=1"),
        ("tuning=grid +base.estimator.min_data_in_leaf=3", "are one parameter"),
    ],
)
def test_a_setting_that_lightgbm_would_ignore_is_refused(overrides, message):
    with pytest.raises(InputError, match=message):
        make_estimator("base=lightgbm", *overrides.split())


def test_lightgbm_is_checked_inside_a_pipeline():
    base = make_pipeline(LGBMClassifier(eta=0.9))
    with pytest.raises(InputError, match="ignore eta"):
        BinaryRelevance(base).fit([[0], [1]], [[0, 1], [1, 0]])


@pytest.mark.parametrize(
    "settings",
    ["max_depth=1", "max_bin=3", "min_data_in_leaf=3", "subsample=0.5 subsample_freq=1", "lambda_l2=9"],
)
def test_a_setting_that_lightgbm_accepts_takes_effect(settings):
    X = np.random.default_rng(0).normal(size=(120, 4))
    Y = X[:, :2] + X[:, 2:] > 0

    def scores(*overrides):
        method = make_estimator("base=lightgbm", "threshold=own", "base.estimator.n_estimators=5", *overrides)
        return method.fit(X, Y).predict_proba(X)

    assert not np.allclose(scores(), scores(*(f"+base.estimator.{text}" for text in settings.split())))


def test_a_search_space_may_be_an_array():
    def chosen(values):
        X = np.random.default_rng(0).normal(size=(40, 2))
        model = MultiLabelPipeline(BR(), LogisticClassifier(), tuning=Tuning({"base.C": values}))
        return model.fit(X, X > 0).chosen_

    assert chosen(np.logspace(-2, 2, 3)) == chosen([0.01, 1, 100])


def test_a_wrong_strategy_is_called_by_its_name():
    with pytest.raises(InputError, match="strategy is 'x'"):
        Tuning({"base.C": [1]}, strategy="x")
