"""The training errors and the true errors of several fits to one sample, computed together."""

from collections.abc import Sequence

import numpy as np

from bayes_core.analysis.error import integrate_miss_rates
from bayes_core.analysis.fit_batches import GaussianFits
from bayes_core.analysis.sampling import NODE_COUNT
from bayes_core.arrays import Array, Indices
from bayes_core.geometry.quadratic import Quadratic, compute_pair_log_odds
from bayes_core.model.base_classifier import Classifier
from bayes_core.model.classifier import BayesClassifier


def compute_sample_errors(
    model: BayesClassifier, fits: Sequence[Classifier], points: Array
) -> tuple[Array, Array]:
    """Compute each fit's error on a sample and on the true classes, both weighted by the priors.

    Parameters
    ----------
    model : BayesClassifier
        The true distribution: any number of classes on two features.
    fits : sequence of BayesClassifier or LinearClassifier
        Results of `fit_sample` for `model`.
    points : ndarray of shape (n_classes, class_size, 2)
        The sample.

    Returns
    -------
    training_errors, true_errors : ndarray of shape (n_fits,)
        A true error is `class_errors(model, fit).sum()`, to about 1e-7.
    """
    active_indices = model.active_indices
    if len(active_indices) == 1 or not fits:
        return np.zeros(len(fits)), np.zeros(len(fits))
    # Each class's log-odds against the others, about its own mean, as the integration requests.
    own_indices = active_indices[:, None]
    other_indices = np.array([active_indices[active_indices != k] for k in active_indices])
    origins = model.means[own_indices]
    log_odds = _stack_log_odds(model, fits, own_indices, other_indices, origins)
    true_rates = integrate_miss_rates(model, lambda *_: log_odds, active_indices, NODE_COUNT)

    values = _evaluate_quadratics(log_odds, points[active_indices] - origins)
    tie_limits = np.where(other_indices < own_indices, np.nextafter(0, 1), 0)  # the lower wins ties
    training_rates = (values < tie_limits[..., None]).any(axis=2).mean(axis=2)
    return training_rates @ model.priors[active_indices], true_rates @ model.priors


def _stack_log_odds(
    model: BayesClassifier,
    fits: Sequence[Classifier],
    first: Indices,
    second: Indices,
    origins: Array,
) -> Quadratic:
    """Return `compute_pair_log_odds` of each fit, along a new first axis."""
    shape = len(fits), *second.shape
    A, b, c = np.empty((*shape, 2, 2)), np.empty((*shape, 2)), np.empty(shape)
    gaussian_fits = {i: fit for i, fit in enumerate(fits) if isinstance(fit, BayesClassifier)}
    if indices := list(gaussian_fits):
        means = np.array([fit.means for fit in gaussian_fits.values()])
        covs = np.array([fit.covs for fit in gaussian_fits.values()])
        q = GaussianFits(means, covs, model.log_priors).compute_log_odds(first, second, origins)
        A[indices], b[indices], c[indices] = q.A, q.b, q.c
    for index in set(range(len(fits))) - set(indices):
        q = compute_pair_log_odds(fits[index], first, second, origins)
        A[index], b[index], c[index] = q.A, q.b, q.c
    return Quadratic(A, b, c)


def _evaluate_quadratics(q: Quadratic, points: Array) -> Array:
    """Evaluate `q`, (n_fits, n_classes, n_others), at each class's `points`, along a last axis."""
    x, y = points[..., 0], points[..., 1]
    monomials = np.stack([x * x / 2, x * y, y * y / 2, x, y, np.ones_like(x)], axis=1)
    quadratic_terms = q.A[..., [0, 0, 1], [0, 1, 1]]
    return np.concatenate([quadratic_terms, q.b, q.c[..., None]], axis=-1) @ monomials
