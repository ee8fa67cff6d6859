import io

import pandas as pd

from bayes_ui.penguins.actions import SetFeatureEnabled, SetUploadOption
from tests.support.penguins import (
    PenguinsDriver,
    encode_csv,
    generate_frame,
)


def test_parsed_upload_inherits_encoding_only_for_non_unicode_file():
    text = generate_frame(feature_count=4).rename(columns={"x0": "Größe µ"}).to_csv(index=False)
    driver = PenguinsDriver().upload_file(text.encode("mac-roman"))
    driver.dispatch(SetUploadOption("encoding", "cp1251"))
    driver.dispatch(
        SetFeatureEnabled(driver.list_feature_keys()[0], False),
        SetUploadOption("encoding", "mac-roman"),
    )
    for encoding in "mac-roman", "utf-8", "utf-16", "mac-roman":
        driver.upload_file(text.encode(encoding))
        assert "Größe µ" in driver.get_text("settings")
        assert "from x1, x2 and x3." in driver.get_text("upload-panel")


def test_parsed_upload_drops_inherited_decimal_mark_for_resaved_file():
    ambiguous = "x;class / 1,250;a / 2,500;a / 7,125;b / 8,750;b"
    driver = PenguinsDriver().upload_file(ambiguous)
    driver.dispatch(SetUploadOption("decimal", ","))
    for content in ambiguous, "x,class / 1.25,a / 2.5,a / 7.125,b / 8.75,b", ambiguous:
        assert 'value="1.25"' in driver.upload_file(content).slots["measurements"]


def test_parsed_upload_lists_sheets_when_selected_sheet_is_empty():
    with pd.ExcelWriter(file := io.BytesIO()) as book:
        generate_frame().to_excel(book, sheet_name="Birds", index=False)
        pd.DataFrame().to_excel(book, sheet_name="Blank")
    driver = PenguinsDriver().upload_file(file.getvalue())
    driver.dispatch(SetUploadOption("sheet", "Blank"))
    assert driver.slots["fit-message"]
    assert {"Birds", "Blank"} <= set(driver.get_menu_options("Sheet"))
    driver.upload_file(encode_csv(generate_frame()), "other.csv")
    assert "Predicting label" in driver.get_text("upload-panel")
