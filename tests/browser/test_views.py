import pytest
from playwright.sync_api import expect
from scipy.stats import norm

from tests.support.browser_page import (
    block_streamlit,
    download_figure,
    download_file,
    get_button,
    get_center,
    get_field,
    get_handle,
    send_swipe,
    wait_for_streamlit,
)
from tests.support.browser_playground import (
    click_and_wait,
    drag_and_wait,
    enter_and_wait,
    parse_url_state,
    press_and_wait,
    read_state,
    run_and_wait,
    start_drag_to_point,
)
from tests.support.chromium import PHONE_OPTIONS
from tests.support.relay import Relay

SYMMETRIC_ERRORS_PATH = "/?m1=-1,0&tab=errors"  # the curves cross at 0, with σ = 1
TAB_NAMES = "Shape", "Errors", "Samples"


def start_slider_drag(page, name, fraction):
    """Drag a slider to `fraction` of its track, without releasing it."""
    slider = page.get_by_role("slider", name=name)
    slider.hover()
    box = slider.bounding_box()
    page.mouse.down()
    page.mouse.move(box["x"] + fraction * box["width"], box["y"] + box["height"] / 2, steps=3)
    return slider


def get_threshold_error_cell(page):
    return page.get_by_role("group", name="Three rules").get_by_role("cell").first


def format_expected_error(threshold, mean=-1):
    return f"{50 * (norm.cdf(mean - threshold) + norm.cdf(threshold - 1)):.2f} %"


def test_every_tab_renders(open_page):
    page = open_page("/?s2=0.3,0,0.4&tab=errors&curve=1")
    assert click_and_wait(page, "Unequal costs").use_costs
    assert enter_and_wait(page, "cost", "3").miss_cost == 3
    expect(page.locator(".be-chart > svg")).to_have_count(3)
    projection_menu = page.get_by_label("Project onto")
    assert (
        run_and_wait(page, lambda: projection_menu.select_option("fisher")).projection_direction
        == "fisher"
    )
    click_and_wait(page, "Best threshold")
    expect(page.get_by_text("; 0 is reducible")).to_be_visible()
    assert click_and_wait(page, "Reject option").reject_threshold == 0.9
    expect(page.locator("[data-layer=reject]")).to_be_visible()
    click_and_wait(page, "Samples")
    assert click_and_wait(page, "Many draws").show_repeated_fits
    expect(page.locator("[data-layer=repeated-fits]")).to_have_count(1)
    expect(page.get_by_role("img", name="With 3 samples per class")).to_be_visible()
    sample_path = download_file(page, "Download the sample as CSV")
    assert len(sample_path.read_text("utf-8").splitlines()) == 41
    click_and_wait(page, "Shape")
    expect(page.get_by_test_id("details")).to_contain_text("A conic")


def test_surface_download_is_hidden_without_webgl(open_page):
    page = open_page()
    expect(page.get_by_test_id("surface")).to_contain_text("needs WebGL")
    expect(page.get_by_label("Download the 3-D view")).to_be_hidden()


def test_download_revokes_its_blob_urls(open_page):
    page = open_page("/?posterior=1")
    wait_for_streamlit(page)  # which creates a blob URL of its own
    page.clock.install()
    page.evaluate("""() => {
      const { createObjectURL: create, revokeObjectURL: revoke } = URL;
      window.blobUrls = new Set();
      URL.createObjectURL = (blob) => { const url = create(blob); blobUrls.add(url); return url; };
      URL.revokeObjectURL = (url) => { blobUrls.delete(url); revoke(url); };
    }""")
    download_figure(page, "the plane", "PNG")
    assert page.evaluate("blobUrls.size") == 1
    page.clock.fast_forward(61_000)
    assert page.evaluate("blobUrls.size") == 0


def test_confidence_image_updates_with_state(open_page):
    page = open_page("/?posterior=1")
    image = page.locator("[data-layer=confidence]")
    before = image.evaluate("image => image.href.baseVal")
    enter_and_wait(page, "p1", "0.1")
    assert image.evaluate("image => image.href.baseVal") not in ("", before)


def test_side_panel_updates_during_drag(open_page):
    page = open_page(f"{SYMMETRIC_ERRORS_PATH}&shift=0,0")
    start_drag_to_point(page, "mean-1", (-3, 0), step_count=1)
    expect(get_threshold_error_cell(page)).not_to_have_text(format_expected_error(0))
    mean = read_state(page).classes.means[0][0]
    expect(get_threshold_error_cell(page)).to_have_text(format_expected_error((mean + 1) / 2, mean))


def test_threshold_slider_previews_and_back_undoes_it(open_page):
    page = open_page(SYMMETRIC_ERRORS_PATH)
    slider = start_slider_drag(page, "Threshold", 1)
    expect(get_threshold_error_cell(page)).to_have_text(format_expected_error(3))
    assert "shift" not in page.url
    assert run_and_wait(page, page.mouse.up).threshold_shifts == (3, 0)
    page.keyboard.press("Alt+ArrowLeft")
    expect(get_threshold_error_cell(page)).to_have_text(format_expected_error(0.6))
    expect(slider).to_have_value("0.6")


def test_keyboard_on_two_sliders_with_latency(open_page, server):
    with Relay(server.port, 0.1) as relay:
        page = open_page(f"{relay.url}{SYMMETRIC_ERRORS_PATH}&costs=1")
        for name, press_count in (("Threshold", 8), ("Cost of missing", 4)):
            page.get_by_role("slider", name=name).focus()
            for _ in range(press_count):
                page.keyboard.press("ArrowRight", delay=40)
        page.wait_for_url(lambda url: parse_url_state(url).miss_cost == 10)
        assert parse_url_state(page.url).threshold_shifts == pytest.approx((1, 0))
        expect(get_threshold_error_cell(page)).to_have_text(f"{(10 * norm.sf(2) + 0.5) / 2:.3g}")
        expect(page.get_by_text("the cheapest rule chooses")).to_contain_text("10 × p₁f₁")
        expect(page.get_by_role("slider", name="Cost of missing")).to_be_focused()
        page.close()


def test_sample_size_slider_previews_and_back_restores_seed(open_page):
    page = open_page("/?tab=samples&n=17")
    start_slider_drag(page, "Samples per class: 17", 0)
    expect(page.get_by_text("Samples per class:")).to_have_text("Samples per class: 3")
    assert run_and_wait(page, page.mouse.up).sample_size == 3
    assert enter_and_wait(page, "seed", "12").seed == 12
    assert run_and_wait(page, page.go_back).seed == 0
    expect(get_field(page, "seed")).to_have_value("0")


def test_tab_switch_keeps_focus_and_scroll_position(open_page):
    page = open_page(viewport={"width": 1366, "height": 600})
    wait_for_streamlit(page)
    page.get_by_test_id("stMain").evaluate("main => main.scrollTo(0, 100)")
    top = get_button(page, "Shape").bounding_box()["y"]
    for name in (*TAB_NAMES[1:], "Shape"):
        get_button(page, name).focus()
        press_and_wait(page, "Enter")
        expect(get_button(page, name)).to_be_focused()
        assert get_button(page, name).bounding_box()["y"] == pytest.approx(top, abs=1)


@pytest.mark.parametrize(
    ("width", "height", "extra_query"),
    [
        (1366, 768, "&reject=0.9"),
        (1366, 768, "&reject=0.9&present=1"),
        (1024, 768, ""),
        (1920, 1080, "&present=1"),
        (1024, 768, "&present=1"),
    ],
)
def test_side_panel_fits_beside_plot(open_page, width, height, extra_query):
    page = open_page(
        f"/?s2=0.3,0,0.4&costs=1&many=1{extra_query}", viewport={"width": width, "height": height}
    )
    wait_for_streamlit(page)
    for name in (*TAB_NAMES[1:], "Shape"):
        click_and_wait(page, name)
        plane, side_panel = (page.get_by_test_id(n).bounding_box() for n in ("plane", "companion"))
        assert plane["x"] + plane["width"] < side_panel["x"]
        assert side_panel["y"] + side_panel["height"] <= height
        assert plane["width"] > side_panel["width"]


@pytest.mark.parametrize("extra_query", ["", "&present=1", "&m3=0,-2&m4=3,3&probe=1,1"])
def test_phone_layout_has_no_overflow_or_overlap(open_page, extra_query):
    weights = "1,4,1,1" if "m3" in extra_query else "1,4"
    page = open_page(
        f"/?m1=-1,1&s1=0.5,0.3,0.5&cov=shared&p={weights}{extra_query}", **PHONE_OPTIONS
    )
    wait_for_streamlit(page)
    elements = page.locator(".be-stage :is(p, button, input, .be-math, .be-priors span)")
    find_overflowing = """elements => elements
      .filter((element) => !element.closest(".be-table, [data-handle]"))
      .filter((element) => element.getBoundingClientRect().right > 360)
      .map((element) => element.outerHTML)"""
    for name in (*TAB_NAMES[1:], "Shape"):
        click_and_wait(page, name)
        assert elements.evaluate_all(find_overflowing) == []
        error, plane = (page.get_by_test_id(n).bounding_box() for n in ("bayes-error", "plane"))
        assert error["y"] + error["height"] <= plane["y"] + 1


def test_projection_handle_snaps_and_turns_by_keyboard(open_page):
    page = open_page("/?tab=errors", block_streamlit)
    assert drag_and_wait(page, "projection", (4, 1.03)).projection_direction == "x"
    expect(page.get_by_test_id("companion")).to_contain_text("= 4, of at most 8")
    get_handle(page, "projection").focus()
    assert 2 < press_and_wait(page, "ArrowUp").projection_angle < 4
    expect(page.get_by_label("Project onto")).to_have_value("angle")


def test_phone_shows_plot_chart_presets_and_page_link(open_page):
    portrait, landscape = {"width": 390, "height": 664}, {"width": 844, "height": 390}
    page = open_page("/?tab=errors", **PHONE_OPTIONS | {"viewport": portrait})
    wait_for_streamlit(page)
    page.get_by_role("group", name="Presets").locator("summary").click()
    assert click_and_wait(page, "Ellipse").classes.covs[1] == (0.3, 0, 0.4)
    plane, chart = page.get_by_test_id("plane"), page.locator(".be-side-panel .be-chart")
    for viewport in (landscape, portrait):
        page.set_viewport_size(viewport)
        expect(plane).to_be_in_viewport(ratio=0.99)
        expect(chart).to_be_in_viewport(ratio=0.99)
        assert plane.bounding_box()["y"] < 180
    page.locator(".be-app-bar").get_by_role("link", name="Penguins").click()
    expect(page.get_by_test_id("posterior")).to_be_visible()


def test_phone_vertical_swipe_leaves_slider_unchanged(open_page):
    page = open_page("/?s1=0.1,0,0.75&s2=0.7,0,0.1&tab=errors", **PHONE_OPTIONS)
    wait_for_streamlit(page)
    slider = page.get_by_role("slider", name="Threshold")

    def swipe_across_slider(step):
        slider.evaluate("slider => slider.scrollIntoView({block: 'center'})")
        send_swipe(page, get_center(slider), step)

    assert run_and_wait(page, lambda: swipe_across_slider((-25, 0))).threshold_shifts == (-3, 0)
    swipe_across_slider((0, 10))
    expect(slider).to_have_value("-3")
    assert click_and_wait(page, "Shape").threshold_shifts == (-3, 0)
