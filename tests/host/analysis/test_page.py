import re
from urllib.parse import unquote_plus
from xml.etree import ElementTree

import pytest

from bayes_ui.framework.actions import DownloadFigure, DragHandle, OpenShareDialog, serialize_action
from bayes_ui.framework.protocol import RenderRequest
from bayes_ui.framework.url_codec import parse_query
from bayes_ui.host.analysis.example_datasets import warm_up_examples
from bayes_ui.host.analysis.page import uses_upload
from bayes_ui.penguins.actions import (
    FinishUpload,
    RemoveUpload,
    SelectDataSource,
    SelectModel,
    SelectPriorMode,
    SelectTab,
    SetMeasurement,
    TogglePresentMode,
)
from tests.support.penguins import TABS, PenguinsDriver, encode_csv, generate_frame


@pytest.mark.parametrize("tab", TABS)
@pytest.mark.parametrize(
    ("url_query", "expected_text"),
    [
        ("features=body_mass&model=shared&bird=none", "Body mass"),
        ("model=full&priors=custom&weights=0,0,1&bird=body_mass:1e30", "Weight of"),
        ("priors=custom&weights=0,0,0&ddof=1", "Every prior is 0"),
        ("features=none", "No features are chosen"),
        ("shrinkage=1&map=body_mass&pair=gentoo,adelie&of=gentoo&present=1", "shrinkage 1"),
    ],
)
def test_render_page_with_edge_case_url(tab, url_query, expected_text):
    driver = PenguinsDriver(f"{url_query}&tab={tab}")
    assert expected_text in driver.get_text()
    assert not driver.slots["url-warnings"]
    driver.dispatch(OpenShareDialog())
    assert parse_query(driver.url_query) | {"tab": tab} == parse_query(f"{url_query}&tab={tab}")


def test_upload_renders_posterior_and_stays_out_of_urls():
    driver = PenguinsDriver("model=full").upload_file(
        encode_csv(generate_frame(classes=("secret", "hidden"), name_format="mm{}"))
    )
    assert "Predicting label from mm0, mm1 and mm2." in driver.get_text("upload-panel")
    assert "from 2 measurements" in driver.get_text("posterior")
    assert "<details><summary>Read from" in driver.slots["upload-panel"]
    driver.dispatch(SelectModel("shared"), DragHandle("bird", 9, 9), TogglePresentMode())
    assert driver.url_query == "model=full"
    assert "Share" not in driver.get_text("toolbar")
    playground_url = unquote_plus(re.search('href="(.*?)"', driver.markup)[1])
    assert not re.search("secret|hidden|mm|[xy]name", playground_url)
    assert re.findall("name.=([^&]*)", playground_url) == ["Class ●", "Class ▲"]


@pytest.mark.parametrize(
    ("feature_count", "classes"),
    [
        (1, ["<script>x</script>", "$\\frac{$", "_企\x01鹅"]),
        (2, ["<script>'\"&amp;", "#010203 currentColor", "b" * 20_000]),
        (4, [f"c{k}" for k in range(30)]),
    ],
)
def test_render_page_escapes_names_and_samples_large_table(feature_count, classes):
    frame = generate_frame(1500, feature_count, classes, "<u>{}$")
    driver = PenguinsDriver(use_worker=True).upload_file(encode_csv(frame), "<script>.csv")
    driver.dispatch(SelectPriorMode("custom"))
    for tab in TABS:
        driver.dispatch(SelectTab(tab))
        assert not re.search("<script|<u>", driver.markup)
        assert "of the 1,500 rows are drawn" in driver.get_text() or (tab, feature_count) == (
            "naive",
            1,
        )
        for figure in driver.list_figure_names()[:1]:
            svg = driver.dispatch(DownloadFigure(figure, "svg", True))["text"]
            assert {classes[0], classes[1], "<u>0$"} <= set(ElementTree.fromstring(svg).itertext())
    assert driver.renderer == "worker"
    assert len(driver.tab_state) < 2000


@pytest.mark.parametrize("scale", [1e-140, 1e140])
def test_render_page_with_extreme_units(scale):
    frame = generate_frame(feature_count=2)
    driver = PenguinsDriver().upload_file(encode_csv(frame.assign(x0=frame.x0 * scale)))
    driver.dispatch(
        DragHandle("bird", 30, 30), SetMeasurement(driver.list_feature_keys()[0], "1e30")
    )
    for tab in TABS:
        driver.dispatch(SelectTab(tab))
        assert "<svg" in driver.slots["tab-content"] + driver.slots["plot"]
        assert not re.search(r"\b(nan|inf)\b", driver.markup)


def test_render_page_shortens_class_names_at_word_boundaries():
    classes = [f"{name} penguin ({'x' * 40})" for name in ("Chinstrap", "Gentoo")]
    driver = PenguinsDriver().upload_file(encode_csv(generate_frame(classes=classes)))
    assert list(driver.snapshot.model.labels) == ["Chinstrap penguin…", "Gentoo penguin…"]
    for tab in TABS:
        driver.dispatch(SelectTab(tab))
        assert set(
            re.findall(r"(\w+)…", driver.get_text("tab-content", "posterior", "details"))
        ) == {"penguin"}


def test_remove_upload_request_is_idempotent():
    driver = PenguinsDriver().upload_file(encode_csv(generate_frame(feature_count=4)))
    request = driver.build_request(
        SelectModel("full"), DownloadFigure("map", "svg", False), RemoveUpload()
    )
    first_reply = driver.send_to_server(request)
    assert first_reply["action_results"][1]["file"]
    assert driver.send_to_server(request) == first_reply


UPLOAD_MESSAGE = serialize_action(SelectDataSource(True))
DRAG_MESSAGE = serialize_action(DragHandle("bird", 1, 1))


@pytest.mark.parametrize(
    ("request_fields", "expected"),
    [
        ({}, False),
        ({"upload_token": "0f", "actions": (DRAG_MESSAGE,)}, False),
        ({"use_uploaded_table": True}, True),
        ({"actions": (DRAG_MESSAGE, UPLOAD_MESSAGE)}, True),
        ({"preview_action": UPLOAD_MESSAGE}, True),
        ({"actions": (serialize_action(FinishUpload("a.csv", "0f")),)}, True),
        ({"actions": (UPLOAD_MESSAGE,), "preview_action": "invalid"}, True),
        ({"actions": ("invalid",)}, False),
        ({"page": "playground", "use_uploaded_table": True}, False),
    ],
)
def test_uses_upload(request_fields, expected):
    assert uses_upload(RenderRequest(**{"page": "penguins"} | request_fields)) is expected


def test_warm_up_examples_makes_compare_complete_in_one_request():
    warm_up_examples()
    driver = PenguinsDriver("data=cancer")
    reply = driver.send_to_server(driver.build_request(SelectTab("compare")))
    assert not reply["render_result"]["is_incomplete"]


def test_sidebar_counts_features_if_their_list_scrolls():
    assert "Features: 2 of 13" in PenguinsDriver("data=wine&features=ash,hue").get_text("settings")
    assert "Features:" not in PenguinsDriver().get_text("settings")


def test_map_paints_outlines_under_points_of_large_class():
    assert PenguinsDriver("data=cancer").slots["plot"].count('<g paint-order="stroke">') == 2
    assert '<g paint-order="stroke">' not in PenguinsDriver().slots["plot"]


def test_data_tab_counts_training_and_test_rows():
    text = PenguinsDriver("data=iris&tab=data&test=random").get_text("tab-content")
    assert "The fit uses 105 training flowers, and holds out 45 test flowers." in text
