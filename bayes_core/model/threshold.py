"""The two-class rule that predicts the second class where its posterior exceeds a threshold."""

import math

from bayes_core.arrays import Array, Indices
from bayes_core.model.base_classifier import Classifier

DEFAULT_THRESHOLD = 0.5  # the most probable class is predicted


def compute_logit(threshold: float) -> float:
    """Return the log-odds of the second class at a posterior of `threshold`, between 0 and 1."""
    return math.log(threshold / (1 - threshold))


def weight_posteriors(posteriors: Array, threshold: float) -> Array:
    """Scale `posteriors`, (..., n_classes), so that the predicted class has the largest value.

    `threshold` applies only to two classes. Of more, the most probable is predicted.
    """
    return posteriors * [threshold, 1 - threshold] if posteriors.shape[-1] == 2 else posteriors


def choose_classes(posteriors: Array, threshold: float) -> Indices:
    """Return the predicted class index for each row of `posteriors`. A tie goes to the first."""
    return weight_posteriors(posteriors, threshold).argmax(axis=-1)


def apply_threshold[Model: Classifier](model: Model, threshold: float) -> Model:
    """Return the classifier whose predictions are those of `choose_classes` for `model`.

    A threshold is equivalent to a change of the priors. So the result has the rule's regions, but
    not the posteriors of `model`.
    """
    if len(model.labels) != 2 or threshold == DEFAULT_THRESHOLD:
        return model
    assert model.priors is not None
    return model.with_priors(weight_posteriors(model.priors, threshold))
