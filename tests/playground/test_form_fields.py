import re
from itertools import permutations

import pytest

from bayes_ui.framework.actions import DragHandle
from bayes_ui.framework.number_parsing import parse_typed_number
from bayes_ui.playground.action_handlers import apply_action
from bayes_ui.playground.actions import (
    AddClass,
    FocusPair,
    LoadPreset,
    OptimizeThresholds,
    RemoveClass,
    SelectTab,
    SetConstraint,
    SetMissCost,
    SetPrior,
    ToggleOption,
)
from bayes_ui.playground.form_fields import COV_SUFFIXES, get_field_error, get_field_value
from bayes_ui.playground.state import PlaygroundState
from bayes_ui.playground.thresholds import ThresholdModel
from tests.support.playground import (
    apply_actions,
    create_preset_state,
    get_rendered_text,
    parse_state,
    render_state,
    set_fields,
)


def get_rendered_fields(state):
    markup = "".join(render_state(state).slots.values())
    return {name: text for text, name in re.findall(r'value="([^"]*)"[^>]*field="(.*?)"', markup)}


def test_set_field_gives_exact_case_for_irrational_sigma():
    state = set_fields(
        PlaygroundState(), "m1-x=0", "m1-y=0", "m2-x=2", "m2-y=1", "s1-xx=2", "s1-xy=1", "s1-yy=2"
    )
    assert state.boundary.case == "parabola"


@pytest.mark.parametrize(
    "drag", [None, DragHandle("axis-2a", 31, -47), DragHandle("axis-2a", 0, -48)]
)
def test_get_field_value_round_trips_covariance(drag):
    state = (
        apply_action(create_preset_state("Ellipse"), drag)
        if drag
        else create_preset_state("Ellipse")
    )
    rendered = get_rendered_fields(state)
    state = set_fields(
        state, *(f"s1-{suffix}={rendered[f's2-{suffix}']}" for suffix in COV_SUFFIXES)
    )
    assert state.classes.covs[0] == state.classes.covs[1]
    assert state.boundary.case == ("linear" if drag and not drag.dx else "rotated")


@pytest.mark.parametrize("order", list(permutations(["s1-xx=4", "s1-xy=3", "s1-yy=5"])))
@pytest.mark.parametrize("constraint", ["free", "shared", "spherical", "diagonal"])
def test_set_field_accepts_covariance_in_any_order_under_any_constraint(order, constraint):
    state = set_fields(PlaygroundState(constraint=constraint), *order)
    assert (state.classes.covs[0], state.drafts) == ((4, 3, 5), ())
    assert state.classes.with_constraint(state.constraint) == state.classes


def test_get_field_error_explains_invalid_covariance_draft():
    state = set_fields(PlaygroundState(), "s1-xy=3")
    assert state.classes == PlaygroundState().classes
    assert get_rendered_fields(state)["s1-xy"] == "3"
    assert "not a covariance matrix: its correlation ρ would be 3" in get_rendered_text(
        state, "class-parameters"
    )
    state = apply_action(state, DragHandle("mean-1", 40, 0))
    assert get_rendered_fields(state)["s1-xy"] == "3"
    assert "variance of −1" in get_field_error(set_fields(state, "s1-xx=-1"), "s1-xx")
    assert "“x” is not a number" in get_field_error(set_fields(state, "s1-yy=x"), "s1-xx")


@pytest.mark.parametrize("action", [LoadPreset("Linear"), DragHandle("axis-1a", 30, 0)])
def test_reconcile_fields_discards_draft_of_changed_field(action):
    state = apply_action(set_fields(PlaygroundState(), "s1-xy=3"), action)
    assert get_rendered_fields(state)["s1-xy"] == "0"
    assert "aria-invalid" not in render_state(state).slots["class-parameters"]


def test_set_field_relaxes_constraint_only_to_keep_typed_entry():
    state = set_fields(create_preset_state("Linear"), "s1-xx=2")
    assert (state.constraint, state.classes.covs) == ("spherical", ((2, 0, 2),) * 2)
    state = set_fields(state, "s1-yy=3")
    assert (state.constraint, state.classes.covs) == ("shared", ((2, 0, 3),) * 2)
    state = set_fields(state, "s2-xx=1", "s2-yy=1")
    assert (state.constraint, state.classes.covs) == ("free", ((2, 0, 3), (1, 0, 1)))
    assert "to keep the numbers you typed" in get_rendered_text(state, "class-parameters")
    state = set_fields(apply_action(state, SetConstraint("shared")), "s1-xx=5")
    assert (state.constraint, state.classes.covs) == ("shared", ((5, 0, 3),) * 2)


@pytest.mark.parametrize(
    "actions",
    [
        [SetPrior(0, 0.3)],
        [DragHandle("mean-1", 40, 0)],
        [
            DragHandle("mean-2", 0, 40),
            SelectTab("errors"),
            ToggleOption("costs"),
            OptimizeThresholds(),
        ],
        [AddClass()],
        [AddClass(), FocusPair(0, 2), SetPrior(2, 0.1), RemoveClass(1)],
        [SetConstraint("free"), SetConstraint("shared")],
    ],
)
def test_reconcile_fields_keeps_unchanged_typed_covariance(actions):
    state = set_fields(create_preset_state("Rotated"), "s1-xx=2", "s1-xy=0.5", "s1-yy=3")
    state = apply_actions(state, *actions)
    state = set_fields(state, "s2-xx=1", "s2-xy=0", "s2-yy=1")
    assert (state.constraint, state.classes.covs[:2]) == ("free", ((2, 0.5, 3), (1, 0, 1)))


@pytest.mark.parametrize("action", [LoadPreset("Rotated"), DragHandle("axis-1a", 30, 50)])
def test_reconcile_fields_releases_overwritten_covariance(action):
    state = apply_action(
        set_fields(create_preset_state("Rotated"), "s1-xx=0.5", "s1-yy=0.5"), action
    )
    assert set_fields(state, "s2-xx=9").constraint == "shared"


def test_reconcile_fields_renumbers_after_remove_class():
    state = set_fields(
        parse_state("m3=0,-2&m4=3,3&cov=shared"), "s3-xx=2", "m1-x=a", "m4-y=b", "m2-x=c"
    )
    state = apply_action(state, RemoveClass(1))
    assert (state.typed_fields, state.drafts) == (("s2-xx",), (("m1-x", "a"), ("m3-y", "b")))
    assert [cov[0] for cov in set_fields(state, "s3-xx=5").classes.covs] == [2, 2, 5]


def test_reconcile_fields_keeps_typed_prior_after_drag():
    state = apply_action(set_fields(parse_state("m3=0,-2"), "p1=0.5"), DragHandle("mean-1", 40, 0))
    assert set_fields(state, "p2=0.1").model.priors == pytest.approx([0.5, 0.1, 0.4])


@pytest.mark.parametrize("assignment", ["m1-x=50", "m2-y=-80", "s1-xx=900", "probe-x=300"])
def test_set_field_fits_viewport_to_value(assignment):
    state = set_fields(PlaygroundState(probe_point=(0, 0)), assignment)
    first = state.model.gaussians[0]
    assert state.viewport.contains([*state.classes.means, first.mean + first.sigma])
    assert "probe" not in assignment or state.viewport.contains(state.probe_point)


@pytest.mark.parametrize(
    ("text", "complement"),
    [("0.9999", "0.0001"), ("0.00001", "0.99999"), ("1", "0"), ("1/4", "0.75")],
)
def test_render_priors_prints_1_only_for_exact_1(text, complement):
    state = set_fields(PlaygroundState(), f"p1={text}")
    assert parse_typed_number(get_rendered_fields(state)["p1"]) == parse_typed_number(text)
    assert get_rendered_text(state, "priors").endswith(f"p₂ = {complement}")


@pytest.mark.parametrize("order", list(permutations(["p1=0.2", "p2=0.3", "p3=0.5"])))
def test_set_field_accepts_three_priors_in_any_order(order):
    for start in (
        parse_state("m3=0,-2"),
        set_fields(parse_state("m3=0,-2"), "p1=0.5", "p2=0.3", "p3=0.2"),
    ):
        state = set_fields(start, *order)
        assert state.model.priors == pytest.approx([0.2, 0.3, 0.5])
        assert [get_rendered_fields(state)[name] for name in ("p1", "p2", "p3")] == [
            "0.2",
            "0.3",
            "0.5",
        ]


def test_set_field_keeps_priors_with_invalid_sum_as_drafts():
    state = set_fields(parse_state("m3=0,-2"), "p1=0.5", "p2=0.3", "p3=0.1")
    assert [get_rendered_fields(state)[name] for name in ("p1", "p2", "p3")] == [
        "0.5",
        "0.3",
        "0.1",
    ]
    assert get_rendered_text(state, "priors").count("add up to 0.9, not 1") == 1


def test_set_field_keeps_typed_threshold_when_classes_change():
    state = set_fields(parse_state("m1=-1,0&tab=errors"), "threshold-1=1", "p1=0.2", "m2-x=3")
    assert get_field_value(state, "threshold-1") == "1"


@pytest.mark.parametrize(
    "action", [SetPrior(0, 0.2), DragHandle("mean-2", 40, 0), AddClass(), SetMissCost(1)]
)
def test_reconcile_fields_keeps_typed_threshold(action):
    state = apply_action(
        set_fields(parse_state("m1=-1,0&tab=errors&costs=1"), "threshold-1=1"), action
    )
    assert get_field_value(set_fields(state, "m2-x=3"), "threshold-1") == "1"


def test_set_field_keeps_typed_threshold_when_crossing_count_changes():
    state = set_fields(parse_state("m1=-1,0&tab=errors"), "threshold-1=0.25", "s2-xx=2")
    assert get_field_value(state, "threshold-2") == "0.25"
    assert get_field_value(set_fields(state, "s2-xx=1"), "threshold-1") == "0.25"


@pytest.mark.parametrize("text", ["1", "0", "x"])
@pytest.mark.parametrize("action", [OptimizeThresholds(), LoadPreset("Linear")])
def test_optimize_thresholds_and_load_preset_release_typed_threshold(text, action):
    state = apply_action(
        set_fields(parse_state("m1=-1,0&tab=errors"), f"threshold-1={text}"), action
    )
    assert not state.drafts
    assert set_fields(state, "p1=0.2").threshold_shifts == state.threshold_shifts


def test_set_field_sets_cost_threshold_and_reject_threshold():
    state = apply_actions(parse_state("m1=1,0&m2=-1,0"), SelectTab("errors"), ToggleOption("costs"))
    state = set_fields(state, "cost=3", "threshold-1=-4.25")
    assert (state.miss_cost, ThresholdModel(state).positions) == (3, [pytest.approx(-4.25)])
    assert get_field_value(state, "threshold-1") == "-4.25"
    assert (
        set_fields(apply_action(state, ToggleOption("reject")), "reject=0.85").reject_threshold
        == 0.85
    )


@pytest.mark.parametrize(
    ("assignment", "cause"),
    [
        ("m1-x=1000001", "between −1×10⁶ and 1×10⁶"),
        ("p1=1.2", "between 0 and 1"),
        ("seed=2.5", "whole number"),
        ("seed=", "Type a number"),
        ("m1-x=<b>", "“<b>” is not a number"),
    ],
)
def test_set_field_keeps_invalid_text_and_shows_error(assignment, cause):
    state = set_fields(PlaygroundState(tab="samples"), assignment)
    assert (state.classes, state.seed) == (PlaygroundState().classes, 0)
    assert cause in get_rendered_text(state)
    assert "<b>" not in render_state(state).slots["class-parameters"]


@pytest.mark.parametrize(
    "assignments",
    [
        ("threshold-2=x", "s2-xx=1", "m1-x=0"),
        ("s2-xx=y", "threshold-2=x", "s2-xx=1"),
        ("s2-xy=1.2", "threshold-2=x", "s2-xx=1", "s2-xy=0"),
    ],
)
def test_set_field_discards_draft_of_removed_threshold(assignments):
    state = set_fields(parse_state("m1=-1,0&s2=2,0,1&tab=errors"), *assignments)
    assert len(ThresholdModel(state).positions) == 1
    assert not state.drafts
