import json
import random
import re
from dataclasses import fields, replace

import pytest

from bayes_ui.framework.url_codec import parse_query, serialize_query
from bayes_ui.playground.class_parameters import ClassParameters
from bayes_ui.playground.presets import PRESETS
from bayes_ui.playground.state import PlaygroundState
from bayes_ui.playground.url_keys import URL_PARAMETERS, parse_url_query, serialize_url_query
from tests.support.playground import create_preset_state, render_state

RELEASED_KEYS = (
    "m1 m2 m3 m4 s1 s2 s3 s4 p1 p name1 name2 name3 name4 cov pair colours xname yname view eye "
    "plain posterior probe pin ask present tab onto angle shift costs cost reject n seed many "
    "fit curve"
)
STATE_FIELDS = {field.name for field in fields(PlaygroundState)}


def parse_query_string(text):
    return parse_url_query(parse_query(text))


def test_url_parameters_have_released_keys():
    assert [parameter.key for parameter in URL_PARAMETERS] == [
        *RELEASED_KEYS.split(),
        "models",
        "moved",
        "sample_pair",
    ]


# Users' slides contain links like those in the "released" tests. Add links, but never edit one.
def test_parse_url_query_accepts_released_link():
    state, warnings = parse_query_string(
        "m1=-1,2.5&m2=1,0&s1=1,0.5,2&s2=1,0.5,2&p1=0.3&cov=shared&view=1,2,20&eye=1,-2,0.5&plain=1"
        "&probe=3,4&pin=-1,2,1,0,1,0,1,0.3,0,0.4,0.5&ask=1&present=1&tab=errors&onto=fisher"
        "&shift=-1,0.5&costs=1&cost=10&n=50&seed=7&many=1&curve=1"
    )
    assert not warnings
    assert state == PlaygroundState(
        ClassParameters(((-1, 2.5), (1, 0)), ((1, 0.5, 2), (1, 0.5, 2)), (0.3, 0.7)),
        pinned_classes=ClassParameters(((-1, 2), (1, 0)), ((1, 0, 1), (0.3, 0, 0.4)), (0.5, 0.5)),
        constraint="shared",
        center_and_width=(1, 2, 20),
        camera_eye=(1, -2, 0.5),
        show_plain_density=True,
        probe_point=(3, 4),
        is_answer_hidden=True,
        is_presenting=True,
        tab="errors",
        projection_direction="fisher",
        threshold_shifts=(-1, 0.5),
        use_costs=True,
        miss_cost=10,
        sample_size=50,
        seed=7,
        show_repeated_fits=True,
        show_learning_curve=True,
    )
    assert parse_query_string(serialize_query(serialize_url_query(state))) == (state, [])


def test_parse_url_query_accepts_released_four_class_link():
    query = (
        "m1=-1,2&m2=1,0&m3=0,-2&m4=3,3&s1=1,0,1&s2=1,0,1&s3=2,1,2&s4=1,0,1&p=1,1,2,0"
        "&name1=A+%26+B&name3=%E4%BC%81%E9%B5%9D&pair=1,3&colours=3,1,2,9&xname=Length&yname=Depth"
        "&view=0,0,12&posterior=1&pin=0,0,1,1,2,2,1,0,1,1,0,1,2,0,2,1,2,3&reject=0.8&fit=naive"
    )
    state, warnings = parse_query_string(query)
    assert not warnings
    assert state.model.priors.tolist() == [0.25, 0.25, 0.5, 0]
    assert (state.class_names, state.focused_pair, state.reject_threshold) == (
        ("A & B", "", "企鵝", ""),
        (0, 2),
        0.8,
    )
    assert state.pinned_classes == ClassParameters(
        ((0, 0), (1, 1), (2, 2)), ((1, 0, 1),) * 2 + ((2, 0, 2),), (1, 2, 3)
    )
    assert serialize_query(serialize_url_query(state)) == query


def test_parse_url_query_infers_class_count_and_priors():
    assert parse_query_string("m3=0,1") == parse_query_string("m3=0,1&s3=1,0,1&p=1,1,1")
    assert parse_query_string("m3=0,1&cov=shared&s1=2,1,2")[0].classes.covs == ((2, 1, 2),) * 3
    assert parse_query_string("p=1,3") == parse_query_string("p1=0.25")


def test_parse_url_query_has_released_defaults():
    assert parse_query_string("") == parse_query_string(
        "m1=-1,2&m2=1,0&s1=1,0,1&s2=1,0,1&p1=0.5&cov=free&view=0,0,12&plain=0&ask=0&present=0"
        "&tab=why&onto=means&shift=0.6,0&costs=0&cost=4&n=20&seed=0&many=0&curve=0"
    )


def test_url_parameters_cover_public_state_fields():
    private_fields = {"handle_angles", "drafts", "typed_fields", "is_constraint_relaxed"}
    unmapped_fields = STATE_FIELDS - {parameter.field for parameter in URL_PARAMETERS}
    assert unmapped_fields == {"classes", "class_names", *private_fields}


@pytest.mark.parametrize("name", PRESETS)
def test_serialize_url_query_round_trips_presets(name):
    state = create_preset_state(name)
    assert parse_query_string(serialize_query(serialize_url_query(state))) == (state, [])


@pytest.mark.parametrize(
    "invalid",
    [
        "m1=1",
        "m1=1000001,0",
        "m1=nan,0",
        "s1=1,1,1",
        "s1=0,0,1",
        "s2=1e9,0,1",
        "angle=400",
        "p1=2",
        "p1=",
        "n=2.5",
        "n=100000",
        "cov=round",
        "view=0,0,0",
        "pin=0,0,0,0,1,5,1,1,0,1,0.5",
        "mu=3",
        "m4=1,1",
        "s3=1,0,1",
        "p=1,2,3",
        "p=0,0",
        "pair=1,3",
        "pair=2,2",
        "reject=2",
    ],
)
def test_parse_url_query_reports_invalid_value_and_applies_others(invalid):
    state, (warning,) = parse_query_string(f"{invalid}&m2=3,3&utm_source=slides")
    assert invalid.partition("=")[0] in warning
    assert state == parse_query_string("m2=3,3")[0]


def test_parse_url_query_accepts_handwritten_values():
    classes = parse_query_string("m1=−2, 1&s1=0.0001,0.99,10000")[0].classes
    assert (classes.means[0], classes.covs[0]) == ((-2, 1), (1e-4, 0.99, 1e4))
    assert parse_query_string("cov=Shared&s2=2,1,2")[0].classes.covs[0] == (2, 1, 2)
    state, (warning,) = parse_query_string("cov=diagonal&s2=2,1,2")
    assert state == replace(parse_query_string("s2=2,1,2")[0], constraint="free")
    assert "cov=diagonal" in warning


def test_parse_url_query_applies_or_reports_each_fuzzed_value():
    rng = random.Random(0)
    numbers = ["0", "1", "1", "-1", "0.5", "100", "1e-4", "1e4", "1e12", "-1e12", "1e-320", "1e999"]
    other_parts = ["nan", "", "<b>", "none", "body_mass:1", "shared", "\0", "٣", "9" * 5000]
    parts, part_counts = numbers * 3 + other_parts, [1, 1, 2, 2, 3, 3, 11]
    for _ in range(400):
        parameters = rng.sample(URL_PARAMETERS, 8)
        query = {
            key: ",".join(rng.choices(parts, k=rng.choice(part_counts))) for key, _, _ in parameters
        }
        state, warnings = parse_url_query(query)
        for key, field_name, codec in parameters:
            is_ignored = any(re.search(f" {key}[= ]", warning) for warning in warnings)
            if field_name in STATE_FIELDS and not is_ignored:
                assert getattr(state, field_name) == codec.parse(query[key])
        assert parse_url_query(serialize_url_query(state)) == (state, [])
        unnamed = replace(state, class_names=("",) * 4, x_label="x", y_label="y")
        slots = render_state(unnamed, max_step_count=0).slots
        assert not re.search(r"\b(nan|inf)\b", json.dumps(slots))
