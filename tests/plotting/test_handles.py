from tests.support.playground import parse_state, render_state


def test_place_handles_omits_marker_of_offset_handle():
    icon, offset_icon = (
        render_state(parse_state(query)).handles[1].icon for query in ("", "m1=0,0&m2=0,0")
    )
    assert "<circle" in icon
    assert "<circle" not in offset_icon
