"""Logistic regression on an analysis's training rows, which Compare shows as the baseline."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from bayes_core import LinearClassifier
from bayes_core.arrays import Array
from bayes_core.model.base_classifier import normalize_priors
from bayes_core.model.logistic.fitting import fit_logistic_training_data, remove_penalty
from bayes_core.model.logistic.validation import (
    compute_logistic_leave_one_out,
    estimate_leave_one_out_seconds,
)
from bayes_ui.host.analysis.dataset_analysis import (
    DatasetAnalysis,
    FitOptions,
    cache_per_analysis,
    is_cached,
)
from bayes_ui.host.analysis.map_fitting import build_map_axes
from bayes_ui.penguins.state import Keys

MAX_REFIT_SECONDS = 2.0  # leave-one-out is omitted if its estimated time is longer
MAX_IMMEDIATE_SECONDS = 0.01  # longer work waits until the other models are on screen


@dataclass(frozen=True)
class LogisticOptions:
    class_weights: tuple[float, ...]  # proportional to the priors


class _BaselineFit(NamedTuple):
    model: LinearClassifier
    is_penalized: bool


def fit_logistic_baseline(analysis: DatasetAnalysis, options: LogisticOptions) -> LinearClassifier:
    """Correct the intercepts for the priors of `options`. May raise InputError."""
    return _fit_all_features(analysis).model.with_priors(options.class_weights)


def is_baseline_penalized(analysis: DatasetAnalysis) -> bool:
    """Return whether the weights depend on the penalty, because some classes are separable."""
    return _fit_all_features(analysis).is_penalized


@cache_per_analysis
def _fit_all_features(analysis: DatasetAnalysis) -> _BaselineFit:
    model = fit_logistic_training_data(analysis.training)
    refined = remove_penalty(analysis.training, model)
    return _BaselineFit(refined or model, is_penalized=refined is None)


@cache_per_analysis
def fit_logistic_to_map(
    analysis: DatasetAnalysis, options: FitOptions, axis_keys: Keys
) -> LinearClassifier:
    """Fit the map's coordinates, because logistic regression has no marginal over them."""
    axes = build_map_axes(analysis, options, axis_keys)
    coordinates = axes.project_rows(analysis.training.X)
    training = replace(analysis.training, X=coordinates, features=axes.names)
    return fit_logistic_training_data(training).with_priors(options.class_weights)


def can_score_test_rows(analysis: DatasetAnalysis) -> bool:
    """Return False if the test is leave-one-out, and its refits would be slow."""
    return bool(analysis.holdout.rows) or _estimate_refit_seconds(analysis) <= MAX_REFIT_SECONDS


def refit_without_each_row(analysis: DatasetAnalysis, options: LogisticOptions) -> Array:
    """Return the leave-one-out log-posteriors, up to a constant in each row."""
    training = analysis.training
    if options.class_weights == tuple(training.counts.tolist()):
        # With empirical priors, each refit has the class counts of its own rows.
        priors = training.counts - np.eye(len(training.counts))[training.codes]
    else:
        priors = normalize_priors(options.class_weights, analysis.class_names)
    with np.errstate(divide="ignore"):
        return _refit_with_uniform_priors(analysis) + np.log(priors)


@cache_per_analysis
def _refit_with_uniform_priors(analysis: DatasetAnalysis) -> Array:
    priors = np.ones(len(analysis.class_keys))
    return compute_logistic_leave_one_out(
        analysis.training, _fit_all_features(analysis).model, priors
    )


def is_baseline_ready(
    analysis: DatasetAnalysis, options: FitOptions, overlay_axis_keys: Keys
) -> bool:
    """Return whether every logistic fit is cached or quick, including that for a map's axes."""
    refit_seconds = _estimate_refit_seconds(analysis)
    if not analysis.holdout.rows and can_score_test_rows(analysis):
        is_quick = refit_seconds <= MAX_IMMEDIATE_SECONDS
        return is_quick or is_cached(_refit_with_uniform_priors, analysis)
    if refit_seconds / len(analysis.training.codes) <= MAX_IMMEDIATE_SECONDS / 4:
        return True  # a first fit takes about four times as long as a refit
    return is_cached(_fit_all_features, analysis) and (
        not overlay_axis_keys
        or is_cached(fit_logistic_to_map, analysis, options, overlay_axis_keys)
    )


def _estimate_refit_seconds(analysis: DatasetAnalysis) -> float:
    row_count, feature_count = analysis.training.X.shape
    return estimate_leave_one_out_seconds(row_count, feature_count, len(analysis.class_keys))
