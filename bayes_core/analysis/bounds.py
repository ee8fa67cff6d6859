"""The Bhattacharyya and Chernoff bounds on the Bayes error of two classes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bayes_core.model.classifier import BayesClassifier, validate_model


@dataclass(frozen=True)
class ErrorBounds:
    """Values of p₁ˢ p₂¹⁻ˢ ∫ f₁ˢ f₂¹⁻ˢ, an upper bound on the Bayes error for each s from 0 to 1.

    Attributes
    ----------
    bhattacharyya : float
        The bound at s = ½.
    chernoff : float
        The minimum of the bound over s.
    s : float
        The minimizer, or ½ if that is within rounding error of the minimum.
    """

    bhattacharyya: float
    chernoff: float
    s: float


def error_bounds(model: BayesClassifier) -> ErrorBounds:
    """Compute the Bhattacharyya and Chernoff bounds on the Bayes error.

    Parameters
    ----------
    model : BayesClassifier
        Two classes on any number of features.

    Returns
    -------
    ErrorBounds

    References
    ----------
    .. [1] Duda, Hart and Stork, "Pattern Classification", 2nd ed., 2001, section 2.8.
    """
    if not validate_model(model, "An error bound", class_count=2).priors.all():
        return ErrorBounds(0.0, 0.0, 0.5)
    compute_exponent = create_chernoff_exponent(model)
    first_log_prior, second_log_prior = model.log_priors

    def compute_log_bound(s: NDArray[Any]) -> NDArray[Any]:
        return s * first_log_prior + (1 - s) * second_log_prior - compute_exponent(s)

    # The log-bound is convex, so its minimum lies between the neighbours of the best grid point.
    # Each pass searches that interval on a finer grid.
    best_s, offsets = 0.5, np.linspace(-1, 1, 129)
    for half_width in 0.5 / 64.0 ** np.arange(5):
        candidates = (best_s + half_width * offsets).clip(0, 1)
        best_s = candidates[compute_log_bound(candidates).argmin()]
    log_bhattacharyya, log_chernoff = compute_log_bound(np.array([0.5, best_s]))
    # Keep s = ½ if the improvement is within rounding error.
    if log_bhattacharyya - log_chernoff < 1e-14 * max(1, -log_bhattacharyya):
        best_s, log_chernoff = 0.5, log_bhattacharyya
    return ErrorBounds(float(np.exp(log_bhattacharyya)), float(np.exp(log_chernoff)), float(best_s))


def create_chernoff_exponent(model: BayesClassifier) -> Callable[[NDArray[Any]], NDArray[Any]]:
    """Create the function k(s) = −ln ∫ f₁ˢ f₂¹⁻ˢ.

    Parameters
    ----------
    model : BayesClassifier
        Two classes on any number of features.

    Returns
    -------
    callable
        Maps a 1-D array of real or complex s to an array of the same shape.
    """
    first, second = model.gaussians
    # In these axes, class 1 is N(0, I) and class 2 is N(mean_offset, diag(variance_ratios)).
    axes, sigmas, _ = np.linalg.svd(first.whitening_matrix @ second.cholesky_factor)
    mean_offset = (axes.T @ first.whitening_matrix @ (second.mean - first.mean))[:, None]
    variance_ratios = sigmas[:, None] ** 2

    def compute_exponent(s: NDArray[Any]) -> NDArray[Any]:
        blended_variances = (1 - s) + s * variance_ratios
        mean_terms = s * (1 - s) * mean_offset**2 / blended_variances
        variance_terms = np.log(blended_variances) - s * np.log(variance_ratios)
        return (mean_terms + variance_terms).sum(axis=0) / 2

    return compute_exponent
