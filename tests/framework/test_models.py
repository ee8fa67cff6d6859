import pytest

from bayes_core.model.fitting import COVARIANCES
from bayes_ui.framework.models import MODELS
from tests.support.penguins import PenguinsDriver
from tests.support.playground import get_rendered_text, parse_state


@pytest.mark.parametrize("covariance", COVARIANCES)
def test_each_covariance_is_selectable_and_rendered_on_both_pages(covariance):
    model = MODELS[covariance]
    state = parse_state(f"tab=samples&many=1&fit={model.url_keyword}")
    assert state.repeated_model == covariance
    assert model.description in get_rendered_text(state, "panel-bottom")
    driver = PenguinsDriver(f"model={model.url_keyword}")
    assert driver.state.settings.covariance == covariance
    assert model.name in driver.get_text("tab-bar")
