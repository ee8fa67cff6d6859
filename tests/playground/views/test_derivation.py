import pytest

from bayes_ui.playground.state import PlaygroundState
from tests.scenes import compute_scipy_log_joint
from tests.support.playground import (
    STATES_BY_NAME,
    create_preset_state,
    get_rendered_text,
    parse_state,
)


def test_render_derivation_uses_current_parameters():
    rotated = get_rendered_text(STATES_BY_NAME["Rotated and shifted"], "details")
    assert "= −8.125 6.875" in rotated  # Σ⁻¹(m1 − m2)
    assert "= −0.1199 0.5599" in rotated
    assert "ln(p1/p2) = −1.386" in rotated
    assert "λ1 = −8.571,\u2003λ2 = 8.667" in get_rendered_text(
        STATES_BY_NAME["Hyperbola"], "details"
    )
    assert "g = −2 x + 2 y − 2" in get_rendered_text(PlaygroundState(), "details")


@pytest.mark.parametrize(
    ("state", "expected", "unexpected"),
    [
        (create_preset_state("Shifted"), "a distance of 0.347 from the midpoint", "moved by"),
        (
            create_preset_state("Rotated and shifted"),
            "0.134 from the midpoint along the mean line",
            "moved by",
        ),
        (
            create_preset_state("Crossing lines"),
            "centre, (3, −3), g is exactly 0",
            "lies exactly at 0",
        ),
        (parse_state("m1=0,0&m2=0,0&s1=1,0.5,1&s2=1,-0.5,1"), "g = 1.333 xy", "squared"),
    ],
)
def test_render_derivation_text_matches_formula(state, expected, unexpected):
    assert expected in get_rendered_text(state, "details")
    assert unexpected not in get_rendered_text(state, "details")


def test_render_derivation_and_render_probe_agree_on_discriminants():
    state = parse_state("probe=0,0&p1=0.2")
    constants = [f"{-value:.4g}" for value in compute_scipy_log_joint(state.model, [[0, 0]])[0]]
    assert all(f"− {constant}" in get_rendered_text(state, "details") for constant in constants)
    assert f"2.236−{constants[0]}" in get_rendered_text(state, "probe")  # √5 σ from the first mean
