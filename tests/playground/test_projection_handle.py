from dataclasses import replace

import numpy as np
import pytest

from bayes_ui.framework.actions import DragHandle
from bayes_ui.playground.action_handlers import apply_action
from bayes_ui.playground.actions import SetProjection
from bayes_ui.playground.handles import iterate_handles
from bayes_ui.playground.projection_handle import compute_pivot
from bayes_ui.playground.thresholds import ThresholdModel
from bayes_ui.playground.url_keys import parse_url_query, serialize_url_query
from tests.support.playground import STATES_BY_NAME, get_rendered_text, parse_state

# m₂ − m₁ = (2, −1), and Fisher's direction is along (13, −11).
ROTATED_QUERY = "m1=-1,1&s1=0.5,0.3,0.5&cov=shared&tab=errors"
NAMED_ANGLES = {"means": -26.565, "fisher": -40.236, "x": 0, "y": 90}


def find_handle_point(state):
    return next((each.point for each in iterate_handles(state) if each.name == "projection"), None)


def drag_to_angle(state, degrees, speed=0):
    unit = np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
    target = compute_pivot(state) + unit * state.viewport.width / 3
    dx, dy = (target - find_handle_point(state)) * state.viewport.scale
    return apply_action(state, DragHandle("projection", dx, dy, speed))


@pytest.mark.parametrize("query", ["", "tab=samples", "tab=errors&ask=1"])
def test_handle_exists_only_in_errors_view(query):
    assert find_handle_point(parse_state(query)) is None


@pytest.mark.parametrize("degrees", [30, 120, -160.5])
def test_drag_sets_angle_link_and_criterion(degrees):
    state = drag_to_angle(parse_state(ROTATED_QUERY), degrees)
    query = serialize_url_query(state)
    assert (query["onto"], float(query["angle"])) == ("angle", degrees)
    assert parse_url_query(query) == (state, [])
    w = np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
    expected = (w @ [2, -1]) ** 2 / (w @ [[0.5, 0.3], [0.3, 0.5]] @ w)
    assert f"J(w) = {expected:.3g}, of at most 23.1" in get_rendered_text(state, "panel-bottom")
    assert "angle" not in serialize_url_query(apply_action(state, SetProjection("x")))


@pytest.mark.parametrize("turn", [0, 180])
@pytest.mark.parametrize(("name", "degrees"), NAMED_ANGLES.items())
def test_drag_snaps_and_keeps_handle_and_threshold_in_position(name, degrees, turn):
    start = parse_state(f"{ROTATED_QUERY}&onto=angle&angle=20")
    snapped, free = (drag_to_angle(start, degrees + turn + 0.5, speed) for speed in (0, 9))
    assert (snapped.projection_direction, free.projection_direction) == (name, "angle")
    assert find_handle_point(snapped) == pytest.approx(find_handle_point(free), abs=0.1)
    offsets = [0.6 * ThresholdModel(free).shift_direction]
    offsets.append(snapped.threshold_shifts[0] * ThresholdModel(snapped).shift_direction)
    assert offsets[0] == pytest.approx(offsets[1], abs=0.01)


def test_snap_keeps_selected_one_of_coincident_directions():
    state = parse_state("tab=errors&onto=fisher")
    assert drag_to_angle(state, -45.3) == state


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("onto=fisher", "J(w) = 8, its maximum"),
        ("onto=angle&angle=-44", "J(w) = 7.998, of at most 8"),
        ("onto=angle&angle=45", "J(w) = 0, of at most 8"),
        ("m1=1,0&s2=4,0,1&onto=angle&angle=10", "J(w) = 0,"),
    ],
)
def test_fisher_criterion_at_its_extremes(query, expected):
    assert expected in get_rendered_text(parse_state(f"tab=errors&{query}"), "panel-bottom")


def test_handle_is_in_viewport_and_off_pivot():
    distant_views = (parse_state(f"view={x},{y},12") for x in (-50, 0) for y in (0, 50))
    for state in (*STATES_BY_NAME.values(), *distant_views):
        for angle in (0, 45, 90, 135):
            state = replace(
                state, tab="errors", projection_direction="angle", projection_angle=angle
            )
            point = find_handle_point(state)
            assert state.viewport.contains(point)
            assert np.hypot(*(point - compute_pivot(state))) > state.viewport.width / 20
