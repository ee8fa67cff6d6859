"""Class log-likelihoods of each training row under the fit without it, by rank-one downdates."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations

import numpy as np

from bayes_core.arrays import Array, Indices
from bayes_core.chunking import limit_blas_threads
from bayes_core.errors import InputError, SingularError
from bayes_core.model.classifier import BayesClassifier
from bayes_core.model.fitting import (
    Covariance,
    TrainingData,
    apply_shrinkage,
    compute_scatter_divisors,
    describe_covariances,
    validate_row_counts,
)
from bayes_core.model.gaussian import Gaussian
from bayes_core.model.likelihood import LogLikelihoodEvaluator
from bayes_core.model.moments import Moments, compute_class_moments
from bayes_core.progress import report_progress, scale_progress

# Removing a row multiplies the covariance's determinant by the downdate ratio. Below this ratio,
# cancellation makes the downdate inaccurate, so the covariance is refitted without the row. A class
# has at most about n_features such rows.
MIN_DOWNDATE_RATIO = 1e-6

type ScoreConsumer = Callable[[Indices, Array], None]


@dataclass(frozen=True)
class LeaveOneOutFit:
    """A fitted model with its training data and options, from which single rows can be removed."""

    data: TrainingData
    model: BayesClassifier
    covariance: Covariance
    ddof: int
    shrinkage: float

    def score_rows(self, consume: ScoreConsumer) -> None:
        """Compute every row's left-out log-likelihoods in chunks, reporting progress.

        Parameters
        ----------
        consume : callable
            Receives row indices and their log-likelihoods, (n_classes, n_rows), minus each row's
            maximum.
        """
        data = self.data
        data.validate_leave_one_out_counts()
        fractions = [0, *(data.counts.cumsum() / len(data.X)).tolist()]
        with (
            np.errstate(divide="ignore", invalid="ignore", over="ignore"),
            limit_blas_threads(data.multiplication_count * len(data.labels)),
        ):
            for k, label in enumerate(data.labels):
                try:
                    with scale_progress(fractions[k], fractions[k + 1]):
                        self._score_class(k, consume)
                except SingularError as error:
                    cause = f"Leaving out a row of class {label!r} makes the fit singular."
                    raise SingularError(f"{cause} {error.cause}", error.remedy) from None

    def _score_class(self, k: int, consume: ScoreConsumer) -> None:
        data = self.data
        if not self.shrinkage:
            validate_row_counts(data, self.covariance, self._count_remaining_rows(k))
        with scale_progress(0, 0):
            base = self._get_base_covariance(k)
        class_rows, scored_count = np.flatnonzero(data.codes == k), 0
        needs_refit = np.empty(len(class_rows), dtype=bool)
        for chunk in self._evaluator.split_rows(len(class_rows)):
            row_indices = class_rows[chunk]
            scores, downdate_ratios = self._compute_downdated_scores(k, base, data.X[row_indices])
            needs_refit[chunk] = downdate_ratios < MIN_DOWNDATE_RATIO
            if needs_refit[chunk].any():
                row_indices, scores = (
                    row_indices[~needs_refit[chunk]],
                    scores[:, ~needs_refit[chunk]],
                )
            consume(row_indices, _subtract_maxima(scores, row_indices))
            scored_count += len(row_indices)
            report_progress(scored_count / len(class_rows))
        if needs_refit.any():
            row_indices, fraction = class_rows[needs_refit], scored_count / len(class_rows)
            with scale_progress(fraction, fraction):  # each refit reports from 0 to 1
                scores = self._compute_refitted_scores(k, class_rows[~needs_refit], row_indices)
            consume(row_indices, _subtract_maxima(scores, row_indices))
            report_progress(1)

    def _compute_downdated_scores(
        self, k: int, base: _BaseCovariance, X: Array
    ) -> tuple[Array, Array]:
        """Return log-likelihoods, (n_classes, n), and downdate ratios for rows `X` of class k."""
        # Without a row whose residual is r, the covariance is B − weight·r rᵀ, and the row is
        # residual_scale·r from its class's mean. The Sherman–Morrison formula gives the new
        # distances, and the matrix determinant lemma the new determinant.
        residual_scale = self.data.counts[k] / (self.data.counts[k] - 1)
        weight = (1 - self.shrinkage) * residual_scale / self._compute_remaining_divisor(k)
        mean = self.model.gaussians[k].mean
        residuals = base.whiten_residuals(X - mean).T
        # A diagonal covariance is downdated for each feature separately.
        is_diagonal = self.covariance == "diagonal"
        squares = residuals**2 if is_diagonal else np.einsum("dn,dn->n", residuals, residuals)[None]
        downdate_ratios = 1 - weight * squares
        class_distances = residual_scale**2 * (squares / downdate_ratios).sum(axis=0)

        if self.covariance == "shared":  # the downdate applies to every class
            mean_offsets = base.whiten_residuals(mean - self._evaluator.means)
            residual_products = mean_offsets @ residuals + squares
            distances = (
                2 * residual_products - squares + (mean_offsets**2).sum(axis=1, keepdims=True)
            )
            distances += weight * residual_products**2 / downdate_ratios
            distances[k] = class_distances
            return -0.5 * distances, downdate_ratios[0]
        class_terms = class_distances + base.log_det + np.log(downdate_ratios).sum(axis=0)
        return self._replace_class_scores(k, X, class_terms), downdate_ratios.min(axis=0)

    def _replace_class_scores(self, k: int, X: Array, class_terms: Array) -> Array:
        """Score `X`, with `class_terms` as class k's squared distances plus log-determinants."""
        # The scores omit a term common to all classes, so class k's is adjusted by a difference.
        scores = self._evaluator.evaluate_complete(X)
        scores[k] += 0.5 * (_compute_class_terms(self.model.gaussians[k], X) - class_terms)
        return scores

    def _get_base_covariance(self, k: int) -> _BaseCovariance:
        return self._shared_base if self.covariance == "shared" else self._create_base_covariance(k)

    @cached_property
    def _shared_base(self) -> _BaseCovariance:
        return self._create_base_covariance(0)

    def _create_base_covariance(self, k: int) -> _BaseCovariance:
        gaussian = self.model.gaussians[k]
        full_divisor = self._compute_divisor(k, self.data.counts)
        divisor_ratio = full_divisor / self._compute_remaining_divisor(k)
        if not self.shrinkage:
            return _BaseCovariance(gaussian, divisor_ratio)
        covs = (gaussian.variances if self.covariance == "diagonal" else gaussian.cov)[None]
        shrinkage_term = apply_shrinkage(np.zeros_like(covs), self.shrinkage, self._target)
        covs = divisor_ratio * (covs - shrinkage_term) + shrinkage_term
        return _BaseCovariance(self._create_gaussians(k, gaussian.mean[None], covs)[0], 1.0)

    def _compute_refitted_scores(self, k: int, kept_rows: Indices, refit_rows: Indices) -> Array:
        """Refit class k without each of `refit_rows` in turn, and score that row."""
        X, kind = self.data.X[refit_rows], self.covariance
        kept_moments = Moments.from_rows(self.data.X[kept_rows], kind) if kept_rows.size else None
        left_out_moments = _iterate_left_out_moments(X, kept_moments, kind)
        if kind != "shared":
            class_terms = [
                _compute_class_terms(
                    self._refit(k, moments.mean[None], moments.scatter)[0], x[None]
                )
                for x, moments in zip(X, left_out_moments, strict=True)
            ]
            return self._replace_class_scores(k, X, np.concatenate(class_terms))
        other_scatter = np.delete(self._class_scatters, k, axis=0).sum(axis=0)
        means, scores = self.model.means, []
        for x, moments in zip(X, left_out_moments, strict=True):
            means[k] = moments.mean
            gaussians = self._refit(k, means, other_scatter + moments.scatter)
            scores.append(LogLikelihoodEvaluator(gaussians).evaluate_complete(x[None]))
        return np.hstack(scores)

    def _refit(self, k: int, means: Array, scatter: Array) -> list[Gaussian]:
        """Create Gaussians with `means`, from a `scatter` matrix that lacks a row of class k."""
        covs = scatter[None] / self._compute_remaining_divisor(k)
        return self._create_gaussians(k, means, apply_shrinkage(covs, self.shrinkage, self._target))

    def _create_gaussians(self, k: int, means: Array, covs: Array) -> list[Gaussian]:
        descriptions = describe_covariances([self.data.labels[k]], self.covariance)
        return Gaussian.from_estimates(means, covs, descriptions, self.data.features)

    def _count_remaining_rows(self, k: int) -> Indices:
        return self.data.counts - (np.arange(len(self.data.counts)) == k)

    def _compute_remaining_divisor(self, k: int) -> int:
        return self._compute_divisor(k, self._count_remaining_rows(k))

    def _compute_divisor(self, k: int, counts: Indices) -> int:
        divisors = compute_scatter_divisors(counts, self.covariance, self.ddof)
        return int(divisors[0 if self.covariance == "shared" else k])

    @cached_property
    def _target(self) -> Array:
        """The pooled variances, which shrinkage toward themselves leaves unchanged."""
        weights = self.data.counts - self.ddof
        variances = np.array([gaussian.variances for gaussian in self.model.gaussians])
        return weights @ variances / weights.sum()

    @cached_property
    def _evaluator(self) -> LogLikelihoodEvaluator:
        return LogLikelihoodEvaluator(self.model.gaussians)

    @cached_property
    def _class_scatters(self) -> Array:
        return compute_class_moments(self.data.X, self.data.codes, self.data.counts, "full")[1]


@dataclass(frozen=True)
class _BaseCovariance:
    """B = `scale` × `gaussian.cov`: a class's full scatter over the divisor for one row fewer."""

    gaussian: Gaussian
    scale: float

    @property
    def log_det(self) -> float:
        return self.gaussian.log_det + self.gaussian.mean.size * np.log(self.scale)

    def whiten_residuals(self, residuals: Array) -> Array:
        return self.gaussian.whiten_residuals(residuals) / np.sqrt(self.scale)


def _iterate_left_out_moments(
    X: Array, other_moments: Moments | None, kind: Covariance
) -> Iterator[Moments]:
    """Yield, for each row of `X`, the moments of its other rows merged with `other_moments`."""
    if len(X) == 1:
        assert other_moments is not None  # a class has at least two rows
        yield other_moments
        return
    # Bisection sums each row log₂ n times, and never subtracts one.
    for left_out, kept in permutations(np.array_split(X, 2)):
        moments = Moments.from_rows(kept, kind)
        merged = other_moments.merge(moments) if other_moments else moments
        yield from _iterate_left_out_moments(left_out, merged, kind)


def _compute_class_terms(gaussian: Gaussian, X: Array) -> Array:
    """Return each row's squared Mahalanobis distance plus the log-determinant."""
    whitened = gaussian.whiten(X)
    return np.einsum("nd,nd->n", whitened, whitened) + gaussian.log_det


def _subtract_maxima(scores: Array, row_indices: Indices) -> Array:
    max_scores = scores.max(axis=0)
    if not np.isfinite(max_scores).all():
        raise InputError(
            f"Left out, row {row_indices[np.isfinite(max_scores).argmin()]} lies over 1e150 σ from "
            "every class, too far to compare. Check its units."
        )
    return scores - max_scores
