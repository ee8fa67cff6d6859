"""Leave-one-out predictions and log-likelihoods, and the confusion matrix."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bayes_core.arrays import Array, Indices, Rows
from bayes_core.model.base_classifier import create_label_array
from bayes_core.model.classifier import BayesClassifier
from bayes_core.model.downdating import LeaveOneOutFit
from bayes_core.model.fitting import Covariance, Priors, TrainingData, fit_training_data
from bayes_core.progress import scale_progress

_FIT_PROGRESS = 0.2  # the fraction of `leave_one_out` that the fit to all rows reports


def leave_one_out(
    X: Rows,
    y: ArrayLike,
    covariance: Covariance = "full",
    priors: Priors = "empirical",
    ddof: int = 0,
    shrinkage: float = 0,
) -> NDArray[Any]:
    """Predict each row's label with the model fitted to all other rows.

    Parameters
    ----------
    X : array_like or data frame of shape (n_samples, n_features)
    y : array_like of shape (n_samples,)
        The label of each row. Every class needs at least two rows.
    covariance, priors, ddof, shrinkage
        As for `fit`.

    Returns
    -------
    ndarray of shape (n_samples,)
        The predicted labels.

    Notes
    -----
    The predictions come from rank-one downdates of one fit. The priors and the shrinkage target
    keep the values that all rows give them.
    """
    data = TrainingData.from_arrays(X, y)
    with scale_progress(0, _FIT_PROGRESS):
        model = fit_training_data(data, covariance, priors, ddof, shrinkage)
    with scale_progress(_FIT_PROGRESS, 1):
        indices = predict_leave_one_out_indices(data, model, covariance, ddof, shrinkage)
    return create_label_array(model.labels)[indices]


def predict_leave_one_out_indices(
    data: TrainingData,
    model: BayesClassifier,
    covariance: Covariance,
    ddof: int,
    shrinkage: float = 0,
) -> NDArray[np.intp]:
    """Compute leave-one-out predictions from an existing fit, as class indices.

    Parameters
    ----------
    data : TrainingData
    model : BayesClassifier
        The fit to all of `data`.
    covariance, ddof, shrinkage
        The options that `model` was fitted with.

    Returns
    -------
    ndarray of shape (n_samples,)
        Indices into `model.labels`.
    """
    predicted_indices = np.empty(len(data.X), dtype=np.intp)

    def store_predictions(row_indices: Indices, log_likelihoods: Array) -> None:
        log_joints = log_likelihoods + model.log_priors[:, None]
        predicted_indices[row_indices] = log_joints.argmax(axis=0)

    LeaveOneOutFit(data, model, covariance, ddof, float(shrinkage)).score_rows(store_predictions)
    return predicted_indices


def compute_leave_one_out_log_likelihoods(
    data: TrainingData,
    model: BayesClassifier,
    covariance: Covariance,
    ddof: int,
    shrinkage: float = 0,
) -> Array:
    """Compute each row's class log-likelihoods under the model fitted to all other rows.

    Parameters
    ----------
    data, model, covariance, ddof, shrinkage
        As for `predict_leave_one_out_indices`. The result is independent of the model's priors.

    Returns
    -------
    ndarray of shape (n_samples, n_classes)
        Relative to each row's maximum, which is 0. Adding any log-priors gives the log-joints,
        whose argmax is the prediction and whose softmax is the posterior.
    """
    result = np.empty((len(data.X), len(data.labels)))

    def store_log_likelihoods(row_indices: Indices, log_likelihoods: Array) -> None:
        result[row_indices] = log_likelihoods.T

    LeaveOneOutFit(data, model, covariance, ddof, float(shrinkage)).score_rows(
        store_log_likelihoods
    )
    return result


def compute_confusion_matrix(
    true_indices: NDArray[np.intp], predicted_indices: NDArray[np.intp], class_count: int
) -> NDArray[np.intp]:
    """Count the rows for each combination of true and predicted class.

    Parameters
    ----------
    true_indices, predicted_indices : ndarray of shape (n_samples,)
    class_count : int

    Returns
    -------
    ndarray of shape (class_count, class_count)
        A row for each true class, and a column for each predicted class.
    """
    cell_indices = true_indices * class_count + predicted_indices
    return np.bincount(cell_indices, minlength=class_count**2).reshape(class_count, class_count)
