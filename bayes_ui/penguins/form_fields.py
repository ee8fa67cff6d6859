"""Applies the text of the penguins page's number fields to the state."""

from dataclasses import replace

from bayes_core import InputError
from bayes_ui.framework.form_fields import remove_drafts, set_draft
from bayes_ui.framework.number_parsing import parse_typed_number
from bayes_ui.penguins.state import MAX_CLASS_WEIGHT, MAX_MEASUREMENT, MAX_SPLIT_SEED, PenguinsState

# A field's name is a prefix followed by a feature's or class's key, or else a `*_FIELD`.
MEASUREMENT_PREFIX, WEIGHT_PREFIX, SHRINKAGE_FIELD = "measurement-", "weight-", "shrinkage"
SPLIT_SEED_FIELD = "split_seed"


def submit_field(state: PenguinsState, field_name: str, text: str) -> PenguinsState:
    """Apply `text` if it is valid, and otherwise store it as the field's draft."""
    try:
        return discard_draft(apply_field_text(state, field_name, text), field_name)
    except InputError:
        return replace(state, drafts=set_draft(state.drafts, field_name, text))


def discard_draft(state: PenguinsState, field_name: str) -> PenguinsState:
    return replace(state, drafts=remove_drafts(state.drafts, [field_name]))


def apply_field_text(state: PenguinsState, field_name: str, text: str) -> PenguinsState:
    """Raise InputError for invalid text. Blank text unsets a measurement or the shrinkage."""
    settings, key = state.settings, field_name.partition("-")[2]
    if field_name.startswith(MEASUREMENT_PREFIX):
        value = _parse_optional_number(text, -MAX_MEASUREMENT, MAX_MEASUREMENT)
        if value is None and state.use_uploaded_table and key not in state.cleared_feature_keys:
            state = replace(state, cleared_feature_keys=(*state.cleared_feature_keys, key))
        return state.with_settings(settings.with_measurement(key, value))
    if field_name.startswith(WEIGHT_PREFIX):
        weight = parse_typed_number(text, 0, MAX_CLASS_WEIGHT)
        weights = dict(settings.custom_weights) | {key: weight}
        return state.with_settings(replace(settings, custom_weights=tuple(weights.items())))
    if field_name == SPLIT_SEED_FIELD:
        if not (seed := parse_typed_number(text, 0, MAX_SPLIT_SEED)).is_integer():
            raise InputError("Type a whole number.")
        return state.with_settings(replace(settings, split_seed=int(seed)))
    return state.with_settings(replace(settings, shrinkage=_parse_optional_number(text, 0, 1)))


def _parse_optional_number(text: str, low: float, high: float) -> float | None:
    return parse_typed_number(text, low, high) if text.strip() else None
