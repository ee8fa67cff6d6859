"""Fisher's discriminant axes, and their completion to the two axes of a map."""

from dataclasses import dataclass

import numpy as np

from bayes_core.analysis.projection import compute_pooled_covariance
from bayes_core.arrays import Array, Rows, raise_for_invalid_cells
from bayes_core.chunking import iterate_chunks, limit_blas_threads
from bayes_core.errors import InputError
from bayes_core.geometry.conic import RELATIVE_TOLERANCE
from bayes_core.model.classifier import BayesClassifier, validate_model
from bayes_core.model.gaussian import Gaussian
from bayes_core.progress import track_progress


@dataclass(frozen=True, eq=False)
class DiscriminantAxes:
    """Directions along which the pooled covariance Σ is the identity.

    Attributes
    ----------
    directions : ndarray of shape (n_features, n_axes)
        `X @ directions` are the coordinates of rows `X`.
    explained_ratio : ndarray of shape (n_axes,)
        Each axis's fraction of the between-class variance, descending.
    pooled_cov : ndarray of shape (n_features, n_features)
        Σ: the mean of the class covariances, weighted by the priors.
    """

    directions: Array
    explained_ratio: Array
    pooled_cov: Array

    @property
    def standardized_directions(self) -> Array:
        """`directions` per pooled σ of each feature, so that the features' weights compare."""
        return self.directions * np.sqrt(self.pooled_cov.diagonal())[:, None]

    @property
    def loadings(self) -> Array:
        """Σ · `directions`, with the same shape.

        Adding `loadings @ change` to a point changes its coordinates by `change`, with the least
        Mahalanobis distance.
        """
        return self.pooled_cov @ self.directions


def compute_discriminant_axes(model: BayesClassifier) -> DiscriminantAxes:
    """Compute the directions that maximize the between-class variance per pooled variance.

    Parameters
    ----------
    model : BayesClassifier
        Any number of classes and features. The covariances and the means are weighted by the
        priors, so a class with a prior of 0 has no effect.

    Returns
    -------
    DiscriminantAxes
        One axis for each dimension that the means span, best first: at most n_classes − 1, and none
        if the means coincide. On each axis, the first class that is not at the centre has a
        coordinate below the centre's.
    """
    validate_model(model, "A discriminant axis")
    pooled_cov = compute_pooled_covariance(model)
    whitening = Gaussian(np.zeros(model.dimension), pooled_cov).whitening_matrix
    means, priors = model.means[model.active_indices], model.priors[model.active_indices]
    offsets = (means - means[0]) @ whitening.T
    offsets -= priors @ offsets
    # Find the span first. A tiny prior makes an axis's variance small, but does not remove it.
    _, extents, basis = np.linalg.svd(offsets, full_matrices=False)
    basis = basis[extents > RELATIVE_TOLERANCE * max(1, extents[0])]
    weighted_offsets = np.sqrt(priors)[:, None] * (offsets @ basis.T)
    _, sigmas, rotation = np.linalg.svd(weighted_offsets, full_matrices=False)
    axes = (rotation @ basis).T
    axes *= -_get_leading_signs(offsets @ axes, 1e-6)
    return DiscriminantAxes(whitening.T @ axes, sigmas**2 / (sigmas @ sigmas), pooled_cov)


def compute_map_axes(
    model: BayesClassifier, X: Rows | None = None, min_axis_count: int = 2
) -> DiscriminantAxes:
    """Return the discriminant axes, completed by the widest remaining directions.

    An added axis is the first principal component of the standardized features, after the earlier
    axes are regressed out. So it does not depend on the units.

    Parameters
    ----------
    model : BayesClassifier
        At least two features.
    X : array_like or data frame of shape (n_samples, n_features), optional
        The training rows, whose spread decides which direction is widest. The default is the pooled
        covariance, which for a naive model lacks the correlations.
    min_axis_count : int, default 2
        At most the number of features.

    Returns
    -------
    DiscriminantAxes
        At least `min_axis_count` axes. An added one has an `explained_ratio` of 0, and a positive
        standardized weight for the feature that weighs most.
    """
    axes = compute_discriminant_axes(model)
    if model.dimension < min_axis_count:
        raise InputError(
            f"A map needs at least {min_axis_count} features, but `model` has {model.dimension}. "
            "Add a feature."
        )
    if len(axes.explained_ratio) >= min_axis_count:
        return axes
    spread = axes.pooled_cov if X is None else _compute_row_covariance(model, X)
    while len(axes.explained_ratio) < min_axis_count:
        # A little of the pooled covariance decides if the rows have no spread left.
        direction = _find_widest_direction(axes, spread + RELATIVE_TOLERANCE * axes.pooled_cov)
        directions = np.column_stack([axes.directions, direction])
        axes = DiscriminantAxes(directions, np.append(axes.explained_ratio, 0), axes.pooled_cov)
    return axes


def _compute_row_covariance(model: BayesClassifier, X: Rows) -> Array:
    rows = model.convert_rows(X)
    if not len(rows):
        raise InputError("`X` has no rows. Give the training rows, or None.")
    raise_for_invalid_cells(~np.isfinite(rows), model.features, "is NaN or infinite. Impute it.")
    mean, scatter = rows.mean(axis=0), np.zeros((model.dimension, model.dimension))
    with limit_blas_threads(rows.size * model.dimension):
        for chunk in track_progress(iterate_chunks(*rows.shape)):
            residuals = rows[chunk] - mean
            scatter += residuals.T @ residuals
    return scatter / len(rows)


def _find_widest_direction(axes: DiscriminantAxes, spread: Array) -> Array:
    """Return the direction, uncorrelated with `axes`, whose standardized `spread` is greatest."""
    sigmas = np.sqrt(axes.pooled_cov.diagonal())
    # X @ to_residuals are the standardized features, minus their regression on the axes.
    to_residuals = (np.eye(len(sigmas)) - axes.directions @ axes.loadings.T) / sigmas
    component = np.linalg.eigh(to_residuals.T @ spread @ to_residuals)[1][:, -1]
    direction = to_residuals @ component
    sign = _get_leading_signs(direction * sigmas, 1 - 1e-6)
    return sign * direction / np.sqrt(direction @ axes.pooled_cov @ direction)


def _get_leading_signs(values: Array, min_fraction: float) -> Array:
    """Return the sign of each column's first value that reaches `min_fraction` of its largest."""
    is_large = np.abs(values) >= min_fraction * np.abs(values).max(axis=0)
    return np.sign(np.take_along_axis(values, is_large.argmax(axis=0, keepdims=True), axis=0))[0]
