"""The transformations as scikit-learn estimators."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from mlcbench.corrections import Correction
from mlcbench.multilabel.chain import ECC, Chain
from mlcbench.multilabel.classifier import _MultiLabelClassifier
from mlcbench.multilabel.correcting import PAPER_BETAS
from mlcbench.multilabel.decompositions import BR, CLR, LPW
from mlcbench.multilabel.mlknn import MLKNN
from mlcbench.multilabel.powerset import LP, RandomLabelsets
from mlcbench.multilabel.transformation import Transformation


# As dataclasses they get constructors that only store, with each shared parameter written once.
@dataclass(eq=False, repr=False, kw_only=True)
class _Baseline(_MultiLabelClassifier):
    correction: str | Correction | None = "none"
    threshold: str | float = "own"
    objective: str = "micro"
    beta: float | Sequence[float] = PAPER_BETAS
    neighbourhood: str = "paper"
    max_rows: int | None = None
    inner_folds: int = 3
    validation_folds: int = 2
    random_state: Any = 0


@dataclass(eq=False, repr=False)
class _OverBase(_Baseline):
    estimator: Any = field()  # so as not to inherit a default
    _: KW_ONLY
    nominal: Any = None


@dataclass(eq=False, repr=False, kw_only=True)
class _OverBinaryBase(_OverBase):
    select_features: bool = False
    undersample: float | None = None


@dataclass(eq=False, repr=False, kw_only=True)
class BinaryRelevance(_OverBinaryBase):
    """One binary classifier per label, each corrected by BMC or SCM if asked.

    Parameters
    ----------
    estimator : scikit-learn classifier
        With no correction and no selection it gets X as given: a DataFrame, raw text or NaN.
    correction : {"none", "bmc", "scm"} or callable, default="none"
        Or an object such as ``mlcbench.corrections.BMC(variant="printed")``. The fields of a dataclass are
        nested parameters, such as ``correction__epsilon``.
    threshold : {"scut", "fixed", "lca", "own"} or float, default="scut"
        One per label, learnt on the inner folds; 0.5; one for all labels, which gives the inner folds their
        mean number of labels; the method's own decision, here 0.5; or the given number.
    objective : {"micro", "macro", "example"}, default="micro"
        The F1 for which beta and the S-Cut thresholds are chosen.
    beta : float or sequence of float, default=(2, 2.9, ..., 11)
        A neighbour weighs exp(-beta d²). One value is chosen for all labels.
    neighbourhood : {"paper", "adaptive"}, default="paper"
    max_rows : int or None, default=None
        A correction weighs a query against a weighted sample of that many training rows. None keeps all.
    select_features : bool, default=False
        Run CFS for each binary problem. Only the base classifier sees the selection.
    retune : bool, default=False
        Repeat selection and the tuning of TunedKNN or TunedSVM in every inner fit, not once per problem.
    undersample : float or None, default=None
        The most rows of the larger class per row of the smaller, in each binary fit. None keeps all.
    nominal : mask or list of columns, optional
        The two-valued nominal features, which C45Classifier, KernelNaiveBayes and CFS treat as WEKA does.
    inner_folds : int, default=3
        Folds for the choice of beta and the thresholds.
    validation_folds : int, default=2
        Folds for the validation responses.
    random_state : int, RandomState or None, default=0
        Seeds those folds, every other draw, and an estimator whose own random_state is None.

    Attributes
    ----------
    beta_ : float or None
    thresholds_ : ndarray of shape (n_labels,) or None
        Infinite for a label that is never predicted. None where the method's own decision is taken.

    References
    ----------
    Trajdos & Majak, "Bayes metaclassifier and Soft-confusion-matrix classifier in the task of multi-label
    classification", 2018.

    Examples
    --------
    >>> import numpy as np
    >>> from mlcbench import C45Classifier
    >>> X = np.arange(30.0)[:, None]
    >>> model = BinaryRelevance(C45Classifier(), correction="scm", threshold="fixed")
    >>> model.fit(X, np.hstack([X < 20, X >= 10]) * 1).predict([[3], [15], [27]]).tolist()
    [[1, 0], [1, 1], [0, 1]]
    """

    threshold: str | float = "scut"
    retune: bool = False

    def _transformation(self) -> Transformation:
        return BR()


@dataclass(eq=False, repr=False, kw_only=True)
class LabelPairwise(_OverBinaryBase):
    """One binary classifier per pair of labels, each corrected by BMC or SCM if asked, combined by votes.

    Parameters
    ----------
    votes : {"crisp", "soft"}, default="crisp"
        Whether a pair gives its whole vote to one label (eq. 13) or splits it by its support.

    The other parameters and the attributes are those of :class:`BinaryRelevance`.
    """

    threshold: str | float = "scut"
    retune: bool = False
    votes: str = "crisp"

    def _transformation(self) -> Transformation:
        return LPW(self.votes)


@dataclass(eq=False, repr=False, kw_only=True)
class CalibratedLabelRanking(_OverBinaryBase):
    """Label pairwise, with one more duel for each label against a virtual one that cuts the ranking.

    A score is the label's votes, divided by the number of labels.

    Parameters
    ----------
    votes : {"crisp", "soft"}, default="crisp"
        Whether a duel gives its whole vote to one label or splits it by its support.
    threshold : str or float, default="own"
        "own" predicts the labels with at least the virtual label's votes, also after a correction.

    The other parameters and the attributes are those of :class:`BinaryRelevance`.

    References
    ----------
    Fürnkranz, Hüllermeier, Loza Mencía & Brinker, "Multilabel classification via calibrated label ranking",
    2008.
    """

    retune: bool = False
    votes: str = "crisp"

    def _transformation(self) -> Transformation:
        return CLR(self.votes)


@dataclass(eq=False, repr=False, kw_only=True)
class ClassifierChain(_OverBinaryBase):
    """One binary classifier per label, which also sees the labels before it, as nominal features.

    Parameters
    ----------
    order : {"file", "random"} or list of int, default="file"
        The columns of y as they come, shuffled, or as listed. The output keeps the order of y.
    threshold : str or float, default="own"
        "own" is 0.5. Along the chain, labels are passed on at 0.5 under every rule.

    The other parameters, but `retune`, and the attributes are those of :class:`BinaryRelevance`.

    References
    ----------
    Read, Pfahringer, Holmes & Frank, "Classifier chains for multi-label classification", 2011.

    Examples
    --------
    >>> import numpy as np
    >>> from mlcbench import C45Classifier
    >>> X = np.arange(30.0)[:, None]
    >>> model = ClassifierChain(C45Classifier(), order=[1, 0])
    >>> model.fit(X, np.hstack([X < 20, X >= 10]) * 1).predict([[3], [15], [27]]).tolist()
    [[1, 0], [1, 1], [0, 1]]
    """

    order: str | Sequence[int] = "file"

    def _transformation(self) -> Transformation:
        return Chain(self.order)


@dataclass(eq=False, repr=False, kw_only=True)
class EnsembleOfChains(_OverBinaryBase):
    """The mean support of several chains, each with a random order and a bootstrap sample of the rows.

    Parameters
    ----------
    n_chains : int, default=10

    The other parameters, but `order`, and the attributes are those of :class:`ClassifierChain`.
    """

    n_chains: int = 10

    def _transformation(self) -> Transformation:
        return ECC(self.n_chains)


class LabelPowerset(_OverBase):
    """One multi-class classifier, whose classes are the labelsets. A score is a marginal probability.

    Parameters
    ----------
    estimator : scikit-learn classifier
        It must take more than two classes.
    threshold : str or float, default="own"
        "own" predicts the likeliest labelset, and on a tie the one that is commoner in training.

    The other parameters, but those for binary problems (`select_features`, `retune`, `undersample`), and the
    attributes are those of :class:`BinaryRelevance`.

    References
    ----------
    Boutell, Luo, Shen & Brown, "Learning multi-label scene classification", 2004.
    """

    def _transformation(self) -> Transformation:
        return LP()


@dataclass(eq=False, repr=False, kw_only=True)
class RAkEL(_OverBase):
    """Label powerset on distinct random subsets of the labels. A score is the label's share of its votes.

    Parameters
    ----------
    size : int, default=3
        The labels in a subset, or all if there are fewer.
    n_models : int or None, default=None
        The subsets, or all if there are fewer. None is twice the number of labels. Every label is in one.
    threshold : str or float, default="own"
        "own" is 0.5.

    The other parameters and the attributes are those of :class:`LabelPowerset`.

    References
    ----------
    Tsoumakas, Katakis & Vlahavas, "Random k-labelsets for multilabel classification", 2011.
    """

    size: int = 3
    n_models: int | None = None

    def _transformation(self) -> Transformation:
        return RandomLabelsets(self.size, self.n_models)


@dataclass(eq=False, repr=False)
class MLkNN(_Baseline):
    """A label's posterior, given how many of a row's k nearest neighbours have it.

    Distances are Euclidean on X as given, and ties are broken at random. Mulan and the runner scale each
    feature to its range first; put a ``MinMaxScaler`` before it for that.

    Parameters
    ----------
    k : int, default=10
    smoothing : float, default=1.0
        The count added to each cell of the prior and of the likelihoods; 1 is Laplace's rule.
    threshold : str or float, default="own"
        "own" is 0.5.

    `correction`, `objective`, `beta`, `neighbourhood`, the folds, `random_state` and the attributes are those
    of :class:`BinaryRelevance`.

    References
    ----------
    Zhang & Zhou, "ML-KNN: a lazy learning approach to multi-label learning", 2007.
    """

    k: int = 10
    _: KW_ONLY
    smoothing: float = 1.0

    def _transformation(self) -> Transformation:
        return MLKNN(self.k, self.smoothing)
