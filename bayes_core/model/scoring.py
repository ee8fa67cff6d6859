"""Class log-likelihoods of any rows: each is routed to the method for its missing pattern."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from bayes_core.arrays import Array, Indices, raise_for_invalid_cells
from bayes_core.model.gaussian import Gaussian
from bayes_core.model.likelihood import LogLikelihoodEvaluator
from bayes_core.model.missing_values import MissingValueEvaluator
from bayes_core.progress import report_progress, track_progress

# From this many rows with the same missing pattern, building their marginal model is faster.
MIN_GROUP_SIZE = 200


def iterate_log_likelihoods(
    gaussians: Sequence[Gaussian], X: Array, features: tuple[str, ...] | None
) -> Iterator[tuple[slice | Indices, Array]]:
    """Compute class log-likelihoods in chunks, marginalizing missing values and reporting progress.

    Parameters
    ----------
    gaussians : sequence of Gaussian
    X : ndarray of shape (n_samples, n_features)
        NaN marks a missing value.
    features : tuple of str or None
        The column names, for the error message about an infinite value.

    Yields
    ------
    row_indices : slice or ndarray of shape (n_rows,)
    log_likelihoods : ndarray of shape (n_classes, n_rows)
        They omit a term that is common to all classes.
    """
    evaluator, is_complete = LogLikelihoodEvaluator(gaussians), np.isfinite(X).all()
    if not is_complete:
        raise_for_invalid_cells(np.isinf(X), features, "is infinite. Use NaN for a missing value.")
    if is_complete or evaluator.is_diagonal:
        evaluate = evaluator.evaluate_complete if is_complete else evaluator.evaluate_incomplete
        for chunk in track_progress(evaluator.split_rows(len(X))):
            yield chunk, evaluate(X[chunk])
        return
    scored_count = 0
    for row_indices, scores in _iterate_by_missing_pattern(evaluator, X):
        yield row_indices, scores
        scored_count += len(row_indices)
        report_progress(scored_count / len(X))


def _iterate_by_missing_pattern(
    evaluator: LogLikelihoodEvaluator, X: Array
) -> Iterator[tuple[Indices, Array]]:
    is_missing = np.isnan(X)
    missing_counts = is_missing.sum(axis=1)
    groups, ungrouped = _group_by_missing_pattern(is_missing, missing_counts)
    for group in groups:
        observed = np.flatnonzero(~is_missing[group[0]]).tolist()
        if not observed:
            yield group, np.zeros((len(evaluator.gaussians), len(group)))
            continue
        marginal = _create_marginal_evaluator(evaluator, observed)
        for chunk in marginal.split_rows(len(group)):
            yield group[chunk], marginal.evaluate_complete(X[group[chunk]][:, observed])
    batch_evaluator, ungrouped_counts = MissingValueEvaluator(evaluator), missing_counts[ungrouped]
    for missing_count in np.flatnonzero(np.bincount(ungrouped_counts)).tolist():
        row_indices = ungrouped[ungrouped_counts == missing_count]
        for chunk in batch_evaluator.split_rows(len(row_indices), missing_count):
            yield row_indices[chunk], batch_evaluator.evaluate(X[row_indices[chunk]])


def _create_marginal_evaluator(
    evaluator: LogLikelihoodEvaluator, columns: list[int]
) -> LogLikelihoodEvaluator:
    if len(columns) == evaluator.means.shape[1]:
        return evaluator
    return LogLikelihoodEvaluator([gaussian.marginal(columns) for gaussian in evaluator.gaussians])


def _group_by_missing_pattern(
    is_missing: NDArray[np.bool_], missing_counts: Indices
) -> tuple[list[Indices], Indices]:
    """Return the row indices of each frequent, complete or empty pattern, and the other indices."""
    patterns = np.packbits(is_missing, axis=1)
    order = np.lexsort(patterns.T)
    pattern_starts = np.flatnonzero(np.diff(patterns[order], axis=0).any(axis=1)) + 1
    starts, stops = np.r_[0, pattern_starts], np.r_[pattern_starts, len(order)]
    is_complete_or_empty = missing_counts[order[starts]] % is_missing.shape[1] == 0
    is_grouped = (stops - starts >= MIN_GROUP_SIZE) | is_complete_or_empty
    groups = [
        order[start:stop] for start, stop in zip(starts[is_grouped], stops[is_grouped], strict=True)
    ]
    return groups, order[~is_grouped.repeat(stops - starts)]
