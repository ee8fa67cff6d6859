"""Newton refinement of boundary points that rounding has moved off g = 0.

The centre of a nearly straight conic is far away, so points computed relative to it lose precision.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from bayes_core.arrays import Array
from bayes_core.geometry.branches import Branch, clip_polyline
from bayes_core.model.classifier import BayesClassifier

# A point whose log-odds are within this distance of 0 counts as on the boundary.
LOG_ODDS_TOLERANCE = 1e-9


def needs_refinement(model: BayesClassifier, centre: Array, window: Array) -> bool:
    """Return whether rounding could move points in `window` off a conic with this `centre`."""
    first, second = model.gaussians
    max_coordinate = np.abs(np.concatenate([window.ravel(), first.mean, second.mean])).max()
    max_gradient = (
        np.square([first.whitening_matrix, second.whitening_matrix]).sum() * max_coordinate
    )
    position_error = 1e-16 * (max_coordinate + np.abs(centre).max())
    return bool(max_gradient * position_error >= LOG_ODDS_TOLERANCE / 100)


def clip_and_refine(model: BayesClassifier, branch: Branch, window: Array) -> list[Array]:
    """Clip a branch to a window, and refine every vertex onto g = 0.

    Parameters
    ----------
    model : BayesClassifier
        Two classes on two features.
    branch : Branch
        A branch of the boundary of `model`.
    window : ndarray of shape (2, 2)
        [[left, bottom], [right, top]].

    Returns
    -------
    list of ndarray of shape (n_points, 2)
    """
    width = (window[1] - window[0]).max()
    position_error = 1e-14 * np.abs(branch.centre).max()  # bounds a vertex's rounding error
    if position_error < 1e-5 * width:
        curves = branch.clip(window)
    else:  # refinement would move the endpoints off the window's edges, so clip again after it
        padded_curves = branch.clip(window + position_error * np.array([[-1], [1]]))
        curves = [
            curve
            for padded_curve in padded_curves
            for curve in clip_polyline(_refine_points(model, padded_curve, position_error), window)
        ]
    return [_refine_points(model, curve, width / 10) for curve in curves]


def compute_precise_log_odds(
    model: BayesClassifier, points: Array
) -> tuple[NDArray[Any], NDArray[Any]]:
    """Compute the log-odds g and their gradient in extended precision.

    Far from the means, g is the difference of two very large terms.

    Parameters
    ----------
    model : BayesClassifier
        Two classes on two features.
    points : ndarray of shape (n_points, 2)

    Returns
    -------
    log_odds : ndarray of longdouble, shape (n_points,)
    gradient : ndarray of longdouble, shape (n_points, 2)
    """
    first, second = model.gaussians
    constant = np.subtract(*model.log_priors) + (second.log_det - first.log_det) / 2
    log_odds = np.full(len(points), constant, np.longdouble)
    gradient = np.zeros(points.shape, np.longdouble)
    for sign, gaussian in ((-1, first), (1, second)):
        (xx, xy), (_, yy) = gaussian.cov.astype(np.longdouble)
        precision = np.array([[yy, -xy], [-xy, xx]]) / (xx * yy - xy * xy)
        offsets = points.astype(np.longdouble) - gaussian.mean
        class_gradient = sign * offsets @ precision
        log_odds += (class_gradient * offsets).sum(axis=1) / 2
        gradient += class_gradient
    return log_odds, gradient


def _refine_points(model: BayesClassifier, points: Array, max_step: float) -> Array:
    """Apply up to three Newton steps toward g = 0, skipping any step longer than `max_step`."""
    for _ in range(3):
        log_odds, gradient = compute_precise_log_odds(model, points)
        is_off_boundary = np.abs(log_odds) >= LOG_ODDS_TOLERANCE
        if not is_off_boundary.any():
            break
        with np.errstate(all="ignore"):
            steps = gradient * (log_odds / np.vecdot(gradient, gradient))[:, None]
        is_accepted = is_off_boundary & (np.hypot(*steps.T) < max_step)
        points = np.where(is_accepted[:, None], points - steps, points).astype(float)
    return points
