"""Computes the playground's state after each action.

An action that refers to a class, handle or field that an earlier action removed does nothing.
"""

from dataclasses import replace
from typing import assert_never

import numpy as np

from bayes_ui.framework.actions import DownloadFigure, DragHandle, OpenShareDialog
from bayes_ui.markup.formatting import round_significant
from bayes_ui.playground import actions
from bayes_ui.playground.class_editing import add_class, remove_class, set_priors
from bayes_ui.playground.form_fields import (
    THRESHOLD_FIELDS,
    reconcile_fields,
    release_fields,
    set_field,
)
from bayes_ui.playground.handles import drag_handle
from bayes_ui.playground.moved_points import POINT_NAME_PREFIX, drag_point, restore_points
from bayes_ui.playground.presets import load_preset
from bayes_ui.playground.sample_models import select_model, toggle_model, toggle_repeated_fits
from bayes_ui.playground.state import CAMERA_EYE_LIMIT, DEFAULT_CAMERA_EYE, PlaygroundState
from bayes_ui.playground.thresholds import ThresholdModel
from bayes_ui.playground.viewport_fitting import (
    fit_viewport,
    fit_viewport_to_boundary,
    set_viewport,
)
from bayes_ui.plotting.ticks import compute_round_step, round_to_step

DRAG_SNAP_PIXELS = 4
MAX_SNAP_SPEED = 1.5  # pixels per screen frame; snapping would make a faster drag stutter
PRIOR_SNAP_DISTANCE = 0.025
THRESHOLD_SNAP_SIGMAS = 0.075
ZOOM_STEP_FACTOR = 1.5


def apply_action(state: PlaygroundState, action: actions.PlaygroundAction) -> PlaygroundState:
    new_state = _dispatch_action(state, action)
    if isinstance(action, actions.SetField):
        return new_state
    if isinstance(action, actions.RemoveClass) and new_state.classes != state.classes:
        return reconcile_fields(state, new_state, removed_index=action.class_index)
    return reconcile_fields(state, new_state)


def _dispatch_action(state: PlaygroundState, action: actions.PlaygroundAction) -> PlaygroundState:
    viewport, class_count = state.viewport, len(state.classes)
    center = np.array([viewport.x, viewport.y])
    match action:
        case actions.SetField(field_name, text):
            return set_field(state, field_name, text)
        case actions.LoadPreset(name):
            return load_preset(state, name)
        case actions.SetConstraint(constraint):
            classes = state.classes.with_constraint(constraint)
            return replace(state, constraint=constraint, classes=classes)
        case actions.SetPrior(class_index, prior, snap):
            if snap and abs(prior - 1 / class_count) < PRIOR_SNAP_DISTANCE:
                prior = 1 / class_count
            return set_priors(state, {class_index: prior}) if class_index < class_count else state
        case actions.AddClass():
            return add_class(state)
        case actions.RemoveClass(class_index):
            return remove_class(state, class_index)
        case actions.FocusPair(first, second):
            is_valid = first < second < class_count
            return state.with_pairs((first, second), state.stream_pair) if is_valid else state

        case DragHandle(handle_name, dx, dy, speed):
            snap_pixels = 0 if speed > MAX_SNAP_SPEED else DRAG_SNAP_PIXELS
            if handle_name.startswith(POINT_NAME_PREFIX):
                return drag_point(state, handle_name, dx, dy, snap_pixels)
            return drag_handle(state, handle_name, dx, dy, snap_pixels)
        case actions.PanViewport(dx, dy):
            x, y = center - np.array([dx, dy]) / viewport.scale
            return set_viewport(state, x, y, viewport.width)
        case actions.ZoomViewport(factor, x, y):
            fixed_point = viewport.to_data([x, y])
            x, y = fixed_point + (center - fixed_point) * factor
            return set_viewport(state, x, y, viewport.width * factor)
        case actions.StepZoom(direction):
            factor = ZOOM_STEP_FACTOR if direction == "out" else 1 / ZOOM_STEP_FACTOR
            return set_viewport(state, viewport.x, viewport.y, viewport.width * factor)
        case actions.FitViewport(to_boundary):
            return fit_viewport_to_boundary(state) if to_boundary else fit_viewport(state)

        case actions.ToggleOption(option):
            return _toggle_option(state, option)
        case actions.RevealAnswer():
            return replace(state, is_answer_hidden=False)
        case actions.SelectTab(tab):
            return replace(state, tab=tab)
        case actions.SetSurfaceHeight(height):
            return replace(
                state, show_plain_density=height == "plain", show_posterior=height == "posterior"
            )
        case actions.ResetCamera():
            return replace(state, camera_eye=None)

        case actions.SetProjection(projection_direction):
            angle = state.projection_angle if projection_direction == "angle" else 0.0
            return replace(state, projection_direction=projection_direction, projection_angle=angle)
        case actions.ShiftThreshold(index, shift, snap):
            snap_sigmas = THRESHOLD_SNAP_SIGMAS if snap else 0
            return ThresholdModel(state).set_shift(index, shift, snap_sigmas)
        case actions.OptimizeThresholds():
            return release_fields(ThresholdModel(state).set_best_positions(), THRESHOLD_FIELDS)
        case actions.SetMissCost(log_cost):
            return replace(state, miss_cost=round_significant(10**log_cost, 2))
        case actions.SetRejectThreshold(threshold):
            return replace(state, reject_threshold=threshold)

        case actions.SetSampleSize(index):
            return replace(state, sample_size=actions.SLIDER_SAMPLE_SIZES[index])
        case actions.SetRepeatedModel(kind):
            return select_model(state, kind)
        case actions.ToggleModel(kind):
            return toggle_model(state, kind)
        case actions.RestorePoints(point_name):
            return restore_points(state, point_name)

        case OpenShareDialog(camera_eye) if len(camera_eye) == 3:
            clipped = np.clip(camera_eye, -CAMERA_EYE_LIMIT, CAMERA_EYE_LIMIT)
            eye = tuple((clipped.round(2) + 0.0).tolist())
            is_custom = any(eye) and eye != DEFAULT_CAMERA_EYE
            return replace(state, camera_eye=eye if is_custom else None)
        case OpenShareDialog() | DownloadFigure():
            return state
    assert_never(action)


def _toggle_option(state: PlaygroundState, option: actions.Option) -> PlaygroundState:
    match option:
        case "pin":
            return replace(state, pinned_classes=None if state.pinned_classes else state.classes)
        case "probe":
            viewport = state.viewport
            step = compute_round_step(viewport.width / 30)
            x = round_to_step(viewport.x + viewport.width / 8, step)
            y = round_to_step(viewport.y + viewport.height / 5, step)
            return replace(state, probe_point=None if state.probe_point else (x, y))
        case "hide_answer":
            return replace(state, is_answer_hidden=not state.is_answer_hidden)
        case "present":
            return replace(state, is_presenting=not state.is_presenting)
        # Enabling the costs disables the reject option, and the reverse. A URL can enable both.
        case "costs" if state.use_costs:
            return replace(state, use_costs=False)
        case "costs":
            return replace(state, use_costs=True, reject_threshold=None)
        case "reject" if state.reject_threshold is not None:
            return replace(state, reject_threshold=None)
        case "reject":
            threshold = actions.INITIAL_REJECT_THRESHOLD
            return replace(state, reject_threshold=threshold, use_costs=False)
        case "repeated_fits":
            return toggle_repeated_fits(state)
        case "learning_curve":
            return replace(state, show_learning_curve=not state.show_learning_curve)
    assert_never(option)
