"""The probabilities of rejection and of error for three or more classes in 2-D.

Each class is integrated in the coordinates (t, u) in which it is standard normal. For a fixed t,
the probability over u is a sum of normal CDFs. The integral over t is adaptive, because the points
at which its integrand is not smooth have no closed form.
"""

import math

import numpy as np

from bayes_core.arrays import Array, Indices
from bayes_core.distributions import compute_normal_cdf
from bayes_core.geometry.reject_sweep import (
    Intervals,
    RejectSweep,
    find_gaps,
    find_nonpositive_intervals,
)
from bayes_core.model.classifier import BayesClassifier

# The square's half-width in σ. The probability outside it is 1e-6.
LIMIT = 5.0
# An arbitrary angle, so that the borders of a symmetric model are not parallel to the lines.
_ROTATION = np.array([[math.cos(0.9), -math.sin(0.9)], [math.sin(0.9), math.cos(0.9)]])
# The initial panels are narrowest at the mean.
_BREAKPOINTS = np.sinh(np.linspace(-2, 2, 21)) / math.sinh(2)
_NODES, _SIMPSON_WEIGHTS = np.linspace(0, 1, 5), np.array([1, 4, 2, 4, 1]) / 12
# A panel is split at its nodes while its estimated error, as a fraction of all cases, exceeds this.
PANEL_TOLERANCE = 6e-6


def integrate_reject_rates(model: BayesClassifier, level: float, costs: Array) -> Array:
    """Compute P(rejected | class) and P(accepted and misclassified | class).

    Parameters
    ----------
    model : BayesClassifier
        Three or more classes with positive priors, on two features.
    level : float
        A case is rejected if the total log-odds against every class are above this.
    costs : ndarray of shape (n_classes,)
        An accepted case gets the class with the highest cost × posterior.

    Returns
    -------
    ndarray of shape (2, n_classes)
    """
    class_count = len(model.labels)
    axes = LIMIT * model.cholesky_factors @ _ROTATION
    sweep = RejectSweep.from_model(model, level, model.means, axes)
    cutoffs = _compute_cutoffs(costs, sweep.other_indices)
    class_indices, starts, widths = _create_panels(sweep)
    sums = np.zeros((3, class_count))  # the two probabilities, and the quadrature's total mass
    while len(starts):
        t = starts[:, None] + widths[:, None] * _NODES
        values = _integrate_lines(sweep, cutoffs, class_indices.repeat(len(_NODES)), t.ravel())
        values = values.reshape(2, *t.shape)
        masses = np.exp(-0.5 * (LIMIT * t) ** 2) * widths[:, None] * _SIMPSON_WEIGHTS
        panel_masses = masses.sum(axis=1)
        errors = np.abs(np.diff(values, 3)).sum(axis=2).max(axis=0) * panel_masses / 4
        is_final = errors * model.priors[class_indices] <= PANEL_TOLERANCE
        for total, panel_sums in zip(sums, [*np.vecdot(values, masses), panel_masses], strict=True):
            total += np.bincount(class_indices, panel_sums * is_final, class_count)
        starts, widths = t[~is_final, :-1].ravel(), widths[~is_final].repeat(4) / 4
        class_indices = class_indices[~is_final].repeat(4)
    return sums[:2] / sums[2]


def _compute_cutoffs(costs: Array, other_indices: Indices) -> Array:
    """Return the log-odds, (n_others, n_classes), above which another class is chosen instead."""
    log_costs = np.log(np.maximum(costs, 1e-300))
    loses_tie = other_indices < np.arange(len(costs))[:, None]
    return (log_costs[:, None] - log_costs[other_indices] - 1e-300 * loses_tie).T


def _create_panels(sweep: RejectSweep) -> tuple[Indices, Array, Array]:
    """Return the class index, the start and the width of each initial panel."""
    features = sweep.find_feature_positions(np.zeros(1))
    features = np.where(np.abs(features) < 0.85, features, 1)  # the tails beyond are negligible
    breakpoints = np.sort(np.hstack([features, np.tile(_BREAKPOINTS, (len(features), 1))]))
    widths = np.diff(breakpoints)
    class_indices, panel_indices = np.nonzero(widths > 1e-9)
    is_panel = class_indices, panel_indices
    return class_indices, breakpoints[is_panel], widths[is_panel]


def _integrate_lines(sweep: RejectSweep, cutoffs: Array, class_indices: Indices, t: Array) -> Array:
    """Return the probabilities of rejection and of error on each line, with shape (2, n_lines)."""
    probabilities = np.empty((2, len(t)))
    for chunk in sweep.iterate_line_chunks(len(t)):
        own_indices, line_count = class_indices[chunk], len(t[chunk])
        terms = sweep.restrict_to_lines(own_indices, t[chunk])
        rejected = sweep.find_rejected_intervals(terms)
        own_terms = terms[:, :, own_indices, np.arange(line_count)]
        own_terms[2] -= cutoffs[:, own_indices]
        correct = find_nonpositive_intervals(own_terms)
        not_missed = Intervals(*map(np.concatenate, zip(rejected, correct, strict=True)))
        probabilities[0, chunk] = _sum_probabilities(rejected, line_count)
        probabilities[1, chunk] = _sum_probabilities(find_gaps(not_missed, line_count), line_count)
    return probabilities


def _sum_probabilities(intervals: Intervals, line_count: int) -> Array:
    """Return the normal probability of each line's `intervals`. The square's edges are at ±∞."""
    ends = np.array([intervals.starts, intervals.stops])
    low, high = compute_normal_cdf(np.where(np.abs(ends) < 1, LIMIT, np.inf) * ends)
    return np.bincount(intervals.line_indices, high - low, line_count).astype(float)
