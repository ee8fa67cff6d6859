import re

import pytest

from bayes_core.datasets import DATASET_CREDITS, DATASET_NAMES
from bayes_ui.framework.actions import OpenShareDialog
from bayes_ui.host.analysis.example_datasets import select_example_dataset
from bayes_ui.penguins.actions import SelectExample, SelectTab, SetMeasurement
from bayes_ui.penguins.examples import EXAMPLES
from tests.support.penguins import TABS, PenguinsDriver, encode_csv, generate_frame


def convert_to_key(name):
    return re.sub(r"\W+", "_", name.partition(" (")[0].lower())


@pytest.mark.parametrize("name", DATASET_NAMES)
def test_example_keys_match_table(name):
    example = EXAMPLES[name]
    analysis = select_example_dataset(name, example.feature_keys).analysis
    assert tuple(map(convert_to_key, analysis.feature_names.values())) == example.feature_keys
    assert tuple(map(convert_to_key, analysis.class_names)) == example.class_keys
    assert analysis.terminology.credit == DATASET_CREDITS[name]


@pytest.mark.parametrize("name", ["wine", "xor"])
def test_example_page_uses_its_own_terminology(name):
    driver = PenguinsDriver("bird=body_mass:4000")
    driver.dispatch(SelectExample(name))
    assert driver.url_query == f"data={name}"
    assert "Share" in driver.get_text("toolbar")
    for tab in TABS:
        driver.dispatch(SelectTab(tab))
        assert not re.search("bird|species", driver.get_text())
        assert (DATASET_CREDITS[name] in driver.get_text()) == (tab == "data")


def test_synthetic_examples_share_no_cached_map():
    assert len({PenguinsDriver(f"data={name}").slots["plot"] for name in ("moons", "xor")}) == 2


def test_example_link_round_trips():
    url_query = "data=cancer&features=mean_area,worst_area&priors=custom&weights=1,3&of=malignant"
    driver = PenguinsDriver(url_query)
    driver.dispatch(OpenShareDialog())
    assert (driver.url_query, driver.slots["url-warnings"]) == (url_query, "")


def test_example_link_keeps_cleared_measurements():
    driver = PenguinsDriver("data=moons", use_worker=True)
    assert "from 2 measurements" in driver.get_text("posterior")
    driver.dispatch(SetMeasurement("x", ""), SetMeasurement("y", ""))
    assert (driver.url_query, driver.renderer) == ("data=moons&bird=none", "worker")
    assert "Nothing is measured" in PenguinsDriver(driver.url_query).get_text("posterior")


def test_select_example_after_upload_restores_its_settings():
    driver = PenguinsDriver("data=iris&map=ld1,ld2").upload_file(encode_csv(generate_frame()))
    driver.dispatch(SelectExample(""))
    assert driver.use_uploaded_table
    driver.dispatch(SelectExample("iris"))
    assert (driver.use_uploaded_table, driver.url_query) == (False, "data=iris&map=ld1,ld2")


def test_later_belief_steps_end_at_posterior():
    driver = PenguinsDriver("data=wine&model=shared&shrinkage=0.5")
    driver.dispatch(SetMeasurement("proline", "500"), SetMeasurement("alcohol", "12.8"))
    posterior = max(
        driver.snapshot.model.posterior([[v for _, v in driver.state.settings.observation]])[0]
    )
    assert re.search(f"13 proline = 500 .* {100 * posterior:.2f} %", driver.get_text("details"))
