"""The catalogue of benchmark datasets, and readers for the files that users bring."""

from mlcbench.datasets.dataset import Dataset, subsample, summarise
from mlcbench.datasets.download import DatasetUnavailable
from mlcbench.datasets.loading import load_config, load_dataset

__all__ = ["Dataset", "DatasetUnavailable", "load_config", "load_dataset", "subsample", "summarise"]
