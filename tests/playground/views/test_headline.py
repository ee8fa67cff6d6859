import pytest

from bayes_ui.playground.action_handlers import apply_action
from bayes_ui.playground.actions import FitViewport, FocusPair
from bayes_ui.playground.presets import PRESETS
from bayes_ui.playground.views.headline import describe_boundary
from tests.support.playground import (
    STATES_BY_NAME,
    create_preset_state,
    get_rendered_text,
    parse_state,
)


@pytest.mark.parametrize(
    ("name", "title", "phrase"),
    [
        ("Shifted", "Shifted", "0.347 from the midpoint, toward the rarer class 1"),
        ("Rotated", "Rotated", "76.3°"),
        (
            "Rotated and shifted",
            "Rotated and shifted",
            "crosses the mean line 0.134 from the midpoint, toward the rarer class 1",
        ),
        ("Ellipse", "Ellipse", "Class 2 is narrower"),
        ("Circle", "Ellipse: a circle", "Class 1 is narrower"),
        ("Parabola", "Parabola", "narrower class 1"),
        ("Parallel lines", "Parallel lines", "class 1 wins only in a strip"),
        ("One class wins", "None: no boundary", "class 2 wins everywhere"),
        ("prior 0", "None: no boundary", "Class 1 has a prior of 0"),
        ("prior 1", "None: no boundary", "Class 2 has a prior of 0"),
        ("prior only", "None: no boundary", "class 1 has the smaller prior, so class 2 wins"),
        ("identical", "None: no boundary", "tie everywhere"),
        ("tie at a point", "None: no boundary", "Class 1 only just ties, at one point"),
        ("tie on a line", "None: no boundary", "Class 1 only just ties, along one line"),
        ("a millionth", "Ellipse: a circle", "In this view it is almost straight"),
        ("a millionth, one way", "Parabola", "In this view it is almost straight"),
    ],
)
def test_describe_boundary(name, title, phrase):
    actual_title, explanation = describe_boundary(STATES_BY_NAME[name])
    assert actual_title == title
    assert phrase in explanation


@pytest.mark.parametrize("name", [*PRESETS, "speck"])
def test_describe_boundary_omits_straightness_of_visible_curve(name):
    assert (
        "straight"
        not in describe_boundary(STATES_BY_NAME.get(name) or create_preset_state(name))[1]
    )


def test_explain_case_distinguishes_angle_from_90_degrees():
    assert "89.9997°, not 90°" in get_rendered_text(
        parse_state("s1=1,0,1.00001&cov=shared"), "case-label"
    )


def test_describe_mean_line_omits_crossings_outside_viewport():
    state = create_preset_state("Hyperbola")
    assert len(state.boundary.crossings) == 2
    assert get_rendered_text(state, "panel-bottom").count("°") == 1
    assert get_rendered_text(create_preset_state("Ellipse"), "panel-bottom").count("°") == 2


def test_describe_boundary_names_class_that_hides_pair_boundary():
    state = parse_state("m1=-3,0&m2=3,0&m3=0,0")
    assert "Class 3 hides all of their boundary in this view." in get_rendered_text(
        state, "case-label"
    )
    assert "hide" not in get_rendered_text(apply_action(state, FocusPair(0, 2)), "case-label")
    assert "Class 3 hides the dotted part." in get_rendered_text(
        create_preset_state("Three classes, one covariance"), "case-label"
    )
    assert "so class 2 beats it everywhere" in get_rendered_text(
        parse_state("m3=0,-2&p=0,1,1"), "case-label"
    )
    assert "each has a prior of 0" in get_rendered_text(parse_state("m3=0,0&p=0,0,1"), "case-label")


def test_describe_boundary_gives_class_count_before_case_of_pair():
    title, explanation = describe_boundary(create_preset_state("Four classes"))
    assert title == "4 classes"
    assert explanation.startswith("Class 1 and class 2 in focus: ellipse. Class 2 is narrower")


def test_render_bayes_error_of_three_collinear_classes():
    # Each of the two borders is 1.5 σ from two means: 4/3 × Φ(−1.5).
    assert "8.91 %" in get_rendered_text(parse_state("m1=-3,0&m2=3,0&m3=0,0"), "bayes-error")


def test_render_boundary_notice_for_tiny_boundary():
    assert "very small" in get_rendered_text(STATES_BY_NAME["speck"], "boundary-notice")
    zoomed = apply_action(STATES_BY_NAME["speck"], FitViewport(to_boundary=True))
    assert zoomed.viewport.contains(zoomed.boundary.extent)
    assert not get_rendered_text(zoomed, "boundary-notice")
