"""Converts the fitted classes on the map to a playground state."""

from dataclasses import replace

import numpy as np

from bayes_core.model.fitting import Covariance
from bayes_ui.markup.formatting import round_significant
from bayes_ui.penguins.model_snapshot import ModelSnapshot
from bayes_ui.playground.class_parameters import (
    IDENTITY_COV,
    ClassParameters,
    Constraint,
    get_cov_entries,
    round_cov,
)
from bayes_ui.playground.state import PlaygroundState
from bayes_ui.playground.url_keys import complete_color_indices
from bayes_ui.playground.viewport_fitting import set_viewport
from bayes_ui.plotting.theme import get_class_glyph
from bayes_ui.plotting.viewport import ASPECT_RATIO, Viewport, compute_class_corners

SIGNIFICANT_DIGITS = 6
_CONSTRAINT_BY_COVARIANCE: dict[Covariance, Constraint] = {
    "diagonal": "diagonal",
    "shared": "shared",
}


def build_playground_state(
    snapshot: ModelSnapshot, class_indices: list[int], covariance: Covariance
) -> tuple[PlaygroundState, bool]:
    """Return the state, and whether the playground's limits on σ and ρ altered a covariance.

    The classes are standardized together, because the playground has one scale for both axes.
    """
    model = snapshot.map_model.subset(class_indices)
    within_variance = np.mean([gaussian.cov.diagonal() for gaussian in model.gaussians], axis=0)
    sigma = np.sqrt(within_variance + model.means.var(axis=0))
    means = ((model.means - model.means.mean(axis=0)) / sigma).round(12).tolist()
    covs = tuple(
        round_cov(get_cov_entries(cov / np.outer(sigma, sigma)), SIGNIFICANT_DIGITS)
        for cov in model.covs
    )
    classes = ClassParameters(
        tuple((_round_value(x), _round_value(y)) for x, y in means), (IDENTITY_COV,) * len(covs)
    ).with_weights(tuple(map(_round_value, model.priors)))
    for class_index, cov in enumerate(covs):
        classes = classes.with_cov(class_index, cov)
    state = PlaygroundState(
        classes,
        constraint=_CONSTRAINT_BY_COVARIANCE.get(covariance, "free"),
        color_indices=complete_color_indices(tuple(class_indices)),
    )
    return _zoom_to_classes(state), classes.covs != covs


def _round_value(value: float) -> float:
    return round_significant(value, SIGNIFICANT_DIGITS)


def _zoom_to_classes(state: PlaygroundState) -> PlaygroundState:
    """Fit the viewport to ±3σ, because the classes would be small in the default one."""
    box = Viewport.from_points(compute_class_corners(state.model, 3))
    return set_viewport(state, box.x, box.y, max(box.width, box.height * ASPECT_RATIO))


def set_anonymous_names(state: PlaygroundState, class_indices: list[int]) -> PlaygroundState:
    """Name an upload's classes by their glyphs, since "Class 1" could be another class's label."""
    return state.with_class_names([f"Class {get_class_glyph(index)}" for index in class_indices])


def set_dataset_names(
    state: PlaygroundState, class_indices: list[int], snapshot: ModelSnapshot
) -> PlaygroundState:
    """Copy the class and feature names. Not for an upload, whose names must stay out of URLs."""
    x_label, y_label = (f"{name.partition(' (')[0]}, standardised" for name in snapshot.axes.names)
    names = [snapshot.model.labels[index] for index in class_indices]
    return replace(state.with_class_names(names), x_label=x_label, y_label=y_label)
