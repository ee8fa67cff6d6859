import csv
from io import StringIO

import numpy as np
import pytest

from bayes_core import log_odds
from bayes_ui.framework.actions import DownloadFigure, DragHandle
from bayes_ui.framework.url_codec import parse_query
from bayes_ui.playground.actions import LoadPreset, RemoveClass, RestorePoints
from bayes_ui.playground.downloads import export_download
from bayes_ui.playground.training_sample import TrainingSample
from bayes_ui.playground.url_keys import parse_url_query, serialize_url_query
from tests.support.playground import (
    apply_actions,
    create_preset_state,
    export_svg,
    get_rendered_text,
    parse_state,
    render_state,
)

TWENTY_POINTS = ",".join(f"1,{number},{number / 10},{number % 3}" for number in range(1, 21))


def test_drag_moves_only_that_point_in_link_csv_and_figure():
    state = parse_state("tab=samples&m3=0,-2&view=0,0,12")
    moved = apply_actions(state, DragHandle("point-3-7", 88, -44))  # 44 pixels to a unit
    expected = TrainingSample(state).points.copy()
    expected[2, 6] = (expected[2, 6] + (2, 1)).round(2)
    assert serialize_url_query(moved)["moved"] == "3,7,{:g},{:g}".format(*expected[2, 6])
    text = export_download(moved, DownloadFigure("sample", "csv", False)).text
    _, *rows = csv.reader(StringIO(text))
    assert np.array(rows)[:, :2].astype(float) == pytest.approx(expected.reshape(-1, 2))
    assert rows[46][2] == "Class 3"
    assert (">Moved<" in export_svg(state, "plane"), ">Moved<" in export_svg(moved, "plane")) == (
        False,
        True,
    )


def test_moved_point_can_be_restored_in_three_ways():
    state = parse_state("tab=samples&moved=2,1,3,3")
    moved = apply_actions(state, DragHandle("point-1-2", 60, 0))
    assert "Put back 2 points" in get_rendered_text(moved, "panel-top")
    assert apply_actions(moved, DragHandle("point-1-2", -58, 1)) == state
    assert apply_actions(moved, RestorePoints("point-1-2")) == state
    assert not apply_actions(moved, RestorePoints()).moved_points


@pytest.mark.parametrize("name", ["point-3-1", "point-1-21", "point-1-0", "point-", "point-1-²"])
def test_actions_ignore_point_that_is_not_in_sample(name):
    state = parse_state("tab=samples&moved=2,1,3,3")
    assert apply_actions(state, DragHandle(name, 50, 0), RestorePoints(name)) == state


def test_drag_beyond_limit_is_refused_unless_a_moved_point_is_outside_sample():
    state, drag = parse_state(f"tab=samples&moved={TWENTY_POINTS}"), DragHandle("point-2-1", 50, 0)
    assert apply_actions(state, drag) == state
    assert "At most 20 points" in get_rendered_text(state, "panel-bottom")
    assert apply_actions(state, DragHandle("point-1-1", 50, 0)) != state
    smaller = parse_state(f"tab=samples&n=5&moved={TWENTY_POINTS}")
    assert len(apply_actions(smaller, drag).moved_points) == 6


@pytest.mark.parametrize(
    "value",
    [
        *("", "1,1,0", "0,1,0,0", "1.5,1,0,0", "3,1,0,0", "1,0,0,0", "1,10001,0,0", "1,1,nan,0"),
        *("1,1,0,0,1,1,2,2", f"{TWENTY_POINTS},2,1,0,0"),
    ],
)
def test_invalid_moved_parameter_gives_one_warning(value):
    state, (warning,) = parse_url_query(parse_query(f"moved={value}&n=7"))
    assert "link's moved" in warning
    assert (state.moved_points, state.sample_size) == ((), 7)


def test_remove_class_renumbers_moved_points():
    state = parse_state("m3=0,-2&moved=1,1,0,0,2,2,1,1,3,3,2,2")
    assert serialize_url_query(apply_actions(state, RemoveClass(1)))["moved"] == "1,1,0,0,2,3,2,2"


def test_point_groups_have_visible_points_and_moved_point_beyond_plotted_ones():
    state = parse_state("tab=samples&n=500&moved=2,300,30,0")
    first, second = render_state(state).point_groups
    assert (first.numbers, second.numbers) == ([*range(1, 101)], [*range(1, 101), 300])
    assert second.pixels[-1] == pytest.approx(state.viewport.to_pixels([30, 0]), abs=0.5)
    assert not render_state(parse_state("tab=samples&view=50,0,5")).point_groups[0].numbers
    assert not render_state(parse_state("tab=samples&ask=1")).point_groups


def test_point_dragged_to_edge_stays_draggable():
    state = apply_actions(
        parse_state("tab=samples&view=0,0,12.356"), DragHandle("point-1-1", 9e3, 0)
    )
    assert state.moved_points[0].x > 12.356 / 2
    assert 1 in render_state(state).point_groups[0].numbers


def test_outliers_preset_turns_lda_and_not_logistic_regression():
    state = create_preset_state("Outliers")
    moved, original = TrainingSample(state), TrainingSample(apply_actions(state, RestorePoints()))

    def compute_rotation(kind):
        before, after = (complex(*log_odds(sample.fits[kind]).b) for sample in (original, moved))
        return abs(np.angle(after / before, deg=True))

    assert compute_rotation("shared") > 30
    assert compute_rotation("logistic") < 1
    positions = list(moved.moved_positions.values())
    assert state.viewport.contains(positions)
    assert state.model.predict(positions).tolist() == [k for k, _ in moved.moved_positions]
    assert not apply_actions(state, LoadPreset("Linear")).moved_points
