"""An upload's settings survive any sequence of invalid and corrected versions of its file."""

import random

import pytest
from sklearn.naive_bayes import GaussianNB

from bayes_ui.framework.actions import DragHandle
from bayes_ui.penguins.actions import (
    RemoveUpload,
    SelectDataSource,
    SelectExportClasses,
    SelectPriorMode,
    SetClassWeight,
    SetFeatureEnabled,
    SetMeasurement,
    SetUploadOption,
)
from tests.support.penguins import PenguinsDriver, encode_csv, generate_frame

FRAME = generate_frame(feature_count=4)


def create_configured_driver(content):
    """Upload `content`, and set a non-default class column, features, weights and measurements."""
    driver = PenguinsDriver(use_worker=True).upload_file(content)
    driver.dispatch(
        SetUploadOption("target", list(driver.get_menu_options("Class column").values())[-2])
    )
    features = driver.list_feature_keys()
    driver.dispatch(SelectPriorMode("custom"), SetFeatureEnabled(features[2], False))
    driver.dispatch(SetClassWeight(driver.list_weight_keys()[0], "3"))
    driver.dispatch(SetMeasurement(features[0], "0.25"), SetMeasurement(features[1], "1.75"))
    return driver


def assert_settings_applied(driver):
    assert "Predicting site from x0, x1 and x3." in driver.get_text("upload-panel")
    X = FRAME[["x0", "x1", "x3"]]
    expected = GaussianNB(priors=[0.75, 0.25], var_smoothing=0).fit(X, FRAME.site).predict_proba(X)
    assert driver.download_predictions()[["P(a)", "P(b)"]].to_numpy() == pytest.approx(
        expected, abs=1e-9
    )
    assert "from 2 measurements" in driver.get_text("posterior")
    assert 'value="0.25"' in driver.slots["measurements"]
    assert 'value="1.75"' in driver.slots["measurements"]


def encode_with_invalid_cells(*names):
    frame = FRAME.astype(dict.fromkeys(names, str))
    frame.loc[4, list(names)] = "1O"
    return encode_csv(frame)


HEADERLESS_CSV = FRAME.to_csv(index=False, header=False).encode()
REPLACEMENT_FILES = [
    HEADERLESS_CSV,
    encode_with_invalid_cells("x0"),
    encode_with_invalid_cells("x0", "x1"),
    encode_with_invalid_cells("x3"),
    encode_csv(FRAME.drop(columns="site")),
    encode_csv(FRAME.drop(columns=["x0", "x2"])),
    encode_csv(FRAME.iloc[:40, ::-1]),
    encode_csv(generate_frame(30, 2, name_format="other{}").drop(columns="site")),
    b"\x00\x01\x02",
    b"",
]


@pytest.mark.parametrize("seed", range(12))
def test_rebind_settings_across_replace_remove_and_back(seed):
    rng = random.Random(seed)
    driver = create_configured_driver(encode_csv(FRAME))
    history = [(driver.url_query, driver.private_state, True), ("tab=compare", "", False)]
    for _ in range(6):
        match rng.choice(["replace", "replace", "remove", "back", "toggle"]):
            case "replace":
                driver.upload_file(
                    rng.choice(REPLACEMENT_FILES), rng.choice(["table.csv", "copy.csv"])
                )
            case "remove":
                driver.dispatch(RemoveUpload())
            case "back":
                token = driver.upload_token
                driver.url_query, driver.private_state, driver.use_uploaded_table = rng.choice(
                    history
                )
                driver.dispatch(SelectDataSource(True))
                assert driver.upload_token == token
                assert "no longer has" not in driver.get_text("upload-panel")
            case "toggle":
                for key in driver.list_feature_keys()[:1]:
                    is_checked = f'"feature_key":"{key}","value":true}}\' checked' in driver.markup
                    driver.dispatch(
                        SetFeatureEnabled(key, not is_checked), SetFeatureEnabled(key, is_checked)
                    )
    assert_settings_applied(driver.upload_file(encode_csv(FRAME), "final.csv"))


@pytest.mark.parametrize("name", ["table.csv", "with header.csv"])
def test_rebind_settings_after_adding_header(name):
    assert_settings_applied(
        create_configured_driver(HEADERLESS_CSV).upload_file(encode_csv(FRAME), name)
    )


def test_rebind_settings_ignores_another_table_of_same_width():
    driver = create_configured_driver(HEADERLESS_CSV).upload_file(
        encode_csv(generate_frame(45, 4)), "other.csv"
    )
    assert "Predicting label from x0, x1, x2 and x3." in driver.get_text("upload-panel")


def test_corrected_column_becomes_feature():
    driver = PenguinsDriver().upload_file(encode_with_invalid_cells("x0"))
    driver.dispatch(SetFeatureEnabled(driver.list_feature_keys()[1], False))
    assert "from x0, x1 and x3." in driver.upload_file(encode_csv(FRAME)).get_text("upload-panel")


@pytest.mark.parametrize("has_expired", [False, True])
def test_rebind_settings_after_correcting_file(has_expired):
    frame = generate_frame()
    driver = PenguinsDriver().upload_file(encode_csv(frame))
    driver.dispatch(
        SetUploadOption("target", driver.get_menu_options("Class column")["site"]),
        SelectPriorMode("custom"),
    )
    driver.dispatch(
        SetFeatureEnabled(driver.list_feature_keys()[1], False),
        SetClassWeight(driver.list_weight_keys()[0], "3"),
    )
    if has_expired:
        driver.store.remove_upload(driver.upload_token)
        driver.dispatch(DragHandle("bird", 1, 1))
        assert "no longer has table.csv" in driver.get_text("upload-panel")
        assert not driver.slots["plot"]
    frame.loc[0, "x0"] = 0.25
    driver.upload_file(encode_csv(frame), "table (1).csv")
    X = frame[["x0", "x2"]]
    expected = GaussianNB(priors=[0.75, 0.25], var_smoothing=0).fit(X, frame.site).predict_proba(X)
    assert driver.download_predictions()[["P(a)", "P(b)"]].to_numpy() == pytest.approx(
        expected, abs=1e-9
    )


def test_rebind_settings_ignores_headerless_table_of_other_width():
    def encode_headerless(feature_count):
        return (
            generate_frame(feature_count=feature_count)
            .drop(columns="site")
            .to_csv(index=False, header=False)
            .encode()
        )

    driver = PenguinsDriver().upload_file(encode_headerless(3))
    driver.dispatch(
        SetFeatureEnabled(driver.list_feature_keys()[0], False), SetUploadOption("decimal", ",")
    )
    driver.upload_file(encode_headerless(4), "other.csv")
    assert "Column 5 from Column 1, Column 2, Column 3 and Column 4" in driver.get_text(
        "upload-panel"
    )
    assert "from 2 measurements" in driver.get_text("posterior")


def test_create_class_key_separates_class_columns():
    driver = PenguinsDriver().upload_file(encode_csv(generate_frame()))
    driver.dispatch(
        SelectPriorMode("custom"), SelectExportClasses(driver.get_menu_options("Pair")["b and c"])
    )
    driver.dispatch(SetClassWeight(driver.list_weight_keys()[0], "9"))
    assert 'value="9"' in driver.slots["settings"]
    driver.dispatch(SetUploadOption("target", driver.get_menu_options("Class column")["site"]))
    assert driver.get_text("playground-link").startswith("Open this pair")  # the only pair
    assert 'value="9"' not in driver.slots["settings"]
