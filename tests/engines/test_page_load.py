import pytest

from tests.engines.window import select_test_id
from tests.support.relay import Relay


@pytest.mark.parametrize("url_query", ["tab=errors&costs=1", "tab=samples&m3=2,2"])
def test_deep_link_renders(window, url_query):
    window.open_page(f"/?{url_query}")
    window.expect_text(select_test_id("case-label"), "perpendicular bisector")
    window.find_visible("[data-field=m1-x]")
    window.wait_until(lambda: window.find_visible(select_test_id("details")).text)
    assert window.find_oversized_svgs() == []


def test_server_renders_when_runtime_is_corrupt(window, corrupt_runtime_server):
    with Relay(corrupt_runtime_server.port, 0.06) as relay:
        window.open_page(relay.url)
        window.dispatch_first_action()
        window.wait_until(
            lambda: "server renders" in window.driver.execute_script("return `${window.lastInfo}`")
        )
        window.run_and_wait(lambda: window.click_control("Ellipse"))
        window.expect_text(select_test_id("case-label"), "Ellipse")
        assert window.find_visible(select_test_id("stage")).get_attribute("data-frames") == "server"
