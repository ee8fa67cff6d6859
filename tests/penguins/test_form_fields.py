from bayes_ui.penguins.actions import SelectModel, SetMeasurement
from tests.support.penguins import PenguinsDriver


def test_submit_field_keeps_invalid_text_as_draft_until_corrected():
    driver = PenguinsDriver(use_worker=True)
    driver.dispatch(SetMeasurement("body_mass", "4,200"), SelectModel("full"))
    assert 'value="4,200"' in driver.slots["measurements"]
    assert "can be read two ways" in driver.get_text("measurements")
    driver.dispatch(SetMeasurement("body_mass", "4200"), SetMeasurement("bill_length", " "))
    assert (driver.url_query, driver.private_state) == (
        "model=full&bird=flipper_length:193,body_mass:4200",
        "",
    )
