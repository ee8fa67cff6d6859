"""Chow's reject option: predict nothing where no posterior reaches a threshold."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from bayes_core.analysis.error import (
    class_errors,
    compute_second_class_rates,
    create_min_risk_rule,
    validate_exact_error,
)
from bayes_core.analysis.projection import embed_in_plane
from bayes_core.analysis.reject_quadrature import integrate_reject_rates
from bayes_core.arrays import Array, format_value, is_fraction
from bayes_core.errors import InputError
from bayes_core.geometry.boundary import convert_to_window
from bayes_core.geometry.regions import decision_regions
from bayes_core.geometry.reject_outline import trace_rejected_region
from bayes_core.model.base_classifier import validate_weights
from bayes_core.model.classifier import BayesClassifier, validate_model

# Log-odds this far below the threshold still reach it, which allows for rounding error.
THRESHOLD_TOLERANCE = 1e-12


@dataclass(frozen=True)
class RejectOption:
    """The outcome of a rule with a reject option.

    Attributes
    ----------
    rejected : float
        The probability that a case is rejected.
    error : float
        The probability that a case is accepted and misclassified, as a fraction of all cases.
    class_risks : tuple of float
        Each class's cost × P(that class, accepted and misclassified). Their sum is the risk.
    """

    rejected: float
    error: float
    class_risks: tuple[float, ...]


@dataclass(frozen=True, eq=False)
class RejectBand:
    """The region of a window in which cases are rejected.

    Attributes
    ----------
    loops : list of ndarray of shape (n_points, 2)
        Closed loops that enclose the region by the even-odd rule.
    edges : list of ndarray of shape (n_points, 2)
        The polylines on which the highest posterior equals the threshold.
    """

    loops: list[Array]
    edges: list[Array]


def reject_option(
    model: BayesClassifier, threshold: float, costs: ArrayLike | None = None
) -> RejectOption:
    """Compute the rejection and error probabilities of Chow's rule.

    Parameters
    ----------
    model : BayesClassifier
        Two classes on any number of features, or more classes on one or two.
    threshold : float
        From 0 to 1. A case is rejected if its highest posterior is below this value.
    costs : array_like of shape (n_classes,) or mapping, optional
        The cost of misclassifying each class, 1 by default. An accepted case gets the class with
        the highest cost × posterior. The rejected cases do not depend on the costs.

    Returns
    -------
    RejectOption
        Within 1e-9 of the true values for two classes, and within 1e-4 for more.

    References
    ----------
    .. [1] C. K. Chow, "On optimum recognition error and reject tradeoff", IEEE Transactions on
       Information Theory 16(1), 1970.
    """
    can_reject, class_count = _can_reject(model, threshold), len(model.labels)
    costs = np.ones(class_count) if costs is None else validate_weights(costs, model.labels, "cost")
    if not can_reject:
        rejected, errors = 0.0, class_errors(model, create_min_risk_rule(model, costs))
    elif threshold == 1:
        rejected, errors = 1.0, np.zeros(class_count)
    else:
        active_indices = model.active_indices
        rates = np.zeros((2, class_count))
        rates[:, active_indices] = _compute_rates(model, threshold, costs[active_indices])
        # The quotient is exactly 1 if every case is rejected.
        rejected = float((rates[0] * model.priors).sum() / model.priors.sum())
        errors = rates[1] * model.priors
    return RejectOption(min(1.0, rejected), float(errors.sum()), tuple((errors * costs).tolist()))


def compute_reject_margin(model: BayesClassifier, threshold: float) -> float:
    """Return the log-odds of two classes below which a case is rejected, or 0 if none is."""
    validate_model(model, "The reject margin", class_count=2)
    return -_compute_level(threshold) if _can_reject(model, threshold) else 0.0


def compute_reject_band(
    model: BayesClassifier, threshold: float, xlim: ArrayLike, ylim: ArrayLike
) -> RejectBand:
    """Compute the region of a window in which no posterior reaches a threshold.

    Parameters
    ----------
    model : BayesClassifier
        Any number of classes on two features.
    threshold : float
        A posterior from 0 to 1.
    xlim, ylim : array_like of shape (2,)
        The limits of the window on each axis.

    Returns
    -------
    RejectBand
    """
    validate_model(model, "The reject band", feature_count=2)
    window = convert_to_window(xlim, ylim)
    if not _can_reject(model, threshold):
        return RejectBand([], [])
    if threshold == 1:
        (left, bottom), (right, top) = window
        corners = [[left, bottom], [right, bottom], [right, top], [left, top], [left, bottom]]
        return RejectBand([np.array(corners)], [])
    model = _remove_zero_priors(model)
    if len(model.labels) > 2:
        return RejectBand(*trace_rejected_region(model, _compute_level(threshold), window))
    # A class's posterior reaches the threshold t where the class is still predicted after the
    # priors are weighted (1 − t) : t against it.
    first, second = (
        decision_regions(pair.with_priors(pair.priors * [1 - threshold, threshold]), xlim, ylim)
        for pair in (model, model.subset([1, 0]))
    )
    # By the even-odd rule: the region where class 1 is below the threshold, minus the region where
    # class 2 reaches it.
    loops = first.outlines[1] + second.outlines[0]
    return RejectBand(loops, first.borders[0, 1] + second.borders[0, 1])


def _compute_rates(model: BayesClassifier, threshold: float, costs: Array) -> Array:
    """Return P(rejected | class) and P(error | class) for the classes with a positive prior."""
    level = _compute_level(threshold)
    if len(costs) == 2:
        return _compute_two_class_rates(_remove_zero_priors(model), -level, costs)
    validate_exact_error(model)
    planar_model = embed_in_plane(model) if model.dimension == 1 else model
    return integrate_reject_rates(_remove_zero_priors(planar_model), level, costs)


def _compute_two_class_rates(model: BayesClassifier, margin: float, costs: Array) -> Array:
    # The rule chooses class 2 where the log-odds are below `cutoff`, and rejects within ±`margin`.
    with np.errstate(divide="ignore"):
        cutoff = np.log(costs[1]) - np.log(costs[0]) if costs.any() else 0.0
    levels, inverse = np.unique(
        [min(cutoff, -margin), -margin, margin, max(cutoff, margin)], return_inverse=True
    )
    cumulative = compute_second_class_rates(model, model, levels)[inverse]
    rates = np.diff(cumulative, axis=0, prepend=0, append=1).clip(0)
    second_below, first_below, rejected, second_above, first_above = rates
    errors = second_below[0] + second_above[0], first_below[1] + first_above[1]
    return np.array([rejected, errors])


def _compute_level(threshold: float) -> float:
    """Return the total log-odds against a class up to which it reaches `threshold`."""
    return (
        math.log((1 - threshold) / threshold) + THRESHOLD_TOLERANCE if threshold < 1 else -math.inf
    )


def _remove_zero_priors(model: BayesClassifier) -> BayesClassifier:
    return model if model.priors.all() else model.subset(model.active_indices.tolist())


def _can_reject(model: BayesClassifier, threshold: float) -> bool:
    """Validate the arguments, and return whether the highest posterior can be below `threshold`."""
    validate_model(model, "The reject option")
    if not is_fraction(threshold):
        raise InputError(
            f"`threshold` must be a posterior from 0 to 1, got {format_value(threshold)}."
        )
    active_count = len(model.active_indices)
    return float(threshold) > 1 / active_count + THRESHOLD_TOLERANCE
