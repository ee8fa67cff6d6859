"""What the page reports about an uploaded table, including one with extreme values."""

import io
import re

import numpy as np
import pandas as pd
import pytest

from bayes_ui.framework.actions import DownloadFigure
from bayes_ui.penguins.actions import FinishUpload, RemoveUpload, SelectTab, SetUploadOption
from tests.support.penguins import (
    TABS,
    PenguinsDriver,
    encode_csv,
    extract_text,
    generate_frame,
)


def create_frame():
    """Return 12 labelled rows followed by one unlabelled row."""
    values = np.random.default_rng(0).normal(size=(13, 2)).round(3)
    return pd.DataFrame(values, columns=["u", "v"]).assign(label=[*"ab" * 6, ""])


def upload_frame(frame):
    """Upload `frame` below a title, so that index 0 is spreadsheet row 3."""
    return PenguinsDriver().upload_file(f"Trees\n{frame.to_csv(index=False)}".encode())


def get_visible_summary(driver):
    return extract_text(re.sub(r"<details( open)?>.*?</details>", "", driver.slots["upload-panel"]))


def test_render_parser_notes_names_sheet():
    with pd.ExcelWriter(file := io.BytesIO()) as book:
        for name in ("Spring", "Autumn"):
            create_frame().to_excel(book, sheet_name=name, index=False)
    driver = PenguinsDriver().upload_file(file.getvalue())
    assert 'Sheet "Spring" is read, and not "Autumn".' in get_visible_summary(driver)
    driver.dispatch(SetUploadOption("sheet", "Autumn"))
    assert 'Sheet "Autumn" is read, and not "Spring".' in get_visible_summary(driver)


def test_render_selection_summary_lists_text_columns():
    driver = upload_frame(create_frame().assign(site=[*"nnsss" * 2, *"nnn"], observer="Ada"))
    assert "Not used: site and observer (text)." in get_visible_summary(driver)


@pytest.mark.parametrize(
    ("content", "expected_text"),
    [
        ("tree,u / oak,0.5 / ,0.7 / elm,1.5 / ,1.9", "merged cells"),
        ('[{"u": 0.5, "tree": "oak"}]', "The file is JSON"),
        ("u,k / 0.5,a / 0.7,a / u,k / 1.5,b / 1.9,b", "repeated header: row 4"),
    ],
)
def test_page_shows_parser_message(content, expected_text):
    assert expected_text in PenguinsDriver().upload_file(content).get_text(
        "upload-panel", "fit-message"
    )


def test_render_target_prompt_selects_class_column_with_one_button():
    rows = " / ".join(f"{'pq'[i % 2]},{i}.5,{i * i % 7}.5,{'yn'[i // 4]}" for i in range(8))
    driver = PenguinsDriver().upload_file(f"ward,x,z,smoker / {rows}")
    assert "Which column holds the classes?" in driver.get_text("upload-panel")
    assert not driver.slots["posterior"]
    key = re.search(r'"value":"(\w+)"[^>]*>smoker<', driver.slots["upload-panel"])[1]
    driver.dispatch(SetUploadOption("target", key))
    assert "Predicting smoker from x and z." in driver.get_text("upload-panel")
    assert "%" in driver.get_text("posterior")


def test_render_target_menu_is_omitted_without_valid_class_column():
    driver = PenguinsDriver().upload_file("x,class / 1.5,a / 2.5,a / 3.1,a")
    assert re.search('"class".* 1 ', driver.get_text("upload-panel"))
    assert "Class column" not in driver.get_text("settings")


def test_render_selection_summary_names_excluded_columns():
    frame = generate_frame(feature_count=102).astype({"x0": str})
    frame.loc[4, "x0"] = "1O"
    text = PenguinsDriver().upload_file(encode_csv(frame)).get_text("upload-panel")
    assert "x101 (past the limit of 100 features)" in text
    assert re.search('"x0".*row 6', text)


def test_rejection_keeps_upload_and_remove_upload_frees_it():
    driver = PenguinsDriver().upload_file(encode_csv(generate_frame()))
    driver.dispatch(FinishUpload("big.csv", rejection="full"))
    assert re.search("The server is full.*Read from table.csv", driver.get_text("upload-panel"))
    assert driver.slots["posterior"]
    driver.dispatch(RemoveUpload())
    assert (driver.use_uploaded_table, driver.private_state, driver.store.used_bytes) == (
        True,
        "",
        0,
    )
    assert "Choose a file" in driver.get_text("upload-panel")


def test_render_parser_notes_is_outside_collapsed_preview():
    rows = "1,5 g,a / 2.5,6 g,a / 7,7 g,b / 9,8 g,b"
    driver = PenguinsDriver().upload_file(f"x,mass,class / cm,, / {rows} / Source: a book")
    visible_text = get_visible_summary(driver)
    for expected_text in ("units: row 2", "below the table: row 7", 'Column "mass", row 3: "5 g"'):
        assert expected_text in visible_text


@pytest.mark.parametrize("row_index", [2, 12], ids=["labelled", "unlabelled"])
@pytest.mark.parametrize("value", [-np.finfo(float).max, 1e150, 1e100, 9.97e36, -1e18])
def test_huge_cell_is_reported_with_spreadsheet_row(value, row_index):
    frame = create_frame()
    frame.loc[row_index, "v"] = value
    driver = upload_frame(frame)
    for tab in TABS:
        driver.dispatch(SelectTab(tab))
        assert f'Column "v", row {row_index + 3}: ' in driver.get_text("fit-message")
    assert driver.dispatch(DownloadFigure("map", "svg", True)) is None


@pytest.mark.parametrize("scale", [1e-150, 1e-160, 1e-320])
def test_tiny_column_is_reported(scale):
    frame = create_frame()
    driver = upload_frame(frame.assign(v=frame.v * scale))
    assert 'Column "v" varies by only' in driver.get_text("fit-message")


def test_tiny_cell_and_distant_row_render_and_download():
    frame = create_frame()
    frame.loc[0, "u"], frame.loc[2, "v"], frame.loc[12, "u"] = 5e-324, 1e11, -1e11
    driver = upload_frame(frame)
    for tab in TABS:
        driver.dispatch(SelectTab(tab))
        assert not driver.slots["fit-message"]
        for figure in driver.list_figure_names():
            assert not re.search(
                r"\b(nan|inf)\b", driver.dispatch(DownloadFigure(figure, "svg", True))["text"]
            )
    assert driver.download_predictions()["predicted class"].notna().all()
