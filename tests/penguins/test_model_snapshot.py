import pytest

from bayes_ui.penguins.actions import SetFeatureEnabled, SetMeasurement
from tests.support.penguins import PenguinsDriver, encode_csv, generate_frame


def test_apply_default_observation_keeps_cleared_measurements():
    driver = PenguinsDriver().upload_file(encode_csv(generate_frame()))
    first, second, *_ = driver.list_feature_keys()
    driver.dispatch(SetMeasurement(first, ""), SetFeatureEnabled(second, False))
    assert "Nothing is measured" in driver.get_text("posterior")
    driver.dispatch(
        SetFeatureEnabled(second, True), SetMeasurement(second, ""), SetFeatureEnabled(first, False)
    )
    assert "Nothing is measured" in driver.get_text("posterior")


@pytest.mark.parametrize("file_name", ["table.csv", "other.csv"])
@pytest.mark.parametrize(
    ("cleared_count", "renamed_columns", "expected_text"),
    [
        (2, [], "Nothing is measured"),
        (1, [], "from 1 measurement "),
        (1, ["x1"], "Nothing is measured"),
        (2, ["x0", "x1"], "from 2 measurements"),
    ],
)
def test_apply_default_observation_after_new_upload(
    file_name, cleared_count, renamed_columns, expected_text
):
    driver = PenguinsDriver(use_worker=True).upload_file(encode_csv(frame := generate_frame()))
    driver.dispatch(
        *(SetMeasurement(key, "") for key in driver.list_feature_keys()[:cleared_count])
    )
    assert driver.renderer == "worker"
    driver.upload_file(
        encode_csv(frame.rename(columns={old: f"new {old}" for old in renamed_columns})), file_name
    )
    assert expected_text in driver.get_text("posterior")
