"""The Bayes classifier for Gaussian classes."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bayes_core.arrays import (
    Array,
    Indices,
    Rows,
    convert_to_indices,
    convert_to_tuple,
    copy_read_only,
    format_value,
)
from bayes_core.errors import InputError
from bayes_core.model.base_classifier import (
    Classifier,
    convert_features,
    convert_labels,
    create_label_array,
    normalize_priors,
    validate_classifier,
)
from bayes_core.model.gaussian import Gaussian
from bayes_core.model.scoring import iterate_log_likelihoods


@dataclass(frozen=True, eq=False, init=False)
class BayesClassifier(Classifier):
    """A classifier with one Gaussian density and one prior per class.

    Parameters
    ----------
    gaussians : sequence of Gaussian
        At least two, all of the same dimension.
    priors : array_like of shape (n_classes,) or mapping, optional
        Weights of 0 or more, which are normalized. Uniform by default. A mapping, a pandas series
        or a one-row data frame is matched by label.
    labels : sequence of hashable, optional
        Distinct class labels. The default is 0, 1, 2, ...
    features : sequence of str, optional
        Feature names, to which the columns of a data frame are matched.

    Attributes
    ----------
    gaussians, labels : tuple
    priors : ndarray of shape (n_classes,)
        Read-only, with a sum of 1.
    features : tuple of str or None

    References
    ----------
    .. [1] Duda, Hart and Stork, "Pattern Classification", 2nd ed., 2001, section 2.6.
    """

    gaussians: tuple[Gaussian, ...]
    priors: Array
    labels: tuple[Any, ...]
    features: tuple[str, ...] | None

    def __init__(
        self,
        gaussians: Sequence[Gaussian],
        priors: ArrayLike | None = None,
        labels: Sequence[Any] | None = None,
        features: Sequence[str] | None = None,
    ) -> None:
        gaussians = convert_to_tuple(gaussians, "`gaussians`")
        class_count = len(gaussians)
        if class_count < 2 or not all(isinstance(gaussian, Gaussian) for gaussian in gaussians):
            raise InputError(
                "`gaussians` must contain a Gaussian for each of at least two classes, got "
                f"{format_value(gaussians)}."
            )
        labels = convert_labels(labels, class_count)
        for label, gaussian in zip(labels, gaussians, strict=True):
            if gaussian.mean.size != gaussians[0].mean.size:
                raise InputError(
                    f"Class {label!r} has {gaussian.mean.size} features but class {labels[0]!r} "
                    f"has {gaussians[0].mean.size}. Give every class the same features."
                )
        vars(self).update(
            gaussians=gaussians,
            priors=normalize_priors(np.ones(class_count) if priors is None else priors, labels),
            labels=labels,
            features=convert_features(features, gaussians[0].mean.size),
        )

    @property
    def dimension(self) -> int:
        """The number of features."""
        return self.gaussians[0].mean.size

    @property
    def active_indices(self) -> Indices:
        """The indices of the classes with a positive prior, ascending."""
        return np.flatnonzero(self.priors)

    @property
    def means(self) -> Array:
        """The class means, with shape (n_classes, n_features)."""
        return np.array([gaussian.mean for gaussian in self.gaussians])

    @property
    def covs(self) -> Array:
        """The class covariances, with shape (n_classes, n_features, n_features)."""
        return np.array([gaussian.cov for gaussian in self.gaussians])

    @property
    def cholesky_factors(self) -> Array:
        """Each class's `Gaussian.cholesky_factor`, with the shape of `covs`."""
        return np.array([gaussian.cholesky_factor for gaussian in self.gaussians])

    @cached_property
    def log_priors(self) -> Array:
        """The natural logarithm of each prior, which is −∞ for a prior of 0."""
        with np.errstate(divide="ignore"):
            return copy_read_only(np.log(self.priors))

    def compute_log_joint(self, X: Rows) -> Array:
        """Compute ln(prior × density) for each row and class.

        Parameters
        ----------
        X : array_like or data frame of shape (n_samples, n_features)
            Rows without missing values.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
        """
        rows = self.convert_rows(X)
        log_densities = [gaussian.log_density(rows) for gaussian in self.gaussians]
        return np.column_stack(log_densities) + self.log_priors

    def marginal(self, columns: Sequence[int]) -> BayesClassifier:
        """Return the classifier for a subset of the features.

        Parameters
        ----------
        columns : sequence of int
            Distinct feature indices, in the order that the result has them.

        Returns
        -------
        BayesClassifier
        """
        columns = convert_to_indices(columns, self.dimension, "`columns`")
        gaussians = [gaussian.marginal(columns) for gaussian in self.gaussians]
        names = self.features and [self.features[j] for j in columns]
        return BayesClassifier(gaussians, self.priors, self.labels, names)

    def reorder_features(self, columns: Sequence[int]) -> BayesClassifier:
        """Return the same classifier for rows whose columns are permuted as `X[:, columns]`."""
        return self.marginal(columns)

    def subset(self, classes: Sequence[int]) -> BayesClassifier:
        """Return the classifier for a subset of the classes.

        Parameters
        ----------
        classes : sequence of int
            At least two distinct class indices, in the order that the result has them.

        Returns
        -------
        BayesClassifier
            The priors are renormalized. If they are all 0, they become uniform.
        """
        classes = convert_to_indices(classes, len(self.labels), "`classes`")
        priors = self.priors[classes]
        return BayesClassifier(
            [self.gaussians[k] for k in classes],
            priors if priors.any() else None,
            [self.labels[k] for k in classes],
            self.features,
        )

    def sample(self, n: int, seed: int | None = None) -> tuple[Array, NDArray[Any]]:
        """Draw labelled points, each from a class that is chosen with the priors.

        Parameters
        ----------
        n : int
            The total number of points.
        seed : int, optional
            The seed for `numpy.random.default_rng`.

        Returns
        -------
        X : ndarray of shape (n, n_features)
        y : ndarray of shape (n,)
            The label of each point.
        """
        if isinstance(n, bool) or not isinstance(n, int | np.integer) or n < 0:
            raise InputError(f"`n` must be an integer of 0 or more, got {format_value(n)}.")
        if n > sys.maxsize // (8 * self.dimension):
            raise InputError(f"`n` is {format_value(n)}, which exceeds the maximum array size.")
        try:
            rng = np.random.default_rng(seed)
        except TypeError, ValueError:
            raise InputError(
                f"`seed` must be None or an integer of 0 or more, got {format_value(seed)}."
            ) from None
        class_indices = rng.choice(len(self.labels), n, p=self.priors)
        X = rng.standard_normal((n, self.dimension))
        for k, gaussian in enumerate(self.gaussians):
            X[class_indices == k] = gaussian.colorize(X[class_indices == k])
        return X, create_label_array(self.labels)[class_indices]

    def with_priors(self, priors: ArrayLike) -> BayesClassifier:
        """Return a classifier with the same densities and other priors.

        Parameters
        ----------
        priors : array_like of shape (n_classes,) or mapping
            Weights, as for the constructor.

        Returns
        -------
        BayesClassifier
        """
        return BayesClassifier(self.gaussians, priors, self.labels, self.features)

    @property
    def _multiplications_per_row(self) -> int:
        return self.dimension**2 * len(self.labels)

    def _iterate_scores(self, rows: Array) -> Iterator[tuple[slice | Indices, Array]]:
        for row_indices, scores in iterate_log_likelihoods(self.gaussians, rows, self.features):
            scores += self.log_priors[:, None]
            yield row_indices, scores


def validate_model(
    model: BayesClassifier,
    operation: str,
    class_count: int | None = None,
    feature_count: int | None = None,
) -> BayesClassifier:
    """Raise `InputError` unless `model` is a `BayesClassifier` of the required size.

    Parameters
    ----------
    model : BayesClassifier
    operation : str
        The subject of the error message, such as "An ROC curve".
    class_count, feature_count : int, optional
        The required numbers. The default accepts any.

    Returns
    -------
    BayesClassifier
        `model` itself.
    """
    if not isinstance(model, BayesClassifier):
        remedy = "Create one with BayesClassifier, fit or from_sklearn."
        if isinstance(model, Classifier):
            remedy = (
                "It has no Gaussians. Use fit, or give from_sklearn an LDA that was fitted with "
                'solver="lsqr".'
            )
        raise InputError(
            f"{operation} needs a BayesClassifier, got {type(model).__name__}. {remedy}"
        )
    return validate_classifier(model, operation, class_count, feature_count)
