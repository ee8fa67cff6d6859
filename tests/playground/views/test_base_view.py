import pytest

from tests.support.playground import export_svg, extract_text, get_rendered_text, parse_state


@pytest.mark.parametrize("figure", ["overlap", "plane"])
@pytest.mark.parametrize("weights", ["0,0,1", "1,0,1"])
def test_describe_pair_priors_appears_only_for_two_zero_priors(figure, weights):
    state = parse_state(f"m3=0,-2&p={weights}&tab=errors")
    caption = extract_text(export_svg(state, figure))
    for text in (
        get_rendered_text(state, "panel-bottom"),
        get_rendered_text(state, "details"),
        caption,
    ):
        assert ("priors are both 0" in text) == (weights == "0,0,1")
