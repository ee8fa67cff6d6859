"""The ROC curve of scored rows."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from bayes_core.arrays import Array, convert_to_floats
from bayes_core.errors import InputError


@dataclass(frozen=True, eq=False)
class EmpiricalRoc:
    """An ROC curve from (0, 0) to (1, 1), with one more point for each distinct score.

    Attributes
    ----------
    false_positive_rates, true_positive_rates : ndarray of shape (n_points,)
    area : float
        The probability that a positive row outscores a negative one, with a tie counted as half.
    """

    false_positive_rates: Array
    true_positive_rates: Array
    area: float

    def get_vertices(self, resolution: int) -> tuple[Array, Array]:
        """Return the rates of a subset of the points, within 1 / `resolution` of the curve."""
        lengths = self.false_positive_rates + self.true_positive_rates
        is_step = np.diff(np.floor(resolution * lengths)) > 0
        is_kept = np.append(True, is_step) | np.append(is_step, True)
        return self.false_positive_rates[is_kept], self.true_positive_rates[is_kept]


def compute_empirical_roc(scores: ArrayLike, is_positive: ArrayLike) -> EmpiricalRoc:
    """Compute the ROC curve and its area. Tied scores form one diagonal segment.

    Parameters
    ----------
    scores : array_like of shape (n_samples,)
        Higher for the positive class, and possibly infinite. Prefer log-odds to posteriors, which
        tie where they round to 1.
    is_positive : array_like of bool, shape (n_samples,)
        Both values must occur.

    Returns
    -------
    EmpiricalRoc
    """
    scores, is_positive = convert_to_floats(scores, "`scores`"), np.asarray(is_positive)
    if scores.ndim != 1 or is_positive.shape != scores.shape or is_positive.dtype != bool:
        raise InputError(
            f"`scores` has shape {scores.shape}, and `is_positive` has shape {is_positive.shape} "
            f"and dtype {is_positive.dtype}. Give one number and one boolean per row."
        )
    if np.isnan(scores).any():
        raise InputError(f"Row {np.isnan(scores).argmax()} of `scores` is NaN. Remove that row.")
    if is_positive.all() or not is_positive.any():
        raise InputError("An ROC curve needs both classes, but `is_positive` has only one value.")
    order = scores.argsort()[::-1]
    scores = scores[order]
    last_indices = np.flatnonzero(np.append(scores[1:] != scores[:-1], True))
    true_counts = np.append(0, is_positive[order].cumsum()[last_indices])
    false_counts = np.append(0, last_indices + 1) - true_counts
    false_rates, true_rates = false_counts / false_counts[-1], true_counts / true_counts[-1]
    area = np.trapezoid(true_counts, false_counts) / true_counts[-1] / false_counts[-1]
    return EmpiricalRoc(false_rates, true_rates, float(area))
