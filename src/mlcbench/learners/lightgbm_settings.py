"""Refuse the settings that LightGBM would ignore. It takes any keyword, and `verbose=-1` silences it."""

import difflib
import inspect
import sys
from typing import Any

from mlcbench.errors import InputError

_BAGGING = ("bagging_fraction", "pos_bagging_fraction", "neg_bagging_fraction")
_DART = ("drop_rate", "max_drop", "skip_drop", "xgboost_dart_mode", "uniform_drop", "drop_seed")
_QUANTISED = ("num_grad_quant_bins", "quant_train_renew_leaf", "stochastic_rounding")
# Those of ranking, regression and LightGBM's own command line.
_NOT_OF_A_CLASSIFIER = (
    *("alpha", "fair_c", "poisson_max_delta_step", "tweedie_variance_power", "reg_sqrt", "label_gain"),
    *("lambdarank_norm", "lambdarank_truncation_level", "task", "data", "valid", "config", "input_model"),
)


class IgnoredSetting(InputError):
    """A setting would make a method of its own name, and change none of its numbers."""


def check_lightgbm_settings(estimator: Any) -> None:
    """Check each LightGBM model that the estimator is or holds, as in a pipeline."""
    lightgbm = sys.modules.get("lightgbm")
    if lightgbm is None:
        return
    try:
        parts = [estimator, *estimator.get_params().values()]
    except (AttributeError, RuntimeError):  # a class that does not keep scikit-learn's rules
        return
    for model in parts:
        if type(model) is lightgbm.LGBMClassifier:
            # LightGBM has no public list of its parameters.
            aliases = lightgbm.basic._ConfigAliases._get_all_param_aliases()
            main_names = {name: main for main, names in aliases.items() for name in names}
            _check_needs(_given(model, main_names))


def _given(model: Any, main_names: dict[str, str]) -> dict[str, tuple[str, Any]]:
    """By main name, each setting that is not at its default: its name as written, and its value."""
    signature = inspect.signature(type(model)).parameters
    defaults = {name: p.default for name, p in signature.items() if p.kind is not p.VAR_KEYWORD}
    arguments = {main_names[name]: name for name in defaults if name in main_names}
    given: dict[str, tuple[str, Any]] = {}
    for name, value in model.get_params().items():
        if name in defaults and (name not in main_names or value == defaults[name]):
            continue
        if name not in main_names:
            close = difflib.get_close_matches(name, [*defaults, *main_names], n=1)
            hint = f" Did you mean {close[0]}?" if close else ""
            raise IgnoredSetting(f"LightGBM has no parameter {name}, and would ignore it.{hint}")
        main = main_names[name]
        # The class always passes its own arguments on, and only the main name is sure to win over them.
        if main in arguments and name not in (main, arguments[main]):
            raise IgnoredSetting(f"LightGBM may ignore {name} beside {arguments[main]}. Set that instead.")
        if main in given and main != "seed":  # random_state is ours, where the user gives `seed`
            raise IgnoredSetting(
                f"{given[main][0]} and {name} are one parameter of LightGBM, which would ignore one of them. "
                f"Set only {given[main][0]}."
            )
        given[main] = name, value
    return given


def _check_needs(given: dict[str, tuple[str, Any]]) -> None:
    """Some settings work only together with another."""
    values = {main: value for main, (_, value) in given.items()}

    def require(settings: tuple[str, ...], holds: Any, advice: str) -> None:
        for main in settings:
            if main in given and not holds:
                name, value = given[main]
                raise IgnoredSetting(f"LightGBM would ignore {name}={value}: {advice}.")

    bagging = tuple(main for main in _BAGGING if values.get(main, 1) != 1)
    require(bagging, values.get("bagging_freq"), "it needs subsample_freq=1 too")
    require(_DART, values.get("boosting") == "dart", "it needs boosting_type=dart")
    is_goss = "goss" in (values.get("boosting"), values.get("data_sample_strategy"))
    require(("top_rate", "other_rate"), is_goss, "it needs data_sample_strategy=goss")
    require(("linear_lambda",), values.get("linear_tree"), "it needs linear_tree=true")
    require(_QUANTISED, values.get("use_quantized_grad"), "it needs use_quantized_grad=true")
    require(_NOT_OF_A_CLASSIFIER, False, "it is no setting of a classifier")
