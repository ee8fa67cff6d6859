"""Projection of classes onto given directions, and threshold rules on a line."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from bayes_core.arrays import Array, convert_to_floats, convert_to_vector, format_value
from bayes_core.errors import InputError
from bayes_core.geometry.boundary import Boundary, decision_boundary
from bayes_core.geometry.branches import PolynomialBranch
from bayes_core.geometry.conic import RELATIVE_TOLERANCE, subtract_points
from bayes_core.model.classifier import BayesClassifier, validate_model
from bayes_core.model.gaussian import Gaussian


def compute_pooled_covariance(model: BayesClassifier) -> Array:
    """Return the mean of the class covariances, weighted by the priors."""
    return np.average(model.covs, axis=0, weights=model.priors)


def compute_fisher_direction(model: BayesClassifier) -> Array:
    """Compute Fisher's discriminant direction, Σ⁻¹(m₂ − m₁), with Σ pooled by the priors.

    Parameters
    ----------
    model : BayesClassifier
        Two classes on any number of features.

    Returns
    -------
    ndarray of shape (n_features,)
        Not normalized.

    References
    ----------
    .. [1] Duda, Hart and Stork, "Pattern Classification", 2nd ed., 2001, section 3.8.2.
    """
    first, second = model.gaussians
    mean_difference = subtract_points(second.mean, first.mean)
    return np.linalg.solve(compute_pooled_covariance(model), mean_difference)


def compute_fisher_criterion(model: BayesClassifier, direction: ArrayLike) -> float:
    """Compute Fisher's criterion, J(w) = (wᵀ(m₂ − m₁))² / wᵀΣw, with Σ pooled by the priors.

    `compute_fisher_direction` maximizes it. With equal priors, a book that divides by s₁² + s₂²
    gives half this value.

    Parameters
    ----------
    model : BayesClassifier
        Two classes on any number of features.
    direction : array_like of shape (n_features,)
        w, of any length but 0.

    Returns
    -------
    float
    """
    first, second = validate_model(model, "Fisher's criterion", class_count=2).gaussians
    w = convert_to_vector(direction, model.features, "`direction`", "feature")
    if w.shape != (model.dimension,) or not 0 < np.abs(w).max() < np.inf:
        raise InputError(
            f"`direction` must be {model.dimension} finite numbers, not all 0, got "
            f"{format_value(direction)}."
        )
    w = w / np.abs(w).max()
    separation = w @ subtract_points(second.mean, first.mean)
    return float(separation**2 / (w @ compute_pooled_covariance(model) @ w))


def project_onto_axes(
    model: BayesClassifier, directions: ArrayLike, features: Sequence[str] | None = None
) -> BayesClassifier:
    """Return the exact model of the coordinates `X @ directions`.

    With a shared covariance, and directions that span the discriminant axes, its posteriors are
    those of `model`.

    Parameters
    ----------
    model : BayesClassifier
    directions : array_like of shape (n_features, n_axes)
        Linearly independent columns, which are not normalized.
    features : sequence of str, optional
        Names for the axes.

    Returns
    -------
    BayesClassifier
        A model with n_axes features, and the same priors and labels.
    """
    validate_model(model, "A projection")
    directions = convert_to_floats(directions, "`directions`")
    if directions.ndim != 2 or len(directions) != model.dimension:
        raise InputError(
            f"`directions` has shape {directions.shape}, but must be ({model.dimension}, n_axes)."
        )
    factors = directions.T @ model.cholesky_factors
    try:
        gaussians = list(map(Gaussian, model.means @ directions, factors @ factors.mT, strict=True))
    except InputError:
        raise InputError(
            "`directions` must have finite, linearly independent columns, got "
            f"{format_value(directions)}."
        ) from None
    return BayesClassifier(gaussians, model.priors, model.labels, features)


def project_model(model: BayesClassifier, direction: Array) -> BayesClassifier:
    """Project each class onto a direction.

    Parameters
    ----------
    model : BayesClassifier
    direction : ndarray of shape (n_features,)
        It is normalized first, so the projection keeps the units of the features.

    Returns
    -------
    BayesClassifier
        A model with one feature.
    """
    return project_onto_axes(model, direction[:, None] / np.linalg.norm(direction))


def embed_in_plane(model: BayesClassifier, variance: float = 1.0) -> BayesClassifier:
    """Extend a 1-D model by a second feature that has the same distribution in every class.

    The posteriors do not change, and each threshold becomes a vertical line. So the 2-D geometry,
    with its tolerances, also serves 1-D models.

    Parameters
    ----------
    model : BayesClassifier
        Any number of classes on one feature.
    variance : float
        The second feature is N(0, `variance`).

    Returns
    -------
    BayesClassifier
        A model with two features, and the same priors and labels.
    """
    gaussians = [
        Gaussian([gaussian.mean[0], 0], np.diag([gaussian.cov[0, 0], variance]))
        for gaussian in model.gaussians
    ]
    return BayesClassifier(gaussians, model.priors, model.labels)


def compute_1d_boundary(model: BayesClassifier) -> Boundary:
    """Return the boundary of a two-class 1-D `model`, as that of `embed_in_plane(model)`."""
    return decision_boundary(embed_in_plane(model))


def find_bayes_thresholds(model: BayesClassifier) -> tuple[list[float], int]:
    """Find the points at which the Bayes rule of a 1-D model changes class.

    Parameters
    ----------
    model : BayesClassifier
        Two classes on one feature.

    Returns
    -------
    thresholds : list of float
        Up to two, ascending.
    left_class_index : {0, 1}
        The class predicted to the left of all thresholds.
    """
    return _extract_thresholds(compute_1d_boundary(model))


def _extract_thresholds(boundary: Boundary) -> tuple[list[float], int]:
    model, conic = boundary.model, boundary.conic
    if conic.absence:
        return [], conic.outer_class_index
    thresholds = sorted(float(branch.centre[0]) for branch in conic.branches)
    if len(thresholds) == 2:
        return thresholds, conic.outer_class_index
    return thresholds, int(model.gaussians[1].mean[0] < model.gaussians[0].mean[0])


@dataclass(frozen=True, eq=False)
class Projection:
    """Two 2-D classes projected onto one direction.

    Attributes
    ----------
    direction : ndarray of shape (2,)
        A unit vector that points right, or up if it is vertical.
    is_reversed : bool
        Whether `direction` is opposite to the requested direction.
    model : BayesClassifier
        The projected, 1-D model.
    boundary : Boundary
        The boundary of `embed_in_plane(model)`.
    crossings : list of float
        The Bayes thresholds, where the two curves of prior × density cross, ascending.
    left_class_index : {0, 1}
        The class predicted to the left of all crossings.
    """

    direction: Array
    is_reversed: bool
    model: BayesClassifier
    boundary: Boundary
    crossings: list[float]
    left_class_index: int

    @classmethod
    def from_model(cls, model: BayesClassifier, direction: Array) -> Projection:
        """Project a two-class 2-D `model` onto `direction`, which need not be normalized."""
        unit = direction / np.linalg.norm(direction)
        is_reversed = bool(unit[1] < 0 if abs(unit[0]) < RELATIVE_TOLERANCE else unit[0] < 0)
        unit = -unit if is_reversed else unit
        projected = project_model(model, unit)
        boundary = compute_1d_boundary(projected)
        return cls(unit, is_reversed, projected, boundary, *_extract_thresholds(boundary))

    def clip_level_set(self, position: float, window: Array) -> list[Array]:
        """Return the line of points that project onto `position`, clipped to `window`."""
        x, y = self.direction
        line = PolynomialBranch(position * self.direction, np.array([-y, x]), np.zeros(2))
        return line.clip(window)

    def clip_axis(self, point: Array, window: Array) -> list[Array]:
        """Return the line along `direction` through `point`, clipped to `window`."""
        return PolynomialBranch(point, self.direction, np.zeros(2)).clip(window)
