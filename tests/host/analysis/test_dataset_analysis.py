import pytest
from sklearn.naive_bayes import GaussianNB

from bayes_ui.host.analysis.cache import ResultCache
from bayes_ui.host.analysis.example_datasets import select_example_dataset
from bayes_ui.penguins.actions import SelectPriorMode, SetClassWeight
from bayes_ui.penguins.state import DEFAULT_PENGUIN_SETTINGS
from tests.support.penguins import PenguinsDriver, encode_csv, generate_frame


@pytest.mark.parametrize("tab", ["classify", "naive", "compare"])
@pytest.mark.parametrize(
    "parameter",
    ["ddof=1", "shrinkage=0.5", "priors=empirical", "priors=custom&weights=1,9,1", "map=body_mass"],
)
def test_cache_per_analysis_gives_same_result_as_empty_cache(tab, parameter, monkeypatch):
    default_slots = PenguinsDriver(f"tab={tab}").slots  # fills the cache for the other settings
    cached_slots = PenguinsDriver(f"tab={tab}&{parameter}").slots
    analysis = select_example_dataset("penguins", DEFAULT_PENGUIN_SETTINGS.feature_keys).analysis
    monkeypatch.setattr(analysis, "cache", ResultCache(max_bytes=8 << 20))
    assert PenguinsDriver(f"tab={tab}&{parameter}").slots == cached_slots != default_slots


def test_get_prior_mode_defaults_to_empirical_for_upload():
    frame = generate_frame(feature_count=4).assign(label=["rare"] * 6 + ["common"] * 54)
    driver, X = PenguinsDriver().upload_file(encode_csv(frame)), frame.iloc[:, :4]
    expected = GaussianNB(var_smoothing=0).fit(X, frame.label).predict_proba(X)
    assert driver.download_predictions()[["P(common)", "P(rare)"]].to_numpy() == pytest.approx(
        expected, abs=1e-9
    )
    assert driver.state.example_settings.prior_mode == "uniform"


def test_get_prior_mode_ignores_custom_weights_of_another_table():
    frame = (
        generate_frame(feature_count=2)
        .assign(kind=["rare"] * 6 + ["common"] * 54)
        .drop(columns=["site", "label"])
    )
    driver = PenguinsDriver().upload_file(encode_csv(generate_frame()))
    driver.dispatch(SelectPriorMode("custom"))
    driver.dispatch(SetClassWeight(driver.list_weight_keys()[0], "3"))
    driver.upload_file(encode_csv(frame), "other.csv")
    expected = PenguinsDriver().upload_file(encode_csv(frame)).download_predictions()
    assert driver.download_predictions().equals(expected)
    assert not driver.list_weight_keys()
