"""Converts a drag of the observation's handle to new measurements."""

from dataclasses import replace

import numpy as np

from bayes_ui.framework.actions import DragHandle
from bayes_ui.framework.form_fields import remove_drafts
from bayes_ui.penguins.form_fields import MEASUREMENT_PREFIX
from bayes_ui.penguins.model_snapshot import ModelSnapshot
from bayes_ui.penguins.state import MAX_MEASUREMENT, PenguinsState
from bayes_ui.plotting.ticks import round_to_step

MAX_DRAG_STEP_PIXELS = 1.5  # a drag rounds to the largest power of ten that is within this


def drag_observation(
    state: PenguinsState, drag: DragHandle, snapshot: ModelSnapshot
) -> PenguinsState:
    """Set the map's features. On discriminant axes, change every feature as little as possible."""
    viewport, settings, keys = snapshot.viewport, state.settings, snapshot.visible_feature_keys
    values = viewport.compute_drag_target(snapshot.get_map_position(settings), drag.dx, drag.dy)
    max_steps = MAX_DRAG_STEP_PIXELS / np.abs(viewport.scale)
    if projection := snapshot.axes.projection:
        values = projection.move_point(snapshot.impute_observation(settings), values)
        # The features' rounding errors add up. A feature with no weight is limited by its σ.
        pixels_per_unit = np.abs(projection.directions * viewport.scale).max(axis=1)
        min_sigmas = np.min([gaussian.sigma for gaussian in snapshot.model.gaussians], axis=0)
        pixels_per_unit = np.maximum(pixels_per_unit * np.sqrt(len(keys)), 100 / min_sigmas)
        max_steps = MAX_DRAG_STEP_PIXELS / pixels_per_unit
    measurements = dict(settings.observation)
    for key, value, step in zip(keys, values, 10 ** np.floor(np.log10(max_steps)), strict=False):
        measurements[key] = min(max(round_to_step(value, step), -MAX_MEASUREMENT), MAX_MEASUREMENT)
    state = state.with_settings(replace(settings, observation=tuple(measurements.items())))
    field_names = [MEASUREMENT_PREFIX + key for key in keys]
    return replace(state, drafts=remove_drafts(state.drafts, field_names))
