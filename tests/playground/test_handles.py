import random

import numpy as np
import pytest

from bayes_ui.framework.actions import DragHandle
from bayes_ui.playground.action_handlers import apply_action
from bayes_ui.playground.actions import SetConstraint
from bayes_ui.playground.class_parameters import CONSTRAINT_NAMES
from bayes_ui.playground.handles import iterate_handles
from bayes_ui.playground.state import PlaygroundState
from bayes_ui.playground.url_keys import parse_url_query, serialize_url_query
from tests.support.playground import STATES_BY_NAME, render_state


@pytest.mark.parametrize("constraint", CONSTRAINT_NAMES)
def test_drag_handle_preserves_limits_constraint_and_handle_positions(constraint):
    rng, state = (
        random.Random(1),
        apply_action(STATES_BY_NAME["Hyperbola"], SetConstraint(constraint)),
    )
    for _ in range(150):
        dx, dy = (rng.gauss(0, rng.choice([3, 60, 900])) for _ in range(2))
        before, state = (
            state,
            apply_action(state, DragHandle(rng.choice(list(iterate_handles(state))).name, dx, dy)),
        )
        parsed, warnings = parse_url_query(serialize_url_query(state))
        assert (parsed.classes, parsed.center_and_width, warnings) == (
            state.classes,
            before.center_and_width,
            [],
        )
        positions = {
            handle.name: np.array([handle.x, handle.y])
            for handle in render_state(state, requested_parts=()).handles
        }
        assert np.hypot(*(positions["mean-1"] - positions["mean-2"])) > 20
        for handle in (
            handle for handle in iterate_handles(state) if handle.name.startswith("axis")
        ):
            gaussian = state.model.gaussians[int(handle.name[5]) - 1]
            assert gaussian.mahalanobis([handle.point]) == pytest.approx(2)
            assert positions[handle.name] == pytest.approx(
                state.viewport.to_pixels(handle.point), abs=0.01
            )


def test_drag_handle_keeps_axis_handle_under_pointer():
    state = apply_action(PlaygroundState(), DragHandle("axis-1a", -60, -110))
    endpoint = next(handle.point for handle in iterate_handles(state) if handle.name == "axis-1a")
    assert state.viewport.to_pixels(endpoint) == pytest.approx(
        state.viewport.to_pixels((1, 2)) - (60, 110), abs=4
    )
