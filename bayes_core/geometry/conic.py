"""The log-odds of two 2-D Gaussians as a conic: its case and its branches."""

from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

import numpy as np

from bayes_core.arrays import Array
from bayes_core.geometry.branches import Branch, EllipticBranch, HyperbolicBranch, PolynomialBranch
from bayes_core.geometry.cases import Absence, Case
from bayes_core.model.classifier import BayesClassifier

# Relative differences below this count as zero.
RELATIVE_TOLERANCE = 1e-9


def subtract_points(first: Array, second: Array) -> Array:
    """Return `first` − `second`. Coordinates that nearly cancel are subtracted as decimals.

    In binary, 999999.003 − 999999.001 has a relative error of 2e-8. That exceeds
    RELATIVE_TOLERANCE, so a scene would change its case when moved far from the origin.
    """
    return np.array(
        [
            float(Decimal(repr(a)) - Decimal(repr(b))) if abs(a - b) < 1e-4 * abs(a) else a - b
            for a, b in zip(first.tolist(), second.tolist(), strict=True)
        ]
    )


@dataclass(frozen=True, eq=False)
class Conic:
    """g = ln p₁f₁ − ln p₂f₂ in the coordinates z that diagonalize both covariances.

    With x = origin + axes·z, class 1 is N(0, I) and class 2 is N(mean_offset,
    diag(variance_ratios)). An axis is *flat* if its variance ratio is 1, and *curved* otherwise.

    Attributes
    ----------
    origin : ndarray of shape (2,)
    axes : ndarray of shape (2, 2)
    variance_ratios : ndarray of shape (2,)
        A ratio within RELATIVE_TOLERANCE of 1 is stored as exactly 1.
    mean_offset : ndarray of shape (2,)
        A negligible offset along a flat axis is stored as exactly 0.
    log_prior_odds : float
        ln(p₁/p₂).
    """

    origin: Array
    axes: Array
    variance_ratios: Array
    mean_offset: Array
    log_prior_odds: float

    @classmethod
    def from_model(cls, model: BayesClassifier) -> Conic:
        """Diagonalize the covariances of a `model` with two classes and two features."""
        first, second = model.gaussians
        # Subtracting before whitening preserves precision when the covariances are nearly equal.
        W = first.whitening_matrix
        whitened_difference = W @ (second.cov - first.cov) @ W.T
        eigenvectors = np.linalg.eigh(whitened_difference)[1]
        variance_ratios = ((eigenvectors.T @ W @ second.cholesky_factor) ** 2).sum(axis=1)
        # If Σ₂ is much smaller than Σ₁, it is lost to rounding in their difference.
        if variance_ratios[1] < 1e-3:
            eigenvectors, singular_values, _ = np.linalg.svd(W @ second.cholesky_factor)
            eigenvectors, variance_ratios = eigenvectors[:, ::-1], singular_values[::-1] ** 2
        # The smaller ratio is less accurate than the product of both, which is |Σ₂| / |Σ₁|.
        variance_ratios[0] = np.exp(second.log_det - first.log_det) / variance_ratios[1]
        mean_offset = eigenvectors.T @ W @ subtract_points(second.mean, first.mean)
        if (is_flat := np.abs(variance_ratios - 1) < RELATIVE_TOLERANCE).any():
            variance_ratios[is_flat] = 1
            # Measured in σ of the wider class, so that the test is symmetric in the classes.
            offset_scale = max(
                1.0, *(np.abs(mean_offset) / np.sqrt(np.maximum(variance_ratios, 1)))
            )
            if np.abs(mean_offset[is_flat]).max() < RELATIVE_TOLERANCE * offset_scale:
                mean_offset[is_flat] = 0
        log_prior_odds = float(np.subtract(*model.log_priors))
        return cls(
            first.mean,
            first.cholesky_factor @ eigenvectors,
            variance_ratios,
            mean_offset,
            log_prior_odds,
        )

    @cached_property
    def curvature(self) -> Array:
        """The diagonal of A in the coordinates z."""
        return (1 - self.variance_ratios) / self.variance_ratios

    @cached_property
    def rank(self) -> int:
        """The rank of A, which is the number of curved axes."""
        return int(np.count_nonzero(self.curvature))

    @cached_property
    def _diagonal_centre(self) -> Array:
        """In z: the stationary point of g on a curved axis, the means' midpoint on a flat one."""
        return self.mean_offset / np.where(self.curvature != 0, 1 - self.variance_ratios, 2)

    @cached_property
    def centre(self) -> Array:
        """The centre of a central conic. For a line, the midpoint of the means."""
        return self.origin + self.axes @ self._diagonal_centre

    @cached_property
    def _centre_log_odds_terms(self) -> list[float]:
        is_curved = self.curvature != 0
        mean_terms = -0.5 * (self.mean_offset * self._diagonal_centre)[is_curved]
        return [
            *mean_terms.tolist(),
            *(0.5 * np.log(self.variance_ratios)).tolist(),
            self.log_prior_odds,
        ]

    @property
    def centre_log_odds(self) -> float:
        """The value of g at `centre`."""
        return float(sum(self._centre_log_odds_terms))

    @cached_property
    def passes_through_centre(self) -> bool:
        """Whether `centre_log_odds` is 0, within RELATIVE_TOLERANCE."""
        # The value is a sum, so the tolerance is relative to its largest term. Logarithms are
        # already relative, so the scale is at least 1, unless a smaller curvature is the only
        # difference between the classes.
        min_scale = min(1, np.abs(self.curvature).max()) if self.rank else 1
        scale = max(min_scale, *map(abs, self._centre_log_odds_terms))
        return bool(abs(self.centre_log_odds) <= RELATIVE_TOLERANCE * scale)

    @property
    def has_linear_term(self) -> bool:
        """Whether g has a nonzero slope along a flat axis, so that b is outside the range of A."""
        return bool(self.mean_offset[self.curvature == 0].any())

    @cached_property
    def absence(self) -> Absence | None:
        """The reason that g never changes sign, or None if it does."""
        if np.isinf(self.log_prior_odds):
            return Absence.ZERO_PRIOR
        if self.has_linear_term or self.curvature.prod() < 0:
            return None
        if self.rank == 0:
            return Absence.IDENTICAL if self.passes_through_centre else Absence.PRIOR_ONLY
        if self.passes_through_centre:
            return Absence.TIE_AT_POINT if self.rank == 2 else Absence.TIE_ON_LINE
        return Absence.OUTWEIGHED if self.centre_log_odds * self.curvature.sum() > 0 else None

    @property
    def outer_class_index(self) -> int:
        """The class predicted far from the means, or everywhere. Undefined for an indefinite A."""
        is_decided_by_prior = self.rank == 0 or self.absence is Absence.ZERO_PRIOR
        return int((self.log_prior_odds if is_decided_by_prior else self.curvature.sum()) < 0)

    @property
    def curved_case(self) -> Case:
        """The case, given that there is a boundary and A is not 0."""
        if self.rank == 1:
            return Case.PARABOLA if self.has_linear_term else Case.PARALLEL_LINES
        if self.curvature.prod() > 0:
            return Case.ELLIPSE
        return Case.CROSSING_LINES if self.passes_through_centre else Case.HYPERBOLA

    @cached_property
    def branches(self) -> list[Branch]:
        """The branches of g = 0, in the original coordinates."""
        if self.absence:
            return []
        centre, centre_log_odds = self.centre, self.centre_log_odds
        offset, curvature, zero = self.mean_offset, self.curvature, np.zeros(2)
        if self.rank == 0:
            line_point = centre + self.axes @ offset * centre_log_odds / (offset @ offset)
            return [PolynomialBranch(line_point, self.axes @ [-offset[1], offset[0]], zero)]
        if self.rank == 1:
            curved_index, flat_index = np.argsort(curvature == 0)
            u, v = self.axes[:, curved_index], self.axes[:, flat_index]
            if self.has_linear_term:
                step = v / offset[flat_index]
                return [
                    PolynomialBranch(
                        centre + centre_log_odds * step, u, 0.5 * curvature[curved_index] * step
                    )
                ]
            half_gap = np.sqrt(-2 * centre_log_odds / curvature[curved_index]) * u
            return [PolynomialBranch(centre + sign * half_gap, v, zero) for sign in (1, -1)]
        u, v = (self.axes * np.sqrt(2 / np.abs(curvature))).T
        # Also require a small absolute value. If it is small only relative to very large terms, the
        # asymptotes are measurably off g = 0.
        if self.passes_through_centre and abs(centre_log_odds) < 1e-7:
            return [PolynomialBranch(centre, u + sign * v, zero) for sign in (1, -1)]
        u, v = u * np.sqrt(abs(centre_log_odds)), v * np.sqrt(abs(centre_log_odds))
        if curvature.prod() > 0:
            return [EllipticBranch(centre, u, v)]
        if curvature[0] * centre_log_odds > 0:
            u, v = v, u
        return [
            HyperbolicBranch(centre, sign * (u + v) / 2, sign * (u - v) / 2) for sign in (1, -1)
        ]
