"""Standard errors of sample statistics."""

import math

import numpy as np

from bayes_core.arrays import Array


def compute_proportion_standard_error(proportion: float, sample_size: int) -> float:
    """Return the standard error of a `proportion` of `sample_size` independent cases."""
    return math.sqrt(proportion * (1 - proportion) / sample_size)


def compute_mean_standard_error(values: Array) -> float:
    """Return the standard error of the mean of independent `values`, or ∞ for a single value."""
    return float(np.std(values, ddof=1)) / math.sqrt(len(values)) if len(values) > 1 else math.inf
