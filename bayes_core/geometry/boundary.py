"""The decision boundary of two classes in 2-D: its case, its geometry and its curves."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from bayes_core.arrays import Array, convert_to_floats, format_value
from bayes_core.errors import InputError
from bayes_core.geometry.branches import Branch, PolynomialBranch
from bayes_core.geometry.cases import Absence, Case, Relation
from bayes_core.geometry.conic import RELATIVE_TOLERANCE, Conic, subtract_points
from bayes_core.geometry.newton_refinement import (
    clip_and_refine,
    compute_precise_log_odds,
    needs_refinement,
)
from bayes_core.geometry.quadratic import solve_quadratic
from bayes_core.model.classifier import BayesClassifier, validate_model


@dataclass(frozen=True, eq=False)
class Crossing:
    """An intersection of the boundary with the mean line, which passes through both means.

    Attributes
    ----------
    point : ndarray of shape (2,)
    position : float
        The coordinate along the mean line: 0 at the first mean, and 1 at the second.
    angle : float
        The angle between the boundary and the mean line, from 0 to 90 degrees.
    """

    point: Array
    position: float
    angle: float


@dataclass(frozen=True, eq=False)
class Boundary:
    """The set where p₁f₁ = p₂f₂, as returned by `decision_boundary`.

    It is the zero set of the log-odds g(x) = ½ xᵀAx + bᵀx + c, where A = Σ₂⁻¹ − Σ₁⁻¹.

    Attributes
    ----------
    model : BayesClassifier
    conic : Conic
        g in the coordinates that diagonalize both covariances.
    """

    model: BayesClassifier
    conic: Conic

    @cached_property
    def case(self) -> Case:
        """The type of the boundary."""
        if self.conic.absence:
            return Case.NONE
        if self.conic.rank:
            return self.conic.curved_case
        if _compute_sine(self.mean_difference, self.normal) > RELATIVE_TOLERANCE:
            return Case.ROTATED
        return Case.LINEAR if self.passes_through_centre else Case.SHIFTED

    @property
    def relation(self) -> Relation:
        """How the two covariances compare."""
        if self.absence is Absence.ZERO_PRIOR:
            return Relation.ZERO_PRIOR
        if self.is_straight and self.absence:
            return Relation.IDENTICAL
        if self.is_straight:
            return Relation.SLANTED if self.case is Case.ROTATED else Relation.SYMMETRIC
        if self.conic.rank == 1:
            return Relation.TOUCHING
        return Relation.NESTED if self.conic.curvature.prod() > 0 else Relation.CROSSED

    @property
    def absence(self) -> Absence | None:
        """The reason that there is no boundary, or None if there is one."""
        return self.conic.absence

    @property
    def outer_class_index(self) -> int:
        """The class, 0 or 1, predicted outside an ellipse, parabola or strip, or everywhere."""
        return self.conic.outer_class_index

    @property
    def is_straight(self) -> bool:
        """Whether the covariances are equal, so that A = 0."""
        return self.conic.rank == 0

    @property
    def centre(self) -> Array:
        """The centre of an ellipse, a hyperbola or crossing lines. For a line, the midpoint."""
        return self.conic.centre

    @property
    def passes_through_centre(self) -> bool:
        """Whether g = 0 at `centre`."""
        return self.conic.passes_through_centre

    @property
    def log_prior_odds(self) -> float:
        """ln(p₁/p₂)."""
        return self.conic.log_prior_odds

    @property
    def has_equal_priors(self) -> bool:
        """Whether the priors are equal, within RELATIVE_TOLERANCE."""
        return abs(self.log_prior_odds) <= RELATIVE_TOLERANCE

    @property
    def has_equal_determinants(self) -> bool:
        """Whether |Σ₁| = |Σ₂|, within RELATIVE_TOLERANCE."""
        first, second = self.model.gaussians
        return self.is_straight or abs(first.log_det - second.log_det) < RELATIVE_TOLERANCE

    @property
    def normal(self) -> Array:
        """w = Σ⁻¹(m₁ − m₂), the normal of a straight boundary, which points toward class 1."""
        return self.model.gaussians[0].precision @ -self.mean_difference

    @property
    def extent(self) -> Array | None:
        """An ellipse's bounding box, [[left, bottom], [right, top]], or None for other cases."""
        if self.case is not Case.ELLIPSE:
            return None
        (ellipse,) = self.conic.branches
        half_size = np.hypot(ellipse.u, ellipse.v)
        return np.array([ellipse.centre - half_size, ellipse.centre + half_size])

    @property
    def mean_difference(self) -> Array:
        """m₂ − m₁, with shape (2,)."""
        return subtract_points(self.model.gaussians[1].mean, self.model.gaussians[0].mean)

    @property
    def midpoint(self) -> Array:
        """(m₁ + m₂) / 2, with shape (2,)."""
        return self.model.gaussians[0].mean + self.mean_difference / 2

    @property
    def has_equal_means(self) -> bool:
        """Whether the means are within RELATIVE_TOLERANCE σ of each other, for both classes."""
        return all(
            np.hypot(*(gaussian.whitening_matrix @ self.mean_difference)) < RELATIVE_TOLERANCE
            for gaussian in self.model.gaussians
        )

    @property
    def eigenvalues(self) -> Array:
        """The eigenvalues of A in the original coordinates, ascending, with signs as in `case`."""
        inverse_axes = np.linalg.inv(self.conic.axes)
        values = np.linalg.eigvalsh(inverse_axes.T @ np.diag(self.conic.curvature) @ inverse_axes)
        dominant_value = values[np.abs(values).argmax()]
        # Rounding can flip the smaller eigenvalue's sign, so derive it from the determinant of A.
        determinant = self.conic.curvature.prod() * np.exp(-self.model.gaussians[0].log_det)
        return np.sort([dominant_value, determinant / dominant_value if dominant_value else 0.0])

    @property
    def is_circle(self) -> bool:
        """Whether the boundary is an ellipse with equal axes."""
        low, high = self.eigenvalues
        return self.case is Case.ELLIPSE and bool(high - low <= RELATIVE_TOLERANCE * abs(high))

    @cached_property
    def crossings(self) -> list[Crossing]:
        """Up to two crossings of the mean line, by ascending position. Equal means have none."""
        if self.case is Case.NONE or self.has_equal_means:
            return []
        positions = self._find_crossing_positions()
        points = [self.model.gaussians[0].mean + t * self.mean_difference for t in positions]
        return [
            Crossing(x, t, self._compute_crossing_angle(x))
            for x, t in zip(points, positions, strict=True)
        ]

    def curves(self, xlim: ArrayLike, ylim: ArrayLike) -> list[Array]:
        """Compute the boundary within a window, as polylines.

        Parameters
        ----------
        xlim, ylim : array_like of shape (2,)
            The limits of the window on each axis.

        Returns
        -------
        list of ndarray of shape (n_points, 2)
            An ellipse that lies entirely within the window is a closed polyline.
        """
        return self.clip_to_window(convert_to_window(xlim, ylim))

    def clip_to_window(self, window: Array) -> list[Array]:
        """Return the result of `curves` for a `window` from `convert_to_window`."""
        return [curve for branch in self._clip_branches(window) for curve in branch]

    def compute_curves_by_branch(self, xlim: ArrayLike, ylim: ArrayLike) -> list[list[Array]]:
        """Return the polylines of `curves` as one list per branch, which may be empty."""
        return self._clip_branches(convert_to_window(xlim, ylim))

    def _clip_branches(self, window: Array) -> list[list[Array]]:
        branches = self.conic.branches
        if self.conic.rank == 2 and not needs_refinement(self.model, self.centre, window):
            return [branch.clip(window) for branch in branches]
        return [clip_and_refine(self.model, branch, window) for branch in branches]

    def clip_mean_line(self, xlim: ArrayLike, ylim: ArrayLike) -> list[Array]:
        """Return the mean line within the limits, as a list of polylines. Equal means give []."""
        window = convert_to_window(xlim, ylim)
        if self.has_equal_means:
            return []
        return PolynomialBranch(self.midpoint, self.mean_difference, np.zeros(2)).clip(window)

    def find_nearest_points(self) -> list[Array]:
        """Return one point of each branch near `midpoint`, for a viewport to include."""
        return [self._find_nearest_point(branch) for branch in self.conic.branches]

    def _find_nearest_point(self, branch: Branch) -> Array:
        """Return the vertex nearest `midpoint`, doubling a window until the branch enters it."""
        half_size = max(
            np.hypot(*self.mean_difference),
            *(gaussian.sigma.max() for gaussian in self.model.gaussians),
        )
        for exponent in range(64):
            window = self.midpoint + half_size * 2.0**exponent * np.array([[-1], [1]])
            if curves := branch.clip(window):
                points = np.vstack(curves)
                return points[np.hypot(*(points - self.midpoint).T).argmin()]
        return branch.centre

    def _find_crossing_positions(self) -> list[float]:
        """Return the roots of g on the mean line, where g is a quadratic in the position."""
        conic = self.conic
        # The squared Mahalanobis distance between the means, under each class's covariance.
        first_distance = float(conic.mean_offset @ conic.mean_offset)
        second_distance = float((conic.mean_offset**2 / conic.variance_ratios).sum())
        curvature = float(conic.curvature @ conic.mean_offset**2)
        if abs(curvature) <= RELATIVE_TOLERANCE * (np.abs(conic.curvature) @ conic.mean_offset**2):
            curvature = 0.0  # the mean line is parallel to an asymptote
        peak_log_odds = 0.5 * float(np.log(conic.variance_ratios).sum()) + conic.log_prior_odds
        # Expand about the narrower class's mean: both roots may be close to it, and would lose
        # precision if measured from the other mean.
        if curvature > 0:
            start, slope, value = 1, -first_distance, peak_log_odds - first_distance / 2
        else:
            start, slope, value = 0, -second_distance, peak_log_odds + second_distance / 2
        steps = solve_quadratic(curvature / 2, slope, value)
        return sorted({start + float(step) for step in steps if np.isfinite(step)})

    def _compute_crossing_angle(self, point: Array) -> float:
        """Return the angle in degrees between the mean line and the boundary at `point`."""
        _, (gradient,) = compute_precise_log_odds(self.model, point[None])
        normal = gradient.astype(float)
        dot_product = self.mean_difference @ normal
        cross_product = _compute_cross_product(self.mean_difference, normal)
        return float(np.degrees(np.arctan2(abs(dot_product), abs(cross_product))))


def decision_boundary(model: BayesClassifier) -> Boundary:
    """Solve the decision boundary of two classes in 2-D as a conic.

    Parameters
    ----------
    model : BayesClassifier
        Two classes on two features.

    Returns
    -------
    Boundary

    References
    ----------
    .. [1] Duda, Hart and Stork, "Pattern Classification", 2nd ed., 2001, section 2.6.
    """
    validate_model(model, "A boundary", class_count=2, feature_count=2)
    return Boundary(model, Conic.from_model(model))


def convert_to_window(xlim: ArrayLike, ylim: ArrayLike) -> Array:
    """Validate axis limits and convert them to a window.

    Parameters
    ----------
    xlim, ylim : array_like of shape (2,)
        Two different finite numbers each, in either order.

    Returns
    -------
    ndarray of shape (2, 2)
        [[left, bottom], [right, top]].
    """
    limits = convert_to_floats([xlim, ylim], "`xlim` and `ylim`")
    if limits.shape != (2, 2) or not all(0 < abs(b - a) < np.inf for a, b in limits.tolist()):
        raise InputError(
            f"`xlim` and `ylim` must each be two different finite numbers, got "
            f"{format_value(xlim)} and {format_value(ylim)}."
        )
    return np.sort(limits).T


def compute_chord_deviation(curve: Array) -> float:
    """Return the maximum distance from a polyline's vertices to the chord between its ends."""
    offsets = curve - curve[0]
    chord = offsets[-1]
    chord_fractions = (offsets @ chord / (chord @ chord or 1.0)).clip(0, 1)
    return float(np.hypot(*(offsets - chord_fractions[:, None] * chord).T).max())


def _compute_cross_product(u: Array, v: Array) -> float:
    return float(u[0] * v[1] - u[1] * v[0])


def _compute_sine(u: Array, v: Array) -> float:
    return abs(_compute_cross_product(u, v)) / float(np.hypot(*u) * np.hypot(*v))
