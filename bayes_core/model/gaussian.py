"""The multivariate normal distribution, validated and factorized on construction."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import cycle

import numpy as np
from numpy.typing import ArrayLike

from bayes_core.arrays import (
    Array,
    Rows,
    convert_to_floats,
    convert_to_indices,
    convert_to_rows,
    copy_read_only,
    format_column_name,
)
from bayes_core.chunking import iterate_chunks
from bayes_core.distributions import LOG_2PI
from bayes_core.errors import InputError, SingularError
from bayes_core.model.factorization import (
    factorize_covariances,
    find_first_dependent_column,
    is_constant,
)
from bayes_core.progress import report_progress, track_progress

SHRINKAGE_REMEDY = "Raise the shrinkage (try 0.1)"


@dataclass(frozen=True, eq=False, init=False)
class Gaussian:
    """The normal distribution N(mean, cov), in any dimension.

    Parameters
    ----------
    mean : array_like of shape (n_features,)
    cov : array_like of shape (n_features, n_features)
        Symmetric and positive definite. With one feature, both arguments may be scalars.

    Attributes
    ----------
    mean, cov : ndarray
        Read-only copies of the arguments.
    cholesky_factor : ndarray of shape (n_features, n_features)
        The lower triangular L with L Lᵀ = cov.
    whitening_matrix : ndarray of shape (n_features, n_features)
        L⁻¹.
    log_det : float
        ln |cov|.
    """

    mean: Array
    cov: Array
    cholesky_factor: Array = field(repr=False)
    whitening_matrix: Array = field(repr=False)
    log_det: float = field(repr=False)

    def __init__(self, mean: ArrayLike, cov: ArrayLike) -> None:
        mean = np.atleast_1d(convert_to_floats(mean, "`mean`"))
        cov = np.atleast_2d(convert_to_floats(cov, "`cov`"))
        if mean.ndim != 1 or not mean.size or cov.shape != (mean.size, mean.size):
            raise InputError(
                f"`mean` has shape {mean.shape} and `cov` has shape {cov.shape}. "
                "Give d numbers and a d × d matrix."
            )
        for name, values in (("mean", mean), ("cov", cov)):
            if not np.isfinite(values).all():
                raise InputError(
                    f"`{name}` contains {values[~np.isfinite(values)][0]}. Use finite numbers."
                )
        factors = factorize_covariances(_symmetrize(cov)[None], np.zeros((1, mean.size)))
        if factors is None:
            raise InputError(
                "`cov` is singular or not positive definite: column "
                f"{find_first_dependent_column(cov, np.zeros(mean.size))} has no residual "
                "variance given the columns before it. Reduce its correlations or remove it."
            )
        self._set_fields(copy_read_only(mean), *(factor[0] for factor in factors))

    @staticmethod
    def from_estimates(
        means: Array,
        covs: Array,
        class_descriptions: Sequence[str],
        features: tuple[str, ...] | None,
    ) -> list[Gaussian]:
        """Create one Gaussian per class from estimated moments, factorizing them in batches.

        Parameters
        ----------
        means : ndarray of shape (n_classes, n_features)
        covs : ndarray of shape (n_classes, n_features, n_features)
            A first dimension of 1 gives all classes the same covariance. The shape
            (n_classes, n_features) gives the variances of instances of `DiagonalGaussian`.
        class_descriptions : sequence of str
            For the error message, the rows behind each covariance, such as "class 'a'".
        features : tuple of str or None
            The column names, for the error message.

        Returns
        -------
        list of Gaussian

        Raises
        ------
        SingularError
            If a column is constant or collinear, up to the rounding error of the data.
        """
        magnitudes = np.abs(means) if len(covs) > 1 else np.abs(means).max(axis=0, keepdims=True)
        if covs.ndim == 2:
            is_singular = is_constant(np.sqrt(covs), magnitudes)
            if is_singular.any():
                k, j = np.argwhere(is_singular)[0].tolist()
                raise _create_singular_error(class_descriptions[k], features, j, True)
            report_progress(1)
            return [*map(DiagonalGaussian, means, covs, strict=True)]
        all_factors: list[tuple[Array, ...]] = []
        for chunk in track_progress(iterate_chunks(len(covs), covs[0].size, min_size=1)):
            if (factors := factorize_covariances(covs[chunk], magnitudes[chunk])) is None:
                k = next(
                    k
                    for k in range(len(covs))
                    if factorize_covariances(covs[[k]], magnitudes[[k]]) is None
                )
                j = find_first_dependent_column(covs[k], magnitudes[k])
                has_no_variance = bool(is_constant(np.sqrt(covs[k, j, j]), magnitudes[k, j]))
                raise _create_singular_error(class_descriptions[k], features, j, has_no_variance)
            all_factors += zip(*factors, strict=True)
        gaussians = [Gaussian.__new__(Gaussian) for _ in means]
        for gaussian, mean, class_factors in zip(
            gaussians, copy_read_only(means), cycle(all_factors)
        ):
            gaussian._set_fields(mean, *class_factors)
        return gaussians

    def _set_fields(self, mean: Array, *factors: Array) -> None:
        cov, cholesky_factor, whitening_matrix, log_det = factors
        vars(self).update(
            mean=mean,
            cov=cov,
            cholesky_factor=cholesky_factor,
            whitening_matrix=whitening_matrix,
            log_det=float(log_det),
        )

    @property
    def variances(self) -> Array:
        """The diagonal of `cov`, with shape (n_features,)."""
        return self.cov.diagonal()

    @property
    def sigma(self) -> Array:
        """The standard deviation of each feature, with shape (n_features,)."""
        return np.sqrt(self.variances)

    @property
    def is_diagonal(self) -> bool:
        """Whether the features are independent."""
        return np.count_nonzero(self.cov) == self.mean.size

    def has_same_covariance(self, other: Gaussian) -> bool:
        """Return whether the covariance of `other` is exactly equal."""
        return self.log_det == other.log_det and (
            self.cov is other.cov or np.array_equal(self.cov, other.cov)
        )

    @property
    def precision(self) -> Array:
        """The inverse of the covariance, with shape (n_features, n_features)."""
        return self.whitening_matrix.T @ self.whitening_matrix

    def whiten(self, X: Rows) -> Array:
        """Transform points to the coordinates in which this Gaussian is N(0, I).

        Parameters
        ----------
        X : array_like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples, n_features)
        """
        rows = convert_to_rows(X)[0]
        if rows.shape[1] != self.mean.size:
            raise InputError(
                f"`X` has {rows.shape[1]} columns, but the Gaussian has {self.mean.size} features. "
                "Give one column per feature."
            )
        return self.whiten_residuals(rows - self.mean)

    def whiten_residuals(self, residuals: Array) -> Array:
        """Return L⁻¹r for each row r of `residuals`, of shape (n_samples, n_features)."""
        return residuals @ self.whitening_matrix.T

    def mahalanobis(self, X: Rows) -> Array:
        """Compute each row's Mahalanobis distance from the mean.

        Parameters
        ----------
        X : array_like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,)
            √((x − m)ᵀ Σ⁻¹ (x − m)): the distance, not its square.
        """
        return np.linalg.norm(self.whiten(X), axis=1)

    def colorize(self, Z: Array) -> Array:
        """Transform standard normal points to points of this Gaussian: the inverse of `whiten`.

        Parameters
        ----------
        Z : ndarray of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples, n_features)
        """
        return self.mean + Z @ self.cholesky_factor.T

    def log_density(self, X: Rows) -> Array:
        """Compute the natural logarithm of the density at each row.

        Parameters
        ----------
        X : array_like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        Z = self.whiten(X)
        return -0.5 * (np.einsum("nd,nd->n", Z, Z) + self.log_det + self.mean.size * LOG_2PI)

    def marginal(self, columns: Sequence[int]) -> Gaussian:
        """Return the marginal distribution of some features.

        Parameters
        ----------
        columns : sequence of int
            Distinct feature indices, in the order that the result has them.

        Returns
        -------
        Gaussian
        """
        indices = convert_to_indices(columns, self.mean.size, "`columns`")
        if not indices:
            raise InputError("`columns` is empty. Give at least one index.")
        return self._select_features(indices)

    def _select_features(self, indices: list[int]) -> Gaussian:
        return Gaussian(self.mean[indices], self.cov[np.ix_(indices, indices)])

    def compute_ellipse(self, radius: float, point_count: int = 65) -> Array:
        """Compute a density contour of a 2-D Gaussian.

        Parameters
        ----------
        radius : float
            The contour's Mahalanobis distance from the mean.
        point_count : int

        Returns
        -------
        ndarray of shape (point_count, 2)
            A closed polyline.
        """
        if self.mean.size != 2:
            raise InputError(f"An ellipse needs 2 features, not {self.mean.size}. Take a marginal.")
        angles = np.linspace(0, 2 * np.pi, point_count)
        return self.colorize(radius * np.column_stack([np.cos(angles), np.sin(angles)]))


class DiagonalGaussian(Gaussian):
    """A Gaussian with independent features, whose memory and time are linear in their number.

    `cov`, `cholesky_factor` and `whitening_matrix` are built on each access, and never retained.

    Parameters
    ----------
    mean, variances : ndarray of shape (n_features,)
        Finite values, with `variances` above 0. They are not validated.
    """

    _variances: Array

    def __init__(self, mean: Array, variances: Array) -> None:
        vars(self).update(
            mean=copy_read_only(mean),
            _variances=copy_read_only(variances),
            log_det=float(np.log(variances).sum()),
        )

    def __repr__(self) -> str:
        return f"DiagonalGaussian(mean={self.mean!r}, variances={self.variances!r})"

    @property
    def variances(self) -> Array:
        return self._variances

    @property
    def cov(self) -> Array:
        return _create_diagonal_matrix(self.variances)

    @property
    def cholesky_factor(self) -> Array:
        return _create_diagonal_matrix(self.sigma)

    @property
    def whitening_matrix(self) -> Array:
        return _create_diagonal_matrix(1 / self.sigma)

    @property
    def precision(self) -> Array:
        return np.diag(1 / self.variances)

    @property
    def is_diagonal(self) -> bool:
        return True

    def has_same_covariance(self, other: Gaussian) -> bool:
        return np.array_equal(self.variances, other.variances) and other.is_diagonal

    def whiten_residuals(self, residuals: Array) -> Array:
        return residuals / self.sigma

    def colorize(self, Z: Array) -> Array:
        return self.mean + Z * self.sigma

    def _select_features(self, indices: list[int]) -> Gaussian:
        return DiagonalGaussian(self.mean[indices], self.variances[indices])


def compute_ellipse_probability(radius: float) -> float:
    """Return the probability that a 2-D Gaussian is within the Mahalanobis distance `radius`."""
    return float(-np.expm1(-0.5 * radius**2))


def _create_diagonal_matrix(diagonal: Array) -> Array:
    matrix = np.diag(diagonal)
    matrix.flags.writeable = False
    return matrix


def _symmetrize(cov: Array) -> Array:
    """Return the symmetric part of `cov`, after validating its diagonal and its symmetry."""
    variances = cov.diagonal()
    if (variances <= 0).any():
        j = int(variances.argmin())
        raise InputError(
            f"`cov` is not positive definite: column {j} has variance {variances[j]:g}. "
            "Give every column a variance above 0."
        )
    sigma = np.sqrt(variances)
    asymmetry = np.abs(cov - cov.T) / np.outer(sigma, sigma)
    if asymmetry.max() > 1e-9:
        i, j = divmod(int(asymmetry.argmax()), len(asymmetry))
        raise InputError(
            f"`cov` is not symmetric: row {i}, column {j} is {cov[i, j]}, but "
            f"row {j}, column {i} is {cov[j, i]}. Make the two equal."
        )
    return cov / 2 + cov.T / 2


def _create_singular_error(
    class_description: str, features: tuple[str, ...] | None, index: int, has_no_variance: bool
) -> SingularError:
    subject = f"Within {class_description}, {format_column_name(features, index)}"
    if has_no_variance:
        return SingularError(
            f"{subject} is constant, so it has no variance.",
            f"{SHRINKAGE_REMEDY} or leave the column out.",
        )
    return SingularError(
        f"{subject} is collinear with the columns before it, so the covariance is singular.",
        f"{SHRINKAGE_REMEDY}, leave the column out, or use the naive (diagonal) model.",
    )
