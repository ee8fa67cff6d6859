"""Conversion of a model to the URL that opens it in the playground, for notebooks."""

from bayes_core import BayesClassifier, InputError
from bayes_core.arrays import format_value
from bayes_core.model.classifier import validate_model
from bayes_ui.framework.url_codec import NAME_CODEC, serialize_query
from bayes_ui.playground.class_parameters import (
    MAX_CLASSES,
    MEAN_LIMIT,
    ClassParameters,
    get_cov_entries,
    validate_cov,
)
from bayes_ui.playground.state import PlaygroundState
from bayes_ui.playground.url_keys import serialize_url_query
from bayes_ui.playground.viewport_fitting import fit_viewport


def playground_link(model: BayesClassifier, base: str = "http://localhost:8501") -> str:
    """Build the URL that opens a model in the playground.

    Parameters
    ----------
    model : BayesClassifier
        Two to four classes on two features. String labels and feature names are included in the
        URL.
    base : str, default "http://localhost:8501"
        The URL at which the app runs.

    Returns
    -------
    str
        The URL, with a viewport that is fitted to the classes.

    Raises
    ------
    InputError
        If `model` has more than four classes, does not have two features, or has a mean or a
        covariance outside the playground's limits.
    """
    validate_model(model, "A playground link")
    if not isinstance(base, str):
        raise InputError(f"`base` must be the app's URL as a string, got {format_value(base)}.")
    if model.dimension != 2 or len(model.labels) > MAX_CLASSES:
        raise InputError(
            f"The playground shows up to {MAX_CLASSES} classes on 2 features, but `model` has "
            f"{len(model.labels)} on {model.dimension}. Use model.subset or model.marginal."
        )
    for label, gaussian in zip(model.labels, model.gaussians, strict=True):
        try:
            validate_cov(get_cov_entries(gaussian.cov))
            if abs(gaussian.mean).max() > MEAN_LIMIT:
                raise InputError(f"its mean is not within ±{MEAN_LIMIT:,.0f}")
        except InputError as error:
            raise InputError(
                f"Class {label!r} is beyond the playground's limits: {error}. "
                "Standardise the features, or choose less correlated ones."
            ) from None
    means = tuple((x, y) for x, y in model.means.tolist())
    classes = ClassParameters(means, tuple(map(get_cov_entries, model.covs)))
    names = [NAME_CODEC.parse(label) if isinstance(label, str) else "" for label in model.labels]
    x_label, y_label = map(NAME_CODEC.parse, model.features or "xy")
    state = PlaygroundState(
        classes.with_weights(tuple(model.priors.tolist())), x_label=x_label, y_label=y_label
    ).with_class_names(names)
    return f"{base.rstrip('/')}/?{serialize_query(serialize_url_query(fit_viewport(state)))}"
