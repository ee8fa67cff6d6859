"""The classes' means, covariances and prior weights, with their limits and constraints."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal, Self

import numpy as np

from bayes_core import BayesClassifier, Gaussian, InputError
from bayes_core.arrays import Array
from bayes_ui.markup.formatting import format_number, round_significant

type Point = tuple[float, float]
type CovEntries = tuple[float, float, float]  # var(x), cov(x, y), var(y)
type Constraint = Literal["free", "shared", "spherical", "diagonal"]

MAX_CLASSES = 4
MEAN_LIMIT = 1e6
SIGMA_LIMITS = 0.001, 10_000.0
CORRELATION_LIMIT = 0.99
IDENTITY_COV: CovEntries = 1.0, 0.0, 1.0
CONSTRAINT_NAMES: dict[Constraint, str] = {
    "free": "Free",
    "shared": "Shared",
    "spherical": "Spherical and shared",
    "diagonal": "Axis-aligned (naive Bayes)",
}
SHARED_CONSTRAINTS = "shared", "spherical"  # under these, all classes have the same covariance


@dataclass(frozen=True)
class ClassParameters:
    """Each field has one item per class. Released URLs depend on the defaults: keep them."""

    means: tuple[Point, ...] = ((-1.0, 2.0), (1.0, 0.0))
    covs: tuple[CovEntries, ...] = (IDENTITY_COV, IDENTITY_COV)
    weights: tuple[float, ...] = (0.5, 0.5)  # unnormalized priors; for two classes, p₁ and 1 − p₁

    def __len__(self) -> int:
        return len(self.means)

    @property
    def model(self) -> BayesClassifier:
        return _build_model(self)

    @property
    def min_sigma(self) -> float:
        """The least σ of any class along either axis, which a printed position must resolve."""
        return math.sqrt(min(min(xx, yy) for xx, _, yy in self.covs))

    def with_mean(self, class_index: int, x: float, y: float) -> Self:
        """Set one class's mean, clamped to ±`MEAN_LIMIT`."""
        mean = _clamp_magnitude(x, MEAN_LIMIT), _clamp_magnitude(y, MEAN_LIMIT)
        return replace(self, means=replace_item(self.means, class_index, mean))

    def with_cov(self, class_index: int, cov: CovEntries, constraint: Constraint = "free") -> Self:
        """Set one class's covariance, clamped to the limits. A shared `constraint` sets all."""
        xx, xy, yy = cov
        if constraint == "spherical":
            xx = yy = (xx + yy) / 2
        if constraint in ("spherical", "diagonal"):
            xy = 0.0
        cov = _clamp_cov((xx, xy, yy))
        if constraint in SHARED_CONSTRAINTS:
            return replace(self, covs=(cov,) * len(self))
        return replace(self, covs=replace_item(self.covs, class_index, cov))

    def with_weights(self, weights: tuple[float, ...]) -> Self:
        """Set the prior weights. If all are 0, the priors become equal."""
        weights = weights if any(weights) else (1.0,) * len(weights)
        if len(weights) == 2:
            first_prior = weights[0] / sum(weights)
            weights = first_prior, 1 - first_prior
        return replace(self, weights=weights)

    def with_constraint(self, constraint: Constraint) -> Self:
        """Make each covariance satisfy `constraint`. A shared one keeps the first class's."""
        classes = self
        for index in reversed(range(len(self))):
            classes = classes.with_cov(index, self.covs[index], constraint)
        return classes

    def without_class(self, class_index: int) -> Self:
        means, covs = remove_item(self.means, class_index), remove_item(self.covs, class_index)
        weights = remove_item(self.weights, class_index)
        return replace(self, means=means, covs=covs).with_weights(weights)


@lru_cache(maxsize=256)  # every preview of a drag starts from the same parameters
def _build_model(classes: ClassParameters) -> BayesClassifier:
    gaussians = map(_build_gaussian, classes.means, classes.covs, strict=True)
    return BayesClassifier(list(gaussians), classes.weights)


@lru_cache(maxsize=256)
def _build_gaussian(mean: Point, cov: CovEntries) -> Gaussian:
    return Gaussian(mean, build_cov_matrix(cov))


def build_cov_matrix(cov: CovEntries) -> Array:
    xx, xy, yy = cov
    return np.array([[xx, xy], [xy, yy]])


def get_cov_entries(matrix: Array) -> CovEntries:
    (xx, xy), (_, yy) = matrix.tolist()
    return xx, xy, yy


def decompose_cov(cov: CovEntries) -> tuple[float, float, float]:
    """Return the standard deviations of x and y, and their correlation."""
    sigma_x, sigma_y = math.sqrt(cov[0]), math.sqrt(cov[2])
    return sigma_x, sigma_y, cov[1] / (sigma_x * sigma_y)


def round_cov(cov: CovEntries, digits: int) -> CovEntries:
    """Round to `digits` significant figures. A correlation below 1e-13 becomes exactly 0."""
    xx, xy, yy = (round_significant(entry, digits) for entry in cov)
    return xx, xy if xy * xy > 1e-26 * xx * yy else 0.0, yy


def validate_cov(cov: CovEntries) -> None:
    """Raise InputError unless `cov` is within `SIGMA_LIMITS` and `CORRELATION_LIMIT`."""
    tolerance_factor = 1 + 1e-12  # 0.001² and 0.99·σx·σy are inexact in floating point
    xx, _, yy = cov
    low, high = (sigma**2 for sigma in SIGMA_LIMITS)
    for variance in (xx, yy):
        if not low / tolerance_factor <= variance <= high * tolerance_factor:
            raise InputError(
                f"a variance of {format_number(variance)} is not between {low:f} and {high:,.0f}"
            )
    correlation = decompose_cov(cov)[2]
    if abs(correlation) > CORRELATION_LIMIT * tolerance_factor:
        is_indefinite = abs(correlation) > 1
        cause = "is not a covariance matrix" if is_indefinite else "is too close to singular"
        raise InputError(
            f"this {cause}: its correlation ρ would be {format_number(correlation, 4)}, and must "
            f"lie within ±{CORRELATION_LIMIT}"
        )


def _clamp_cov(cov: CovEntries) -> CovEntries:
    try:
        validate_cov(cov)
    except InputError:
        *sigmas, correlation = decompose_cov(cov)
        sigma_x, sigma_y = np.clip(sigmas, *SIGMA_LIMITS).tolist()
        xy = _clamp_magnitude(correlation, CORRELATION_LIMIT) * sigma_x * sigma_y
        return round_cov((sigma_x * sigma_x, xy, sigma_y * sigma_y), 14)
    return cov


def _clamp_magnitude(value: float, limit: float) -> float:
    return float(min(max(value, -limit), limit))


def replace_item[Item](items: tuple[Item, ...], index: int, item: Item) -> tuple[Item, ...]:
    return *items[:index], item, *items[index + 1 :]


def remove_item[Item](items: tuple[Item, ...], index: int) -> tuple[Item, ...]:
    return *items[:index], *items[index + 1 :]
