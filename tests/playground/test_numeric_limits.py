"""A scene must read the same when it is scaled down and moved to the limits of the means."""

from dataclasses import replace
from decimal import Decimal

import pytest

from bayes_ui.playground.action_handlers import apply_action
from bayes_ui.playground.actions import ShiftThreshold
from bayes_ui.playground.form_fields import get_field_value
from bayes_ui.playground.presets import PRESETS
from bayes_ui.playground.state import PlaygroundState
from bayes_ui.playground.thresholds import ThresholdModel
from bayes_ui.playground.url_keys import parse_url_query, serialize_url_query
from bayes_ui.playground.viewport_fitting import fit_viewport
from bayes_ui.playground.views import headline, outcome_tables
from tests.support.playground import export_svg, get_rendered_text, parse_state, set_fields

LIMIT_QUERY = "m1=999999.998,-1000000&m2=1000000,-1000000&s1=1e-6,0,1e-6&cov=shared"


def move_to_limits(state):
    """Scale by 0.004, which takes the least σ near its limit, and translate, both in decimal."""
    scale, origin = Decimal("0.004"), (Decimal("999999.9"), Decimal("-777777.7"))
    means = tuple(
        tuple(float(Decimal(str(x)) * scale + shift) for x, shift in zip(mean, origin, strict=True))
        for mean in state.classes.means
    )
    covs = tuple(
        tuple(float(Decimal(str(x)) * scale**2) for x in cov) for cov in state.classes.covs
    )
    return fit_viewport(replace(state, classes=replace(state.classes, means=means, covs=covs)))


def describe_results(state):
    thresholds = ThresholdModel(state)
    return (
        headline.describe_boundary(state)[0],
        state.boundary.case,
        headline.format_bayes_errors(state),
        outcome_tables.describe_outcomes(thresholds),
        thresholds.is_best,
    )


@pytest.mark.parametrize("name", PRESETS)
def test_label_errors_and_link_are_invariant(name):
    state = replace(PRESETS[name], reject_threshold=0.8, moved_points=())
    moved = move_to_limits(state)
    assert describe_results(moved) == describe_results(fit_viewport(state))
    assert moved.viewport.width < 0.1
    parsed, warnings = parse_url_query(serialize_url_query(moved))
    assert (parsed.classes, parsed.viewport, warnings) == (moved.classes, moved.viewport, [])


def test_symmetric_scene_stays_linear_with_coordinates_of_different_magnitudes():
    state = parse_state("m1=999999.001,5.001&m2=999999.003,5.003&s1=2e-6,1e-6,2e-6&cov=shared")
    assert headline.describe_boundary(state)[0] == "Linear"


def test_printed_positions_resolve_sigma():
    state = parse_state(LIMIT_QUERY)
    text = get_rendered_text(state)
    assert "The midpoint is (999999.999, −1000000)" in text
    assert "from m1 = (999999.998, −1000000)" in text
    assert "g = −2000 x + 2" in text
    assert "999999.999 −1000000" in text  # x₀
    assert "m₁ = (999999.998, −1000000)" in export_svg(state, "plane")


def test_threshold_field_resolves_sigma():
    state = parse_state(f"{LIMIT_QUERY}&tab=errors")
    assert get_field_value(state, "threshold-1") == "999999.9996"
    assert get_field_value(set_fields(state, "threshold-1=999999.99925"), "threshold-1") == (
        "999999.99925"
    )
    assert not ThresholdModel(apply_action(state, ShiftThreshold(0, 0.05))).is_best


def test_typed_banknote_classes_fill_viewport():
    state = set_fields(
        PlaygroundState(),
        *("m1-x=214.97", "m1-y=141.52", "s1-xx=0.15", "s1-yy=0.2"),
        *("m2-x=214.82", "m2-y=139.45", "s2-xx=0.12", "s2-yy=0.31"),
    )
    assert not state.drafts
    assert state.viewport.contains(state.classes.means)
    assert state.viewport.width < 20


def test_typed_variance_refits_only_when_classes_become_too_small():
    state = parse_state("m1=0,0&m2=0.01,0&cov=spherical&view=0,0,12")
    assert set_fields(state, "s1-xx=0.5").viewport == state.viewport
    assert set_fields(state, "s1-xx=0.0001").viewport.width < 0.2


@pytest.mark.parametrize(
    ("cov", "expected"),
    [("2,1,2", "eigenvalues 3, 1"), ("1e-6,5,1e8", "eigenvalues 1×10⁸, 7.5×10⁻⁷")],
)
def test_sidebar_shows_eigenvalues(cov, expected):
    assert expected in get_rendered_text(parse_state(f"s1={cov}"), "class-parameters")
