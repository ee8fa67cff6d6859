import re

from bayes_ui.penguins.actions import (
    SelectModel,
    SelectTab,
    SetShrinkage,
)
from tests.support.penguins import SINGULAR_CSV, PenguinsDriver


def test_render_fit_message_reports_fallback_shrinkage():
    driver = PenguinsDriver().upload_file(SINGULAR_CSV)
    assert re.search("'z' is constant.*shrinkage of 0.1", driver.get_text("fit-message"))
    assert 'data-field="shrinkage"' in driver.slots["fit-message"]
    assert "misclassifies 0 of 6" in driver.get_text("map-caption")
    driver.dispatch(SetShrinkage("0"))
    assert "Raise the shrinkage" in driver.get_text("fit-message")
    assert 'data-field="shrinkage"' in driver.slots["fit-message"]
    assert not driver.slots["posterior"]
    driver.dispatch(SetShrinkage(""), SelectModel("shared"))
    assert not driver.slots["fit-message"]
    driver.dispatch(SelectTab("compare"))
    assert driver.get_error_counts("training")["naive"] == 0
    assert "QDA has a shrinkage of 0.1" in driver.get_text("tab-content")
