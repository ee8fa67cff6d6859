"""Quadratic functions of x, such as the log-odds of two Gaussian classes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bayes_core.arrays import Array, Indices, convert_to_floats, format_value
from bayes_core.errors import InputError
from bayes_core.model.base_classifier import Classifier, validate_classifier
from bayes_core.model.classifier import BayesClassifier
from bayes_core.model.linear_classifier import LinearClassifier

# Maps first class indices, second class indices and origins to log-odds, as
# `compute_pair_log_odds` does for one classifier. The results may have leading batch dimensions.
type PairLogOdds = Callable[[Indices, Indices, Array], Quadratic]


def solve_quadratic(a: Any, b: Any, c: Any) -> tuple[Array, Array]:
    """Solve a·t² + b·t + c = 0 elementwise, with the formula that avoids cancellation.

    Parameters
    ----------
    a, b, c : float or ndarray

    Returns
    -------
    lower, upper : ndarray
        Both are NaN if the roots are complex. If a = 0, one of them is infinite.
    """
    with np.errstate(all="ignore"):
        q = -0.5 * (b + np.copysign(np.sqrt(b * b - 4 * a * c), b))
        first, second = q / (a + 0.0), c / q  # adding 0.0 clears the sign of −0.0
    return np.fmin(first, second), np.fmax(first, second)


@dataclass(frozen=True, eq=False, init=False)
class Quadratic:
    """The function q(x) = ½ xᵀAx + bᵀx + c. As a decision rule, it predicts class 1 where q ≥ 0.

    Parameters
    ----------
    A : array_like of shape (..., n_features, n_features)
    b : array_like of shape (..., n_features)
    c : array_like of shape (...)
        Any leading dimensions index a batch of functions.
    """

    A: Array
    b: Array
    c: Array

    def __init__(self, A: ArrayLike, b: ArrayLike, c: ArrayLike) -> None:
        A, b, c = (
            convert_to_floats(A, "`A`"),
            convert_to_floats(b, "`b`"),
            convert_to_floats(c, "`c`"),
        )
        if not b.ndim or A.shape[-2:] != (b.shape[-1], b.shape[-1]):
            raise InputError(
                f"`A` has shape {A.shape} and `b` has shape {b.shape}. "
                "Give a d × d matrix and d numbers."
            )
        vars(self).update(A=A, b=b, c=c[()])

    def add_batch_axis(self) -> Quadratic:
        """Return the same functions with an axis of length 1 appended to the batch shape."""
        return Quadratic(self.A[..., None, :, :], self.b[..., None, :], self.c[..., None])

    def change_variables(self, matrix: Array) -> Quadratic:
        """Rewrite the function in terms of z, where x = `matrix` @ z. Batches broadcast."""
        return Quadratic(matrix.mT @ self.A @ matrix, np.vecmat(self.b, matrix), self.c)

    def expand_about(self, origin: Array) -> Quadratic:
        """Rewrite the function in terms of x − `origin`.

        Parameters
        ----------
        origin : ndarray of shape (..., n_features)
            Its leading dimensions broadcast against the batch.

        Returns
        -------
        Quadratic
            Its `c` is the value at `origin`, its `b` the gradient there, and its `A` is symmetric.
        """
        A = (self.A + self.A.mT) / 2
        gradient = np.matvec(A, origin) + self.b
        return Quadratic(A, gradient, self.c + np.vecdot(gradient + self.b, origin) / 2)


def log_odds(model: Classifier, origin: ArrayLike = 0.0) -> Quadratic:
    """Compute the log-odds g = ln P(class 1 | x) − ln P(class 2 | x) of two classes.

    Parameters
    ----------
    model : BayesClassifier or LinearClassifier
        Two classes on any number of features.
    origin : float or array_like of shape (n_features,)
        The result is a function of x − `origin`. Shape (..., 1, n_features) gives a batch.

    Returns
    -------
    Quadratic
        In the units of the features. The boundary is g = 0. A is exactly 0 for a shared covariance
        or a linear classifier, and diagonal for diagonal covariances.
    """
    validate_classifier(model, "The log-odds", class_count=2)
    origin = convert_to_floats(origin, "`origin`")
    valid_shapes = (), (model.dimension,), (1, model.dimension)
    if origin.shape[-2:] not in valid_shapes or not np.isfinite(origin).all():
        raise InputError(
            f"`origin` must be {model.dimension} finite numbers, got {format_value(origin)}."
        )
    origins = origin[..., 0, :] if origin.ndim > 1 else np.broadcast_to(origin, model.dimension)
    return compute_pair_log_odds(model, 0, 1, origins)


def compute_pair_log_odds(
    model: Classifier, first_indices: ArrayLike, second_indices: ArrayLike, origin: Array
) -> Quadratic:
    """Compute the log-odds of a batch of class pairs.

    Parameters
    ----------
    model : BayesClassifier or LinearClassifier
    first_indices, second_indices : array_like of int
        Class indices, which broadcast to the batch shape.
    origin : ndarray of shape (..., n_features)
        The results are functions of x − `origin`.

    Returns
    -------
    Quadratic
        Positive where the first class is more probable than the second.
    """
    pairs = np.stack(np.broadcast_arrays(first_indices, second_indices), axis=-1)
    if isinstance(model, LinearClassifier):
        return compute_linear_log_odds(model.coefficients[pairs], model.intercepts[pairs], origin)
    assert isinstance(model, BayesClassifier)
    means = model.means[pairs] - origin[..., None, :]
    return compute_batch_log_odds(means, model.covs[pairs], model.log_priors[pairs])


def compute_linear_log_odds(coefficients: Array, intercepts: Array, origin: Array) -> Quadratic:
    """Compute the log-odds of a batch of class pairs from their linear scores.

    Parameters
    ----------
    coefficients : ndarray of shape (..., 2, n_features)
    intercepts : ndarray of shape (..., 2)
    origin : ndarray of shape (..., n_features)
        The results are functions of x − `origin`.

    Returns
    -------
    Quadratic
    """
    b = coefficients[..., 0, :] - coefficients[..., 1, :]
    c = intercepts[..., 0] - intercepts[..., 1] + np.vecdot(b, origin)
    b = b + np.zeros_like(origin)
    return Quadratic(np.zeros((*b.shape, b.shape[-1])), b, c)


def compute_batch_log_odds(means: Array, covs: Array, log_priors: Array) -> Quadratic:
    """Compute the log-odds of a batch of class pairs from their parameters.

    Parameters
    ----------
    means : ndarray of shape (..., 2, n_features)
    covs : ndarray of shape (..., 2, n_features, n_features)
        A class axis of length 1 gives both classes the same covariance.
    log_priors : ndarray of shape (..., 2)

    Returns
    -------
    Quadratic
    """
    precisions, log_dets = np.linalg.inv(covs), np.linalg.slogdet(covs)[1]
    first, second = precisions[..., 0, :, :], precisions[..., -1, :, :]
    # For close covariances, Σ₂⁻¹(Σ₁ − Σ₂)Σ₁⁻¹ avoids the cancellation in Σ₂⁻¹ − Σ₁⁻¹. Otherwise the
    # direct difference is more accurate.
    cov_difference = covs[..., 0, :, :] - covs[..., -1, :, :]
    is_close = np.abs(cov_difference * first).sum(axis=(-2, -1), keepdims=True) < 1
    A = np.where(is_close, second @ cov_difference @ first, second - first)
    weighted_means = np.matvec(precisions, means)
    # Subtract corresponding terms before summing, so that equal terms cancel exactly.
    mean_term, determinant_term, prior_term = (
        terms[..., 0] - terms[..., -1]
        for terms in (np.vecdot(means, weighted_means), log_dets, log_priors)
    )
    c = prior_term - (mean_term + determinant_term) / 2
    return Quadratic((A + A.mT) / 2, weighted_means[..., 0, :] - weighted_means[..., 1, :], c)


def compute_discriminant(model: BayesClassifier, k: int) -> Quadratic:
    """Return the discriminant function gₖ = ln pₖfₖ of the class with index `k`."""
    gaussian = model.gaussians[k]
    weighted_mean = gaussian.precision @ gaussian.mean
    constant = model.compute_log_joint(np.zeros((1, model.dimension)))[0, k]
    return Quadratic(-gaussian.precision, weighted_mean, constant)
