"""Batches of fitted rules, stored as stacked parameters so that they are evaluated together."""

from dataclasses import dataclass

import numpy as np

from bayes_core.arrays import Array, Indices
from bayes_core.geometry.quadratic import Quadratic, compute_batch_log_odds, compute_linear_log_odds


@dataclass(frozen=True, eq=False)
class GaussianFits:
    """Bayes classifiers with the same priors.

    Attributes
    ----------
    means : ndarray of shape (batch, n_classes, n_features)
    covs : ndarray of shape (batch, n_classes, n_features, n_features)
        A class axis of length 1 gives all classes the same covariance.
    log_priors : ndarray of shape (n_classes,)
    """

    means: Array
    covs: Array
    log_priors: Array

    def compute_log_odds(self, first: Indices, second: Indices, origin: Array) -> Quadratic:
        """Return `compute_pair_log_odds` of each classifier, along a new first axis."""
        pairs = np.stack(np.broadcast_arrays(first, second), axis=-1)
        means = self.means[:, pairs] - origin[..., None, :]
        covs = self.covs[:, pairs if self.covs.shape[1] > 1 else 0 * pairs[..., :1]]
        return compute_batch_log_odds(means, covs, self.log_priors[pairs])


@dataclass(frozen=True, eq=False)
class LinearFits:
    """Linear classifiers.

    Attributes
    ----------
    coefficients : ndarray of shape (batch, n_classes, n_features)
    intercepts : ndarray of shape (batch, n_classes)
    """

    coefficients: Array
    intercepts: Array

    def compute_log_odds(self, first: Indices, second: Indices, origin: Array) -> Quadratic:
        """Return `compute_pair_log_odds` of each classifier, along a new first axis."""
        pairs = np.stack(np.broadcast_arrays(first, second), axis=-1)
        coefficients, intercepts = self.coefficients[:, pairs], self.intercepts[:, pairs]
        return compute_linear_log_odds(coefficients, intercepts, origin)
