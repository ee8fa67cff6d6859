import re

import pytest

from bayes_ui.penguins.actions import SelectTab, SetFeatureEnabled
from tests.support.penguins import SINGULAR_CSV, PenguinsDriver


@pytest.mark.parametrize("content", [SINGULAR_CSV, re.sub(",[142],b", ",0,b", SINGULAR_CSV)])
def test_data_tab_draws_constant_feature(content):
    driver = PenguinsDriver().upload_file(content)
    driver.dispatch(SetFeatureEnabled(driver.list_feature_keys()[1], True), SelectTab("data"))
    assert driver.list_figure_names() == ["density-1", "density-2", "scatter"]
    assert not re.search(r"\b(nan|inf)\b", driver.markup)
