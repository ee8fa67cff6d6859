import random
import re
from dataclasses import fields

import pytest

from bayes_ui.framework.url_codec import parse_query, serialize_query
from bayes_ui.penguins.state import AnalysisSettings, PenguinsState, UploadState
from bayes_ui.penguins.url_keys import (
    URL_PARAMETERS,
    parse_client_state,
    parse_url_query,
    serialize_client_state,
    serialize_url_query,
)
from tests.support.penguins import PenguinsDriver


# Links like these are on slides. Add new ones, but never edit these.
@pytest.mark.parametrize(
    "url_query",
    [
        "features=body_mass,bill_depth&model=full&priors=custom&weights=1,0,2.5&ddof=1"
        "&bird=body_mass:4000,bill_depth:17.5&map=bill_depth,body_mass&tab=compare&days=0.1,0.2,0.3",
        "features=none&bird=none",
        "test=random&split_seed=3&rows=training&threshold=0.2&logistic=1",
        "shrinkage=0.5&of=gentoo&pair=adelie,gentoo&present=1",
    ],
)
def test_parse_url_query_round_trips_released_link(url_query):
    settings, warnings = parse_url_query(parse_query(url_query))
    assert not warnings
    assert serialize_query(serialize_url_query(settings)) == url_query


def test_parse_url_query_has_released_defaults():
    explicit_defaults = parse_query(
        "features=bill_length,bill_depth,flipper_length,body_mass&model=naive&priors=uniform&ddof=0"
        "&bird=flipper_length:193,bill_length:48&map=flipper_length,bill_length&tab=classify"
        "&days=0.7,0.2,0.6"
    )
    assert parse_url_query({}) == parse_url_query(explicit_defaults)


def test_url_parameters_cover_analysis_settings():
    field_names = {field.name for field in fields(AnalysisSettings)} - {"observes_default_row"}
    field_names -= {"holdout_column_key", "holdout_value_key"}  # only an upload has these
    assert {parameter.field for parameter in URL_PARAMETERS} == field_names


def test_parse_url_query_applies_or_reports_each_fuzzed_value():
    rng = random.Random(0)
    numbers = ["0", "1", "1", "-1", "0.5", "100", "1e-4", "1e4", "1e12", "-1e12", "1e-320", "1e999"]
    others = ["nan", "", "<b>", "none", "body_mass", "body_mass:1", "shared", "\0", "٣", "9" * 5000]
    for _ in range(400):
        parameters = rng.sample(URL_PARAMETERS, 8)
        query = {
            key: ",".join(rng.choices(numbers * 3 + others, k=rng.choice([1, 1, 2, 2, 3, 3, 11])))
            for key, _, _ in parameters
        }
        settings, warnings = parse_url_query(query)
        for key, field_name, codec in parameters:
            if not any(re.search(f" {key}[= ]", warning) for warning in warnings):
                assert getattr(settings, field_name) == codec.parse(query[key])


@pytest.mark.parametrize(
    "parameter",
    [
        "pair=adelie",
        "pair=adelie,adelie",
        "of=emu",
        "shrinkage=2",
        "bird=none:1",
        "own=1",
        "data=emu",
        "map=ld1,body_mass",
        "map=ld3",
    ],
)
def test_parse_url_query_reports_invalid_value_and_applies_others(parameter):
    driver = PenguinsDriver(f"{parameter}&model=full")
    assert parameter.partition("=")[0] in driver.get_text("url-warnings")
    assert (driver.state.settings.covariance, driver.state.use_uploaded_table) == ("full", False)


def test_serialize_client_state_round_trips_private_fields_outside_url():
    state = PenguinsState(
        use_uploaded_table=True,
        upload=UploadState(
            token="0f",
            file_name="a&b.csv",
            sheet="Spring",
            encoding="cp1252",
            decimal=",",
            target="c",
            forced_options=("decimal",),
            feature_choices=(("a", False), ("b", True)),
            keep_markers=True,
            rejection="full",
        ),
        upload_settings=AnalysisSettings(observation=(("b", 1.5),), density_feature_index=4),
        cleared_feature_keys=("a",),
        drafts=(("shrinkage", "x"),),
    )
    client_state = serialize_client_state(state)
    assert parse_client_state(client_state) == (state, [])
    assert not client_state.url_query
