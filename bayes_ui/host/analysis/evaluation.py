"""A model's predictions for the training or test rows, and the errors among them."""

from dataclasses import dataclass

import numpy as np

from bayes_core.analysis.empirical_roc import compute_empirical_roc
from bayes_core.arrays import Array, Indices
from bayes_core.model.base_classifier import Classifier, compute_log_softmax
from bayes_core.model.threshold import compute_logit
from bayes_core.model.validation import (
    compute_confusion_matrix,
    compute_leave_one_out_log_likelihoods,
)
from bayes_ui.host.analysis.dataset_analysis import DatasetAnalysis, FitOptions, cache_per_analysis
from bayes_ui.host.analysis.logistic_baseline import (
    LogisticOptions,
    fit_logistic_baseline,
    refit_without_each_row,
)
from bayes_ui.penguins.state import RowSet

type ModelOptions = FitOptions | LogisticOptions

MAX_LISTED_ROWS = 50
ROC_RESOLUTION = 500  # finer than a chart's pixels


@dataclass(frozen=True, eq=False)
class Evaluation:
    confusion_matrix: Indices  # a row for each true class
    error_indices: Indices  # of the first `MAX_LISTED_ROWS` misclassified rows
    error_predictions: Indices
    error_posteriors: Array

    @property
    def row_count(self) -> int:
        return int(self.confusion_matrix.sum())

    @property
    def error_count(self) -> int:
        return self.row_count - int(self.confusion_matrix.trace())

    @property
    def recalls(self) -> Array:
        """The fraction of each class that is predicted correctly, or NaN if it has no row."""
        with np.errstate(invalid="ignore"):
            return self.confusion_matrix.diagonal() / self.confusion_matrix.sum(axis=1)


@dataclass(frozen=True, eq=False)
class RocCurve:
    false_positive_rates: Array
    true_positive_rates: Array
    area: float


def fit_classifier(analysis: DatasetAnalysis, options: ModelOptions) -> Classifier:
    """Raise InputError if the model cannot be fitted."""
    if isinstance(options, LogisticOptions):
        return fit_logistic_baseline(analysis, options)
    return analysis.fit_model(options)


@cache_per_analysis
def evaluate_model(
    analysis: DatasetAnalysis, options: ModelOptions, row_set: RowSet, threshold: float
) -> Evaluation:
    """`threshold` applies only to two classes. Raise InputError if the model cannot be fitted."""
    codes, class_count = analysis.get_rows(row_set).codes, len(analysis.class_keys)
    if class_count == 2:
        log_odds = _compute_log_odds(analysis, options, row_set)
        predicted = (log_odds > compute_logit(threshold)).astype(np.intp)
        scores = np.c_[np.minimum(-log_odds, 0), np.minimum(log_odds, 0)]
    else:
        scores = _compute_scores(analysis, options, row_set)
        predicted = scores.argmax(axis=1)
    listed = np.flatnonzero(predicted != codes)[:MAX_LISTED_ROWS]
    posteriors = np.exp(compute_log_softmax(scores[listed].T).T)
    counts = compute_confusion_matrix(codes, predicted, class_count)
    return Evaluation(counts, listed, predicted[listed], posteriors)


@cache_per_analysis
def compute_roc_curve(
    analysis: DatasetAnalysis, options: ModelOptions, row_set: RowSet
) -> RocCurve:
    """The second of two classes is positive. The rows must include both."""
    is_positive = analysis.get_rows(row_set).codes == 1
    roc = compute_empirical_roc(_compute_log_odds(analysis, options, row_set), is_positive)
    return RocCurve(*roc.get_vertices(ROC_RESOLUTION), roc.area)


@cache_per_analysis  # so that a change of the threshold scores no row again
def _compute_log_odds(analysis: DatasetAnalysis, options: ModelOptions, row_set: RowSet) -> Array:
    scores = _compute_scores(analysis, options, row_set)
    return scores[:, 1] - scores[:, 0]


def _compute_scores(analysis: DatasetAnalysis, options: ModelOptions, row_set: RowSet) -> Array:
    """Return the log-posteriors, (n_rows, n_classes), up to a constant in each row."""
    if row_set == "training" or analysis.holdout.rows:
        return fit_classifier(analysis, options).compute_log_posterior(analysis.get_rows(row_set).X)
    if isinstance(options, LogisticOptions):
        return refit_without_each_row(analysis, options)
    model, shrinkage = analysis.fit_model(options), analysis.resolve_shrinkage(options)
    scores = compute_leave_one_out_log_likelihoods(
        analysis.training, model, options.covariance, options.ddof, shrinkage
    )
    scores += model.log_priors
    return scores
