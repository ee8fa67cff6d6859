"""Maximum-likelihood fits with diagonal, shared or full covariances."""

from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bayes_core.arrays import (
    Array,
    Indices,
    Rows,
    convert_to_label_vector,
    convert_to_rows,
    format_column_name,
    format_value,
    is_fraction,
    raise_for_invalid_cells,
)
from bayes_core.chunking import limit_blas_threads
from bayes_core.errors import InputError, SingularError
from bayes_core.model.classifier import BayesClassifier
from bayes_core.model.factorization import is_constant
from bayes_core.model.gaussian import SHRINKAGE_REMEDY, Gaussian
from bayes_core.model.moments import compute_class_moments
from bayes_core.progress import scale_progress

Covariance = Literal["diagonal", "shared", "full"]
type Priors = Literal["empirical", "uniform"] | ArrayLike
COVARIANCES: tuple[Covariance, ...] = get_args(Covariance)
_MOMENTS_PROGRESS = 0.9  # the fraction of a fit that is reported before the factorizations
_CATEGORICAL_DTYPES = "category", "dictionary"


@dataclass(frozen=True)
class TrainingData:
    """Labelled rows, ready for fitting.

    Attributes
    ----------
    X : ndarray of shape (n_samples, n_features)
    codes : ndarray of shape (n_samples,)
        The index in `labels` of each row's class.
    counts : ndarray of shape (n_classes,)
        The number of rows in each class.
    labels : list
    features : tuple of str or None
        The column names.
    """

    X: Array
    codes: NDArray[np.intp]
    counts: NDArray[np.intp]
    labels: list[Any]
    features: tuple[str, ...] | None

    @classmethod
    def from_arrays(cls, X: Rows, y: ArrayLike) -> TrainingData:
        """Validate `X` and `y`, as given to `fit`, and encode the labels in sorted order."""
        rows, features = convert_to_rows(X)
        codes, labels = _encode_labels(y, len(rows))
        if len(labels) < 2:
            raise InputError(f"`y` must contain at least two classes, got {labels}.")
        return cls(rows, codes, np.bincount(codes), labels, features)

    def validate_cells(self) -> None:
        """Raise `InputError` for the first cell that is NaN or too large to square."""
        raise_for_invalid_cells(
            np.isnan(self.X), self.features, "is NaN. Impute it or remove the row."
        )
        raise_for_invalid_cells(
            ~(np.abs(self.X) < 1e150), self.features, "is infinite or exceeds 1e150. Correct it."
        )

    def validate_leave_one_out_counts(self) -> None:
        """Raise `InputError` if a class has only one row."""
        if self.counts.min() < 2:
            raise InputError(
                f"Class {self.labels[self.counts.argmin()]!r} has one row, so leaving it out "
                "leaves nothing to fit. Add rows to that class."
            )

    @property
    def multiplication_count(self) -> int:
        """The number of multiplications in the outer products of all rows."""
        return self.X.size * self.X.shape[1]


def _encode_labels(y: ArrayLike, row_count: int) -> tuple[Indices, list[Any]]:
    """Return each row's index in the sorted distinct labels, and those labels."""
    if (
        type(y) is np.ndarray
        and (y.dtype, y.shape) == (np.intp, (row_count,))
        and 0 <= y.min(initial=0) <= y.max(initial=0) < row_count
    ):
        is_label = np.bincount(y) > 0  # small integers need no hash table
        return (is_label.cumsum() - 1)[y], np.flatnonzero(is_label).tolist()
    import pandas as pd  # pandas.factorize is fast for labels of any type

    # A series infers the dtype of a list's labels.
    is_list = isinstance(y, list | tuple)
    try:
        label_vector = convert_to_label_vector(pd.Series(y) if is_list else y, row_count)
        codes, labels = pd.factorize(label_vector, sort=True)
        # pandas sorts a categorical, or an Arrow dictionary, by its categories.
        if type(y) is not np.ndarray and labels.dtype.name.startswith(_CATEGORICAL_DTYPES):
            ranks, labels = pd.factorize(np.fromiter(labels.tolist(), object), sort=True)
            codes = np.append(ranks, -1)[codes]  # −1 marks a missing label
    except TypeError, NotImplementedError:
        raise InputError(
            "`y` contains labels that are unhashable or cannot be sorted. Give one label per "
            "row, such as a string or a number."
        ) from None
    if (codes < 0).any():
        raise InputError(f"Row {codes.argmin()} of `y` has no label. Label or remove that row.")
    return codes, labels.tolist()


def fit(
    X: Rows,
    y: ArrayLike,
    covariance: Covariance = "full",
    priors: Priors = "empirical",
    ddof: int = 0,
    shrinkage: float = 0,
) -> BayesClassifier:
    """Fit a Gaussian to each class by maximum likelihood.

    Parameters
    ----------
    X : array_like or data frame of shape (n_samples, n_features)
        Finite values. A data frame's column names become the model's `features`.
    y : array_like of shape (n_samples,)
        The label of each row.
    covariance : {"diagonal", "shared", "full"}
        Naive Bayes, LDA or QDA.
    priors : {"empirical", "uniform"}, array_like of shape (n_classes,) or mapping
        Weights are in the order of the sorted labels, or keyed by label.
    ddof : {0, 1}
        A class's scatter matrix is divided by its row count minus `ddof`.
    shrinkage : float
        γ, from 0 to 1. Each covariance Σ becomes (1 − γ)Σ + γD, where D is the diagonal of the
        pooled covariance.

    Returns
    -------
    BayesClassifier
        Its labels are sorted.

    Raises
    ------
    SingularError
        If a covariance is singular and shrinkage would make it positive definite.
    InputError
        For any other invalid input.

    References
    ----------
    .. [1] Hastie, Tibshirani and Friedman, "The Elements of Statistical Learning", 2nd ed., 2009,
       section 4.3.
    """
    return fit_training_data(TrainingData.from_arrays(X, y), covariance, priors, ddof, shrinkage)


def fit_training_data(
    data: TrainingData,
    covariance: Covariance,
    priors: Priors,
    ddof: int,
    shrinkage: float = 0,
) -> BayesClassifier:
    """Fit a classifier to rows whose labels are already encoded.

    Parameters
    ----------
    data : TrainingData
    covariance, priors, ddof, shrinkage
        As for `fit`.

    Returns
    -------
    BayesClassifier
    """
    _validate_options(covariance, priors, ddof, shrinkage)
    try:
        if not shrinkage:
            validate_row_counts(data, covariance, data.counts)
        with limit_blas_threads(data.multiplication_count):
            gaussians = _fit_gaussians(data, covariance, ddof, float(shrinkage))
    except SingularError:
        with scale_progress(1, 1):
            _validate_pooled_variances(data)
        raise
    if isinstance(priors, str):
        priors = data.counts if priors == "empirical" else np.ones(len(gaussians))
    return BayesClassifier(gaussians, priors, data.labels, data.features)


def estimate(scatters: Array, counts: NDArray[np.intp], covariance: Covariance, ddof: int) -> Array:
    """Estimate covariances from scatter matrices.

    Parameters
    ----------
    scatters : ndarray of shape (..., n_classes, n_features, n_features)
    counts : ndarray of shape (n_classes,)
        The number of rows in each class.
    covariance, ddof
        As for `fit`.

    Returns
    -------
    ndarray of shape (..., n_classes, n_features, n_features)
        For "shared", the class axis has length 1.
    """
    if covariance == "shared":
        scatters = scatters.sum(axis=-3, keepdims=True)
    covs = scatters / compute_scatter_divisors(counts, covariance, ddof)[:, None, None]
    return covs * np.eye(covs.shape[-1]) if covariance == "diagonal" else covs


def compute_scatter_divisors(
    counts: NDArray[np.intp], covariance: Covariance, ddof: int
) -> NDArray[np.intp]:
    """Return the divisor of each class's scatter matrix, or of the pooled one for "shared".

    A divisor of 0 becomes 1. It arises only for a single row, whose scatter is 0.
    """
    degrees_of_freedom = counts - ddof
    return np.maximum(
        degrees_of_freedom.sum(keepdims=True) if covariance == "shared" else degrees_of_freedom, 1
    )


def apply_shrinkage(covs: Array, shrinkage: float, target: Array) -> Array:
    """Shrink `covs`, (n, d, d), or their diagonals, (n, d), toward the variances `target`, (d,)."""
    return (1 - shrinkage) * covs + shrinkage * (target if covs.ndim == 2 else np.diag(target))


def describe_covariances(labels: list[Any], covariance: Covariance) -> list[str]:
    """Return the `class_descriptions` for `Gaussian.from_estimates`."""
    return ["every class"] if covariance == "shared" else [f"class {label!r}" for label in labels]


def _fit_gaussians(
    data: TrainingData, covariance: Covariance, ddof: int, shrinkage: float
) -> list[Gaussian]:
    with scale_progress(0, _MOMENTS_PROGRESS):
        means, scatters = _compute_finite_moments(data, covariance)
    if covariance == "diagonal":
        covs = scatters / compute_scatter_divisors(data.counts, covariance, ddof)[:, None]
    else:
        covs = estimate(scatters, data.counts, covariance, ddof)
    if shrinkage:
        diagonals = scatters if covariance == "diagonal" else scatters.diagonal(axis1=1, axis2=2)
        target = diagonals.sum(axis=0) / compute_scatter_divisors(data.counts, "shared", ddof)
        covs = apply_shrinkage(covs, shrinkage, target)
    class_descriptions = describe_covariances(data.labels, covariance)
    with scale_progress(_MOMENTS_PROGRESS, 1):
        return Gaussian.from_estimates(means, covs, class_descriptions, data.features)


def _compute_finite_moments(data: TrainingData, covariance: Covariance) -> tuple[Array, Array]:
    """Compute the class moments. Search `data.X` for invalid cells only if they are not finite."""
    with np.errstate(invalid="ignore", over="ignore"):
        means, scatters = compute_class_moments(data.X, data.codes, data.counts, covariance)
    if not np.isfinite(scatters).all():
        data.validate_cells()
    return means, scatters


def _validate_options(covariance: str, priors: Priors, ddof: object, shrinkage: object) -> None:
    if not isinstance(covariance, str) or covariance not in COVARIANCES:
        raise InputError(
            f"`covariance` must be one of {COVARIANCES}, got {format_value(covariance)}."
        )
    if isinstance(priors, str) and priors not in ("empirical", "uniform"):
        raise InputError(
            f"`priors` must be 'empirical', 'uniform' or weights, got {format_value(priors)}."
        )
    if not isinstance(ddof, Real | np.bool_) or ddof not in (0, 1):
        raise InputError(
            f"`ddof` must be 0, to divide by n, or 1, to divide by n − 1, got {format_value(ddof)}."
        )
    if not is_fraction(shrinkage):
        raise InputError(
            f"`shrinkage` must be a number from 0 to 1, got {format_value(shrinkage)}."
        )


def validate_row_counts(data: TrainingData, covariance: Covariance, counts: Indices) -> None:
    """Raise `SingularError` if the class sizes `counts` are too small without shrinkage."""
    row_count, feature_count, class_count = int(counts.sum()), data.X.shape[1], len(counts)
    if covariance == "shared":
        if row_count < feature_count + class_count:
            raise SingularError(
                f"A shared covariance of {feature_count} features and {class_count} classes needs "
                f"{feature_count + class_count} rows, but there are {row_count}.",
                f"{SHRINKAGE_REMEDY}, add rows or use fewer features.",
            )
        return
    required_count = 2 if covariance == "diagonal" else feature_count + 1
    k = counts.argmin()
    if counts[k] < required_count:
        raise SingularError(
            f"Class {data.labels[k]!r} has too few rows: {counts[k]}, where a "
            f"{covariance} covariance needs {required_count}.",
            f"{SHRINKAGE_REMEDY}, add rows, or use fewer features or the shared model.",
        )


def _validate_pooled_variances(data: TrainingData) -> None:
    """Raise `InputError` for a pooled variance of 0, which shrinkage cannot correct."""
    means, squared_deviations = _compute_finite_moments(data, "diagonal")
    if data.counts.max() == 1:
        raise InputError(
            "Every class has one row, so there is no variance to estimate. Add rows."
        ) from None
    pooled_sigma = np.sqrt(squared_deviations.sum(axis=0) / len(data.X))
    is_constant_column = is_constant(pooled_sigma, np.abs(means).max(axis=0))
    if is_constant_column.any():
        column = format_column_name(data.features, int(is_constant_column.argmax()))
        raise InputError(
            f"Within every class, {column} is constant, so it has no variance. "
            "Leave the column out."
        ) from None
