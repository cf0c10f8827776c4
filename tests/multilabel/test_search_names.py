"""A search over a class that takes any keyword, as LightGBM's does."""

from functools import partial

import pytest
from sklearn.base import BaseEstimator

from mlcbench.errors import InputError
from mlcbench.multilabel.base import Base
from mlcbench.multilabel.decompositions import BR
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
