"""Every public class and function documents its parameters, and every estimator its fitted attributes."""

import inspect
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator
from sklearn.neighbors import KNeighborsClassifier
from sklearn.utils import get_tags

import mlcbench
from mlcbench import corrections, rules
from mlcbench.decisions.thresholds import THRESHOLDS
from mlcbench.learners.linear_svm import LinearSVM
from mlcbench.learners.logistic import LogisticClassifier
from mlcbench.multilabel.decompositions import BR
from mlcbench.multilabel.pipeline import MultiLabelPipeline

PUBLIC = {name: getattr(module, name) for module in (mlcbench, rules, corrections) for name in module.__all__}
PUBLIC["MultiLabelPipeline"] = MultiLabelPipeline  # which make_estimator returns
PUBLIC |= {"LogisticClassifier": LogisticClassifier, "LinearSVM": LinearSVM}
del PUBLIC["Correction"]  # a protocol, which is never constructed
del PUBLIC["InputError"], PUBLIC["RunFailed"]  # which take only their message
ESTIMATORS = [name for name, found in PUBLIC.items() if BaseEstimator in getattr(found, "__mro__", ())]


def described(documented, title):
    """The entries of a numpydoc section that have a description, each with its type."""
    section = re.search(rf"^{title}\n-+\n(.*?)(?=^\w[\w ]*\n-+$|\Z)", inspect.getdoc(documented), re.M | re.S)
    entries = re.findall(r"^(\S.*?)(?: : (.*))?\n +\S", section[1] if section else "", re.M)
    return {name.lstrip("*"): kind for names, kind in entries for name in names.split(", ")}


@pytest.mark.parametrize("name", PUBLIC)
def test_the_parameters_are_those_of_the_signature(name):
    assert list(described(PUBLIC[name], "Parameters")) == list(inspect.signature(PUBLIC[name]).parameters)


@pytest.mark.parametrize("name", PUBLIC)
def test_a_stated_default_is_that_of_the_signature(name):
    parameters = inspect.signature(PUBLIC[name]).parameters
    for parameter, kind in described(PUBLIC[name], "Parameters").items():
        default = parameters[parameter].default
        if isinstance(default, str | int | float) and "default=" in kind:
            assert eval(kind.rpartition("default=")[2]) == default, parameter


@pytest.mark.parametrize("name", ESTIMATORS)
def test_the_attributes_are_those_of_a_fitted_estimator(name):
    rng = np.random.default_rng(0)
    X, Y = pd.DataFrame(rng.random((30, 2)), columns=["a", "b"]), rng.integers(0, 2, (30, 3))
    given = {"estimator": KNeighborsClassifier(3), "transformation": BR()}
    estimator = PUBLIC[name](
        **{key: given[key] for key in inspect.signature(PUBLIC[name]).parameters.keys() & given}
    )
    estimator.fit(X, Y if get_tags(estimator).target_tags.multi_output else Y[:, 0])
    fitted = {attribute for attribute in dir(estimator) if re.fullmatch(r"[a-z]\w*_", attribute)}
    assert set(described(PUBLIC[name], "Attributes")) == fitted


def test_every_threshold_is_named():
    kind = described(mlcbench.ClassifierChain, "Parameters")["threshold"]
    assert set(re.findall(r'"(\w+)"', kind)) == set(THRESHOLDS)
