"""Analysis of one observation: sequential posterior updates, and typicality."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bayes_core.arrays import Array, convert_to_indices, convert_to_vector, format_column_name
from bayes_core.distributions import compute_chi_square_tail
from bayes_core.errors import InputError
from bayes_core.model.classifier import BayesClassifier, validate_model
from bayes_core.model.gaussian import Gaussian


@dataclass(frozen=True, eq=False)
class BeliefStep:
    """One application of Bayes' rule, for one feature given the earlier features.

    Attributes
    ----------
    feature : int
        The index of the feature.
    densities : tuple of Gaussian
        Each class's 1-D density of the feature, conditional on the earlier features.
    prior, log_likelihood, posterior : ndarray of shape (n_classes,)
        `prior` is the posterior of the previous step.
    """

    feature: int
    densities: tuple[Gaussian, ...]
    prior: Array
    log_likelihood: Array
    posterior: Array


def belief_steps(model: BayesClassifier, x: ArrayLike, order: Sequence[int]) -> list[BeliefStep]:
    """Update the class probabilities one feature at a time, by the chain rule.

    Parameters
    ----------
    model : BayesClassifier
    x : array_like of shape (n_features,) or mapping
        One observation. A mapping, a pandas series or a one-row data frame is matched by name.
    order : sequence of int
        Distinct indices of features that are not NaN in `x`.

    Returns
    -------
    list of BeliefStep
        One per index in `order`. Every permutation of `order` ends at the same posterior.
    """
    x, order = _convert_observation(model, x), convert_to_indices(order, model.dimension, "`order`")
    if not order:
        return []
    for feature in order:
        if np.isnan(x[feature]):
            name = format_column_name(model.features, feature)
            raise InputError(f"In `x`, {name} is missing. Remove index {feature} from `order`.")
    # Row i of the reordered Cholesky factor is the regression of feature i on the earlier ones.
    ordered_gaussians = model.marginal(order).gaussians
    values = x[order]
    Z = [gaussian.whiten([values])[0] for gaussian in ordered_gaussians]
    factors = [gaussian.cholesky_factor for gaussian in ordered_gaussians]
    steps, log_belief = [], model.log_priors
    for i, feature in enumerate(order):
        densities = tuple(
            Gaussian(gaussian.mean[i] + factor[i, :i] @ z[:i], factor[i, i] ** 2)
            for gaussian, factor, z in zip(ordered_gaussians, factors, Z, strict=True)
        )
        log_likelihood = np.array(
            [gaussian.log_density([[values[i]]])[0] for gaussian in densities]
        )
        prior, log_belief = _compute_softmax(log_belief), log_belief + log_likelihood
        steps.append(
            BeliefStep(feature, densities, prior, log_likelihood, _compute_softmax(log_belief))
        )
    return steps


def typicality(model: BayesClassifier, x: ArrayLike) -> Array:
    """Compute the fraction of each class that is farther from its mean than `x`.

    Parameters
    ----------
    model : BayesClassifier
    x : array_like of shape (n_features,) or mapping
        One observation, as for `belief_steps`. Features that are NaN are marginalized.

    Returns
    -------
    ndarray of shape (n_classes,)
        The χ² tail probability of the squared Mahalanobis distance.
    """
    x = _convert_observation(model, x)
    observed = np.flatnonzero(~np.isnan(x)).tolist()
    if not observed:
        return np.ones(len(model.gaussians))
    squared_distances = [
        (gaussian.whiten([x[observed]]) ** 2).sum()
        for gaussian in model.marginal(observed).gaussians
    ]
    return np.array([compute_chi_square_tail(value, len(observed)) for value in squared_distances])


def _convert_observation(model: BayesClassifier, x: Any) -> Array:
    """Convert `x` to shape (n_features,), matching any keys to the feature names."""
    validate_model(model, "Analysing an observation")
    if isinstance(x, list | tuple) and len(x) == 1:  # a single row, which may have keys
        x = x[0]
    values = convert_to_vector(x, model.features, "`x`", "feature")
    if values.size != model.dimension or values.shape[:-1] not in ((), (1,)):
        raise InputError(
            f"`x` has shape {values.shape}. Give one point of {model.dimension} features, "
            "with NaN for a missing value."
        )
    point = values.ravel()
    for gaussian in model.gaussians:
        if (np.abs(point - gaussian.mean) > 1e140 * gaussian.sigma).any():
            raise InputError("x is infinite, or too far from a class to compare. Check its units.")
    return point


def _compute_softmax(log_weights: Array) -> Array:
    weights = np.exp(log_weights - log_weights.max())
    return weights / weights.sum()
