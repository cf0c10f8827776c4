"""The names of arguments to a class that takes any keyword, as LightGBM's does."""

from functools import partial

import pytest
from sklearn.base import BaseEstimator

from mlcbench import load_dataset, make_estimator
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


def test_a_fixed_argument_that_lightgbm_may_ignore_gives_a_warning(recwarn):
    data = load_dataset("flare")
    make_estimator("base=lightgbm", "+base.estimator.max_depth=3", data=data)
    assert not [warning for warning in recwarn if "spelling" in str(warning.message)]
    with pytest.warns(UserWarning, match=r"check the spelling of num_leafs\. "):
        make_estimator("base=lightgbm", "+base.estimator.num_leafs=7", data=data)
