"""Converts the penguins page's state to and from its URL query and its private query strings.

docs/links.md documents the keys of `URL_PARAMETERS`.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import get_args

from bayes_core import InputError
from bayes_ui.framework.form_fields import parse_drafts, serialize_drafts
from bayes_ui.framework.protocol import ClientState
from bayes_ui.framework.url_codec import (
    FLAG_CODEC,
    MODEL_CODEC,
    Codec,
    Query,
    UrlParameter,
    create_choice_codec,
    create_float_codec,
    create_integer_codec,
    create_numbers_codec,
    parse_numbers,
    parse_parameters,
    parse_query,
    serialize_numbers,
    serialize_parameters,
    serialize_query,
)
from bayes_ui.framework.validation import MAX_TEXT_LENGTH
from bayes_ui.penguins.examples import EXAMPLES
from bayes_ui.penguins.map_axes import list_discriminant_keys
from bayes_ui.penguins.state import (
    DEFAULT_UPLOAD_SETTINGS,
    MAX_CLASS_WEIGHT,
    MAX_MEASUREMENT,
    MAX_SPLIT_SEED,
    THRESHOLD_LIMITS,
    URL_HOLDOUT_MODES,
    AnalysisSettings,
    HoldoutMode,
    Keys,
    PenguinsState,
    PriorMode,
    Rejection,
    RowSet,
    Tab,
    UploadState,
    ValuesByKey,
)

_DEFAULT_STATE = PenguinsState()
_TEXT_CODEC = Codec(lambda text: text[:MAX_TEXT_LENGTH])


def _create_keys_codec(key_codec: Codec, noun: str, min_count: int = 0) -> Codec:
    """Create a codec for "a,b" or "none". Error messages call a key a `noun`."""

    def parse_keys(text: str) -> Keys:
        keys = tuple(map(key_codec.parse, text.split(","))) if text != "none" else ()
        if len(set(keys)) < len(keys):
            raise InputError(f"it names a {noun} twice")
        if len(keys) < min_count:
            raise InputError(f"it must name at least {min_count}")
        return keys

    return Codec(parse_keys, lambda keys: ",".join(keys) or "none")


def _create_values_codec(key_codec: Codec, low: float, high: float) -> Codec:
    """Create a codec for "a:1,b:2" or "none", with values from `low` to `high`."""
    keys_codec = _create_keys_codec(key_codec, "measurement", 1)

    def parse_values(text: str) -> ValuesByKey:
        if text == "none":
            return ()
        keys, _, numbers = zip(*(part.partition(":") for part in text.split(",")), strict=True)
        values = parse_numbers(",".join(numbers), None, low, high)
        return tuple(zip(keys_codec.parse(",".join(keys)), values, strict=True))

    def serialize_values(values: ValuesByKey) -> str:
        return ",".join(f"{key}:{serialize_numbers([value])}" for key, value in values) or "none"

    return Codec(parse_values, serialize_values)


def _create_settings_parameters(
    feature_codec: Codec,
    class_codec: Codec,
    weights_codec: Codec,
    axes_codec: Codec,
    holdout_modes: tuple[HoldoutMode, ...] = URL_HOLDOUT_MODES,
) -> tuple[UrlParameter, ...]:
    """Create the table for `AnalysisSettings`, given the codecs of one data set's keys."""
    features_codec = _create_keys_codec(feature_codec, "measurement")
    observation_codec = _create_values_codec(feature_codec, -MAX_MEASUREMENT, MAX_MEASUREMENT)
    return (
        UrlParameter("features", "feature_keys", features_codec),
        UrlParameter("model", "covariance", MODEL_CODEC),
        UrlParameter("priors", "prior_mode", create_choice_codec(get_args(PriorMode))),
        UrlParameter("weights", "custom_weights", weights_codec),
        UrlParameter("ddof", "ddof", create_integer_codec(0, 1)),
        UrlParameter("shrinkage", "shrinkage", create_float_codec(0, 1)),
        UrlParameter("bird", "observation", observation_codec),
        UrlParameter("map", "preferred_axis_keys", axes_codec),
        UrlParameter("tab", "tab", create_choice_codec(get_args(Tab))),
        UrlParameter("days", "example_probabilities", create_numbers_codec(3, 0, 1)),
        UrlParameter("of", "covariance_class_key", class_codec),
        UrlParameter("test", "holdout_mode", create_choice_codec(holdout_modes)),
        UrlParameter("split_seed", "split_seed", create_integer_codec(0, MAX_SPLIT_SEED)),
        UrlParameter("rows", "shown_rows", create_choice_codec(get_args(RowSet))),
        UrlParameter("threshold", "threshold", create_float_codec(*THRESHOLD_LIMITS)),
        UrlParameter("logistic", "show_logistic", FLAG_CODEC),
        UrlParameter("densities", "density_feature_index", create_integer_codec(0, 1000)),
        UrlParameter("matrix", "is_scatter_matrix_shown", FLAG_CODEC),
        UrlParameter("pair", "export_class_keys", _create_keys_codec(class_codec, "class", 2)),
        UrlParameter("present", "is_presenting", FLAG_CODEC),
    )


_EXAMPLE_PARAMETER = UrlParameter("data", "example_name", create_choice_codec(tuple(EXAMPLES)))


@cache
def _create_example_parameters(example_name: str) -> tuple[UrlParameter, ...]:
    example = EXAMPLES[example_name]
    feature_keys, class_keys = example.feature_keys, example.class_keys

    def parse_weights(text: str) -> ValuesByKey:
        weights = parse_numbers(text, len(class_keys), 0, MAX_CLASS_WEIGHT)
        return tuple(zip(class_keys, weights, strict=True))

    def serialize_weights(weights: ValuesByKey) -> str:
        return serialize_numbers(dict(weights).get(key, 1.0) for key in class_keys)

    discriminant_keys = list_discriminant_keys(len(feature_keys), len(class_keys))
    axis_keys_codec = _create_keys_codec(
        create_choice_codec(feature_keys + discriminant_keys), "measurement"
    )

    def parse_axis_keys(text: str) -> Keys:
        keys: Keys = axis_keys_codec.parse(text)
        if len({key in feature_keys for key in keys}) > 1:
            raise InputError("it must name either measurements or discriminant axes, not both")
        return keys

    return _EXAMPLE_PARAMETER, *_create_settings_parameters(
        create_choice_codec(feature_keys),
        create_choice_codec(class_keys),
        Codec(parse_weights, serialize_weights),
        Codec(parse_axis_keys, axis_keys_codec.serialize),
    )


URL_PARAMETERS = _create_example_parameters("penguins")  # every example has the same keys

# The remaining tables share `ClientState.tab_state`, so their keys must be distinct.
_UPLOAD_SETTINGS_PARAMETERS = (
    *_create_settings_parameters(
        _TEXT_CODEC,
        _TEXT_CODEC,
        _create_values_codec(_TEXT_CODEC, 0, MAX_CLASS_WEIGHT),
        _create_keys_codec(_TEXT_CODEC, "measurement"),
        get_args(HoldoutMode),
    ),
    UrlParameter("test_column", "holdout_column_key", _TEXT_CODEC),
    UrlParameter("test_value", "holdout_value_key", _TEXT_CODEC),
)
_CLEARED_PARAMETERS = (
    UrlParameter("cleared", "cleared_feature_keys", _create_keys_codec(_TEXT_CODEC, "measurement")),
)
_FRACTIONS_CODEC = _create_values_codec(_TEXT_CODEC, 0, 1)
_FEATURE_CHOICES_CODEC = Codec(
    lambda text: tuple((key, bool(value)) for key, value in _FRACTIONS_CODEC.parse(text)),
    _FRACTIONS_CODEC.serialize,
)
_UPLOAD_PARAMETERS = (
    UrlParameter("name", "file_name", _TEXT_CODEC),
    UrlParameter("sheet", "sheet", _TEXT_CODEC),
    UrlParameter("encoding", "encoding", _TEXT_CODEC),
    UrlParameter("decimal", "decimal", _TEXT_CODEC),
    UrlParameter("target", "target", _TEXT_CODEC),
    UrlParameter("markers", "keep_markers", FLAG_CODEC),
    UrlParameter("forced_options", "forced_options", _create_keys_codec(_TEXT_CODEC, "option")),
    UrlParameter("feature_choices", "feature_choices", _FEATURE_CHOICES_CODEC),
    UrlParameter("rejection", "rejection", create_choice_codec(get_args(Rejection))),
)
_TEST_FILE_PARAMETERS = tuple(p._replace(key=f"test_file_{p.key}") for p in _UPLOAD_PARAMETERS)


def parse_url_query(query: Mapping[str, str]) -> tuple[AnalysisSettings, list[str]]:
    """Return an example's settings, and warnings about the parameters that were ignored."""
    name = parse_parameters([_EXAMPLE_PARAMETER], query)[0].get("example_name", "penguins")
    values, warnings = parse_parameters(_create_example_parameters(name), query)
    if "observation" in values:
        values["observes_default_row"] = False
    return replace(EXAMPLES[name].default_settings, **values), warnings


def serialize_url_query(settings: AnalysisSettings) -> Query:
    name = settings.example_name
    defaults = replace(EXAMPLES[name].default_settings, example_name="penguins")
    # Without `bird=none`, a link whose measurements were all cleared would open on the default row.
    required_keys = (
        ("bird",) if settings.observes_default_row != defaults.observes_default_row else ()
    )
    return serialize_parameters(_create_example_parameters(name), settings, defaults, required_keys)


def parse_client_state(client_state: ClientState) -> tuple[PenguinsState, list[str]]:
    example_settings, warnings = parse_url_query(parse_query(client_state.url_query))
    tab_query = parse_query(client_state.tab_state)
    upload_values, _ = parse_parameters(_UPLOAD_PARAMETERS, tab_query)
    test_file_values, _ = parse_parameters(_TEST_FILE_PARAMETERS, tab_query)
    settings_values, _ = parse_parameters(_UPLOAD_SETTINGS_PARAMETERS, tab_query)
    cleared_values, _ = parse_parameters(_CLEARED_PARAMETERS, tab_query)
    state = PenguinsState(
        example_settings=example_settings,
        use_uploaded_table=client_state.use_uploaded_table,
        upload=UploadState(client_state.upload_token, **upload_values),
        test_file=UploadState(client_state.test_file_token, **test_file_values),
        upload_settings=replace(DEFAULT_UPLOAD_SETTINGS, **settings_values),
        drafts=parse_drafts(parse_query(client_state.private_state)),
        **cleared_values,
    )
    return state, warnings


def serialize_client_state(state: PenguinsState) -> ClientState:
    """Put the upload and its settings in `tab_state`, so that Back never discards them."""
    tab_query = (
        serialize_parameters(_CLEARED_PARAMETERS, state, _DEFAULT_STATE)
        | serialize_parameters(_UPLOAD_PARAMETERS, state.upload, _DEFAULT_STATE.upload)
        | serialize_parameters(_TEST_FILE_PARAMETERS, state.test_file, _DEFAULT_STATE.test_file)
        | serialize_parameters(
            _UPLOAD_SETTINGS_PARAMETERS, state.upload_settings, DEFAULT_UPLOAD_SETTINGS
        )
    )
    return ClientState(
        url_query=serialize_query(serialize_url_query(state.example_settings)),
        private_state=serialize_query(serialize_drafts(state.drafts)),
        tab_state=serialize_query(tab_query),
        upload_token=state.upload.token,
        test_file_token=state.test_file.token,
        use_uploaded_table=state.use_uploaded_table,
    )
