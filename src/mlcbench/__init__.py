"""A reproducible benchmark runner for multi-label classification."""

from importlib import import_module
from typing import Any

__version__ = "0.2.0"

# Imported on first use, so that `mlcbench --help` does not wait for scikit-learn and numba.
_PUBLIC = {
    "benchmark": "api.benchmark",
    "Study": "api.study",
    "InputError": "errors",
    "RunFailed": "errors",
    "load_dataset": "datasets",
    "Dataset": "datasets",
    "make_estimator": "config.standalone",
    "C45Classifier": "learners.estimators",
    "KernelNaiveBayes": "learners.estimators",
    "TunedKNN": "learners.estimators",
    "TunedSVM": "learners.estimators",
    "RBFSVM": "learners.estimators",
    "KernelRidgeClassifier": "learners.kernel_ridge",
    "EarlyStoppedMLP": "learners.mlp",
    "EarlyStoppedXGBoost": "learners.boosting",
    "CFSSelector": "learners.estimators",
    "AutoClassifier": "multilabel.estimators",
    "BinaryRelevance": "multilabel.estimators",
    "LabelPairwise": "multilabel.estimators",
    "CalibratedLabelRanking": "multilabel.estimators",
    "ClassifierChain": "multilabel.estimators",
    "EnsembleOfChains": "multilabel.estimators",
    "LabelPowerset": "multilabel.estimators",
    "RAkEL": "multilabel.estimators",
    "MLkNN": "multilabel.estimators",
    "BayesMetaClassifier": "multilabel.binary_estimators",
    "SoftConfusionClassifier": "multilabel.binary_estimators",
    "RuleCorrectedClassifier": "rules.estimator",
}
__all__ = sorted(_PUBLIC)


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module 'mlcbench' has no attribute {name!r}")
    return getattr(import_module(f"mlcbench.{_PUBLIC[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
