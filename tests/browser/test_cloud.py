"""The app in an iframe, under a path prefix, and behind reverse proxies."""

import re

from playwright.sync_api import expect

from tests.support.browser_page import (
    block_streamlit,
    click_button,
    get_center,
    get_handle,
    read_url_query,
    record_request_urls,
    wait_for_streamlit,
)
from tests.support.browser_penguins import TREES_CSV, choose_file, get_predicted_class, upload_table
from tests.support.browser_playground import (
    assert_plot_matches_core,
    click_and_wait,
    parse_url_state,
    read_state,
)
from tests.support.proxy import CLOUD_PREFIX, run_proxy
from tests.support.server import AppServer


def open_and_drag_in_frame(open_page, url, name, frame_depth=1):
    """Open a page that has the app in an iframe, and check that it renders during a drag."""
    page = app = open_page(url)
    for _ in range(frame_depth):
        app = app.frame_locator("iframe")
    stage, initial_query = app.get_by_test_id("stage"), read_url_query(app)
    get_handle(app, name).hover()
    x, y = get_center(get_handle(app, name))
    page.mouse.down()
    page.mouse.move(x + 40, y - 30, steps=4)
    expect(stage).not_to_have_attribute("data-query", initial_query)
    page.mouse.up()
    return page, app, initial_query


def read_share_url(app):
    app.get_by_role("button", name="Share", exact=True).click()
    return app.get_by_test_id("share-link").input_value()


def test_share_url_and_embed_snippet_work_on_cloud(open_page, server):
    with run_proxy(server.port) as cloud_url:
        page, app, initial_query = open_and_drag_in_frame(
            open_page, f"{cloud_url}/?m1=-3,2", "mean-1"
        )
        assert "m1=-3,2" in initial_query
        share_url, shared_state = read_share_url(app), read_state(app)
        assert share_url.startswith((f"{cloud_url}/?", f"{cloud_url}?"))
        assert parse_url_state(share_url) == shared_state
        snippet = app.get_by_label("For a course page").input_value()
        assert share_url in snippet
        page.close()

        with run_proxy(
            server.port, render_other_path=lambda _: f"<h1>Week 3</h1>{snippet}"
        ) as course_url:
            cross_site_url = course_url.replace("127.0.0.1", "localhost")
            _, app, initial_query = open_and_drag_in_frame(
                open_page, cross_site_url, "mean-2", frame_depth=2
            )
            assert parse_url_state(f"?{initial_query}") == shared_state
            assert (
                parse_url_state(read_share_url(app)).classes.means[0]
                == shared_state.classes.means[0]
            )
            assert_plot_matches_core(app)


def test_host_page_is_notified_of_new_query(open_page, server):
    with run_proxy(server.port) as cloud_url:
        script = "window.queries = []; onmessage = ({data}) => queries.push(data.queryParams)"
        page = open_page(cloud_url, lambda page: page.add_init_script(script))
        page.frame_locator("iframe").get_by_role("button", name="Ellipse", exact=True).click()
        page.wait_for_function("queries.join().includes('s2=0.3,0,0.4')")
        page.close()


def test_share_in_same_site_iframe_gives_app_url(open_page, server):
    course_url = f"{server.url}/course/week-3"
    body = '<iframe src="/?p1=0.2&embed=true" width="1200" height="760"></iframe>'

    def serve_course_page(page):
        page.route(course_url, lambda route: route.fulfill(body=body, content_type="text/html"))

    page = open_page(course_url, serve_course_page)
    app = page.frame_locator("iframe")
    share_url = read_share_url(app)
    assert share_url.startswith(f"{server.url}/?m1=")
    assert "embed" not in share_url
    assert page.frames[1].url == f"{share_url}&embed=true"


def test_deep_link_and_first_paint_work_under_path_prefix(open_page):
    with (
        AppServer(f"--server.baseUrlPath={CLOUD_PREFIX}") as server,
        run_proxy(server.port, strip_prefix=False) as cloud_url,
    ):
        assert (
            b'data-testid="first-paint"' in server.send_request(f"{CLOUD_PREFIX}/penguins").content
        )
        page, app, _ = open_and_drag_in_frame(open_page, f"{cloud_url}/penguins?model=full", "bird")
        assert re.match(rf"{cloud_url}/penguins\?.*model=full", read_share_url(app))
        page.keyboard.press("Escape")
        app.get_by_role("link", name="Open this pair in the playground").click()
        expect(app.get_by_test_id("case-label")).to_be_visible()
        assert read_share_url(app).startswith((f"{cloud_url}/?", f"{cloud_url}?"))
        wait_for_streamlit(app)
        page.close()

        page = open_page(f"{server.url}{CLOUD_PREFIX}/?s2=0.3,0,0.4", block_streamlit)
        expect(page.locator(".be-first-paint")).to_contain_text("Ellipse")
        assert click_and_wait(page, "Hyperbola").boundary.case == "hyperbola"
        assert "Traceback" not in server.read_log()


def test_upload_and_download_without_custom_headers(open_page, server):
    with run_proxy(server.port) as cloud_url:
        page = open_page(f"{cloud_url}/penguins")
        urls = record_request_urls(page)
        app = page.frame_locator("iframe")
        click_button(app, "Your own table")
        with page.expect_response("**/stage/table") as upload:
            choose_file(app, "trees.csv", TREES_CSV)
        with page.expect_download() as download:
            click_button(app, "Download the table with predictions")
        assert b"P(oak)" in download.value.path().read_bytes()
        assert upload.value.json()["token"] not in "".join(urls)
        page.close()


def test_nginx_host_without_port_and_body_limit(open_page, server):
    with run_proxy(server.port, emulate_nginx=True) as url:
        page = open_page(url.replace("127.0.0.1", "classroom.test") + "/penguins")
        upload_table(page)
        expect(get_predicted_class(page)).to_contain_text("oak")
        choose_file(page, "forest.csv", TREES_CSV * 4000)
        expect(page.get_by_text("client_max_body_size")).to_be_visible()
        expect(get_predicted_class(page)).to_contain_text("oak")
        page.close()
