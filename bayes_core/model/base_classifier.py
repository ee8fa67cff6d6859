"""What all classifiers share: labels, feature names, priors, and predictions from class scores."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bayes_core.arrays import (
    Array,
    Indices,
    Rows,
    convert_to_rows,
    convert_to_tuple,
    convert_to_vector,
    copy_read_only,
    format_value,
)
from bayes_core.chunking import limit_blas_threads
from bayes_core.errors import InputError


class Classifier(ABC):
    """The base class of `BayesClassifier` and `LinearClassifier`.

    Attributes
    ----------
    labels : tuple
    features : tuple of str or None
        Feature names, to which the columns of a data frame are matched.
    priors : ndarray of shape (n_classes,) or None
        None only for a `LinearClassifier` whose training proportions are unknown.
    """

    labels: tuple[Any, ...]
    features: tuple[str, ...] | None
    priors: Array | None

    @property
    @abstractmethod
    def dimension(self) -> int:
        """The number of features."""

    @property
    @abstractmethod
    def active_indices(self) -> Indices:
        """The indices of the classes whose posterior is not identically 0, ascending."""

    @abstractmethod
    def subset(self, classes: Sequence[int]) -> Self:
        """Return the classifier for the classes with these indices, in this order."""

    @abstractmethod
    def with_priors(self, priors: ArrayLike) -> Self:
        """Return the classifier with the same likelihood ratios and other priors."""

    @abstractmethod
    def reorder_features(self, columns: Sequence[int]) -> Self:
        """Return the same classifier for rows whose columns are permuted as `X[:, columns]`."""

    @property
    @abstractmethod
    def _multiplications_per_row(self) -> int:
        """The cost of scoring one row, for `limit_blas_threads`."""

    @abstractmethod
    def _iterate_scores(self, rows: Array) -> Iterator[tuple[slice | Indices, Array]]:
        """Yield row indices and their log-posteriors, (n_classes, n_rows), up to a row constant."""

    def posterior(self, X: Rows) -> Array:
        """Compute P(class | x) for each row.

        Parameters
        ----------
        X : array_like or data frame of shape (n_samples, n_features)
            For a `BayesClassifier`, NaN marks a missing value.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            Columns are in the order of `labels`. Missing values are marginalized exactly.
        """
        rows = self.convert_rows(X)
        result = np.empty((len(rows), len(self.labels)))
        with self._configure_scoring(rows):
            for row_indices, scores in self._iterate_relative_scores(rows):
                np.exp(scores, out=scores)
                scores /= scores.sum(axis=0)
                result[row_indices] = scores.T
        return result

    def compute_log_posterior(self, X: Rows) -> Array:
        """Compute ln P(class | x), which still ranks rows whose posteriors round to 0 or 1.

        Parameters
        ----------
        X : array_like or data frame of shape (n_samples, n_features)
            For a `BayesClassifier`, NaN marks a missing value.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            The difference of two columns is the log-odds of those classes.
        """
        rows = self.convert_rows(X)
        result = np.empty((len(rows), len(self.labels)))
        with self._configure_scoring(rows):
            for row_indices, scores in self._iterate_relative_scores(rows):
                result[row_indices] = compute_log_softmax(scores).T
        return result

    def predict(self, X: Rows) -> NDArray[Any]:
        """Return the label of the most probable class for each row.

        Parameters
        ----------
        X : array_like or data frame of shape (n_samples, n_features)
            For a `BayesClassifier`, NaN marks a missing value.

        Returns
        -------
        ndarray of shape (n_samples,)
            A tie resolves to the class with the lowest index.
        """
        return create_label_array(self.labels)[self.predict_indices(X)]

    def predict_indices(self, X: Rows) -> NDArray[np.intp]:
        """Return the index of the most probable class for each row.

        Parameters
        ----------
        X : array_like or data frame of shape (n_samples, n_features)
            For a `BayesClassifier`, NaN marks a missing value.

        Returns
        -------
        ndarray of shape (n_samples,)
            Indices into `labels`. A tie resolves to the lowest index.
        """
        rows = self.convert_rows(X)
        result = np.empty(len(rows), dtype=np.intp)
        with self._configure_scoring(rows):
            for row_indices, scores in self._iterate_relative_scores(rows):
                result[row_indices] = scores.argmax(axis=0)
        return result

    def convert_rows(self, X: Rows) -> Array:
        """Convert `X` to an array whose columns are the model's features, in order.

        Parameters
        ----------
        X : array_like or data frame of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples, n_features)
        """
        rows = convert_to_rows(X, self.features)[0]
        if rows.shape[1] != self.dimension:
            raise InputError(
                f"`X` has {rows.shape[1]} columns, but the model has {self.dimension} features. "
                "Give one column per feature, with NaN for a missing value."
            )
        return rows

    @contextmanager
    def _configure_scoring(self, rows: Array) -> Iterator[None]:
        """Limit BLAS threads and mute overflow, which `_iterate_relative_scores` reports."""
        multiplication_count = len(rows) * self._multiplications_per_row
        with limit_blas_threads(multiplication_count), np.errstate(over="ignore", invalid="ignore"):
            yield

    def _iterate_relative_scores(self, rows: Array) -> Iterator[tuple[slice | Indices, Array]]:
        """Yield the results of `_iterate_scores`, minus each row's maximum."""
        for row_indices, scores in self._iterate_scores(rows):
            max_scores = scores.max(axis=0)
            if not np.isfinite(max_scores).all():
                raise InputError(
                    "A row lies over 1e150 σ from every class, too far to compare. Check its units."
                )
            scores -= max_scores
            yield row_indices, scores


def compute_log_softmax(scores: Array) -> Array:
    """Normalize class `scores`, of shape (n_classes, n_rows), to log-posteriors."""
    relative_scores = scores - scores.max(axis=0)
    return relative_scores - np.log(np.exp(relative_scores).sum(axis=0))


def validate_classifier[Model: Classifier](
    model: Model, operation: str, class_count: int | None = None, feature_count: int | None = None
) -> Model:
    """Raise `InputError` unless `model` is a classifier, of either type, of the required size.

    Parameters
    ----------
    model : BayesClassifier or LinearClassifier
    operation : str
        The subject of the error message, such as "A map of regions".
    class_count, feature_count : int, optional
        The required numbers. The default accepts any.

    Returns
    -------
    BayesClassifier or LinearClassifier
        `model` itself.
    """
    if not isinstance(model, Classifier):
        raise InputError(
            f"{operation} needs a BayesClassifier or a LinearClassifier, got "
            f"{type(model).__name__}. Create one with fit, fit_logistic or from_sklearn."
        )
    if class_count not in (None, len(model.labels)):
        raise InputError(
            f"{operation} needs {class_count} classes, but `model` has {len(model.labels)}. "
            "Select them, as in model.subset([0, 1])."
        )
    if feature_count not in (None, model.dimension):
        alternative = ", or select them, as in model.marginal([0, 1])" * hasattr(model, "marginal")
        raise InputError(
            f"{operation} needs {feature_count} features, but `model` has {model.dimension}. "
            f"Fit it on {feature_count}{alternative}."
        )
    return model


def convert_labels(labels: Sequence[Any] | None, class_count: int) -> tuple[Any, ...]:
    """Validate `class_count` distinct `labels`. None gives 0, 1, 2, ..."""
    if labels is None:
        return tuple(range(class_count))
    labels = convert_to_tuple(labels, "`labels`")
    if len(labels) != class_count or not _are_distinct(labels):
        raise InputError(
            f"`labels` must contain {class_count} distinct hashable values, one per class, got "
            f"{format_value(labels)}."
        )
    return labels


def _are_distinct(labels: tuple[Any, ...]) -> bool:
    try:
        return len(set(labels)) == len(labels)
    except TypeError:  # an unhashable label
        return False


def convert_features(features: Sequence[str] | None, feature_count: int) -> tuple[str, ...] | None:
    """Validate `feature_count` names, and convert them to text. None is returned unchanged."""
    if features is None:
        return None
    features = tuple(map(str, convert_to_tuple(features, "`features`")))
    if len(features) != feature_count:
        raise InputError(
            f"`features` must contain {feature_count} names, one per feature, got "
            f"{format_value(features)}."
        )
    return features


def validate_weights(weights: ArrayLike, labels: Sequence[Any], weight_kind: str) -> Array:
    """Convert `weights` to one finite number of 0 or more per class, or raise `InputError`.

    Parameters
    ----------
    weights : array_like of shape (n_classes,) or mapping
        A mapping, a pandas series or a one-row data frame is matched by label.
    labels : sequence
        The class labels.
    weight_kind : {"prior", "cost"}
        For the error message.

    Returns
    -------
    ndarray of shape (n_classes,)
    """
    weights = convert_to_vector(weights, labels, f"`{weight_kind}s`", "class")
    if weights.shape != (len(labels),):
        raise InputError(
            f"`{weight_kind}s` has shape {weights.shape}. Give one weight to each of the "
            f"{len(labels)} classes."
        )
    for label, weight in zip(labels, weights.tolist(), strict=True):
        if not 0 <= weight < np.inf:
            raise InputError(
                f"The {weight_kind} of class {label!r} is {weight:g}. "
                "Use a finite weight of 0 or more."
            )
    return weights


def normalize_priors(weights: ArrayLike, labels: Sequence[Any]) -> Array:
    """Validate one prior weight per label, and return them read-only, with a sum of 1."""
    weights = validate_weights(weights, labels, "prior")
    if not weights.any():
        raise InputError("Every prior is 0. Give at least one class a positive weight.")
    # Scaling by a power of two is exact, and keeps the sum from overflowing.
    scaled = np.ldexp(weights, -np.frexp(weights.max())[1])
    return copy_read_only(scaled / scaled.sum())


def create_label_array(labels: Sequence[Any]) -> NDArray[Any]:
    """Convert `labels` to an array, with dtype object if numpy would otherwise coerce them."""
    if len({type(label) for label in labels}) == 1 and np.isscalar(labels[0]):
        return np.array(labels)
    return np.fromiter(labels, dtype=object)
