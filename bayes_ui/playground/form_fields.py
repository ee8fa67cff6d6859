"""The values of the playground's form fields, and the state after text is entered in one.

Class 1's fields are m1-x, m1-y, s1-xx, s1-xy, s1-yy and p1, and so on for each class. The others
are probe-x, probe-y, threshold-1, threshold-2, cost, reject and seed.

Invalid text stays in its field as a draft. A covariance's three entries are validated as a group,
and so are the priors, so they can be typed in any order. An applied value is listed in
`typed_fields`, which stops a constraint, a rescaling of the priors or a moving anchor from
changing it.
"""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace

import numpy as np

from bayes_core import InputError
from bayes_ui.framework.form_fields import get_error_message, remove_drafts, set_draft
from bayes_ui.framework.number_parsing import format_field_value, parse_typed_number
from bayes_ui.markup.formatting import round_significant
from bayes_ui.playground.class_editing import set_priors
from bayes_ui.playground.class_parameters import (
    MAX_CLASSES,
    MEAN_LIMIT,
    Constraint,
    CovEntries,
    replace_item,
    validate_cov,
)
from bayes_ui.playground.state import COST_LIMITS, PROBE_LIMIT, SEED_LIMIT, PlaygroundState
from bayes_ui.playground.thresholds import ThresholdModel
from bayes_ui.playground.viewport_fitting import fit_viewport, reveal_typed_class

COV_SUFFIXES = "xx", "xy", "yy"
PRIOR_FIELDS = [f"p{index + 1}" for index in range(MAX_CLASSES)]
THRESHOLD_FIELDS = ["threshold-1", "threshold-2"]
_CLASS_INDICES = {str(index + 1): index for index in range(MAX_CLASSES)}
# The constraints to try, in order, when a covariance is typed under each constraint.
_CONSTRAINT_FALLBACKS: dict[Constraint, tuple[Constraint, ...]] = {
    "free": ("free",),
    "shared": ("shared", "free"),
    "diagonal": ("diagonal", "free"),
    "spherical": ("spherical", "shared", "free"),
}


def get_field_value(state: PlaygroundState, field_name: str) -> str | None:
    """Return the text of a field's applied value, or None if `state` has no such field."""
    prefix, _, suffix = field_name.partition("-")
    class_index = _parse_class_index(state, field_name)
    if class_index is not None and prefix[0] == "m" and suffix in ("x", "y"):
        return format_field_value(state.classes.means[class_index]["xy".index(suffix)])
    if class_index is not None and prefix[0] == "s" and suffix in COV_SUFFIXES:
        return format_field_value(state.classes.covs[class_index][COV_SUFFIXES.index(suffix)])
    if class_index is not None and field_name in PRIOR_FIELDS:
        tolerance = 1e-13 if state.is_multiclass else 0  # for the normalization of the weights
        return format_field_value(float(state.model.priors[class_index]), tolerance)
    if field_name in ("probe-x", "probe-y") and state.probe_point:
        return format_field_value(state.probe_point["xy".index(suffix)])
    if field_name in THRESHOLD_FIELDS:
        return _format_threshold(ThresholdModel(state), int(suffix) - 1)
    settings = {"cost": state.miss_cost, "reject": state.reject_threshold, "seed": state.seed}
    value = settings.get(field_name)
    return None if value is None else format_field_value(value)


def _format_threshold(thresholds: ThresholdModel, index: int) -> str | None:
    """Format a short decimal, such as a typed one, in full. Round any other position."""
    if index >= len(thresholds.positions):
        return None
    position = thresholds.positions[index]
    digits = thresholds.count_digits(position)
    short_digits = min(max(7, digits + 2), 13)
    short_decimal = round_significant(round(position, 9), short_digits)
    if round_significant(round(position, 12), min(short_digits + 4, 15)) == short_decimal:
        return format_field_value(short_decimal)
    return format_field_value(round_significant(position, digits))


def get_field_error(state: PlaygroundState, field_name: str) -> str:
    """Return why the drafts in a field's group are invalid, or "" if it has none."""
    if not _find_group_drafts(state, field_name):
        return ""
    return get_error_message(lambda: _apply_draft(state, field_name))


def set_field(state: PlaygroundState, field_name: str, text: str) -> PlaygroundState:
    """Apply `text` if it is valid, and otherwise keep it as the field's draft."""
    if get_field_value(state, field_name) is None:  # an earlier action removed the field
        return state
    after = _apply_valid_drafts(replace(state, drafts=set_draft(state.drafts, field_name, text)))
    return after if after.classes == state.classes else _restore_typed_thresholds(state, after)


def release_fields(state: PlaygroundState, field_names: Collection[str]) -> PlaygroundState:
    """Discard these fields' drafts, and remove the fields from `typed_fields`."""
    typed_fields = tuple(name for name in state.typed_fields if name not in field_names)
    drafts = remove_drafts(state.drafts, field_names)
    return replace(state, typed_fields=typed_fields, drafts=drafts)


def reconcile_fields(
    before: PlaygroundState, after: PlaygroundState, removed_index: int | None = None
) -> PlaygroundState:
    """Release each field whose value an action other than `SetField` has changed.

    `removed_index` is the index in `before` of the class that the action removed, if any.
    """
    if (after.classes, after.constraint) != (before.classes, before.constraint):
        after = replace(after, is_constraint_relaxed=False)
    if not after.typed_fields and not after.drafts:
        return after

    def get_new_name(field_name: str) -> str:
        return _renumber_field(before, field_name, removed_index)

    def is_unchanged(field_name: str) -> bool:
        new_value = get_field_value(after, get_new_name(field_name))
        return new_value == get_field_value(before, field_name)

    keeps_thresholds = after.classes != before.classes and removed_index not in before.focused_pair
    if keeps_thresholds:
        after = _restore_typed_thresholds(before, after)
    typed_fields = tuple(
        get_new_name(name)
        for name in after.typed_fields
        if (keeps_thresholds and name in THRESHOLD_FIELDS) or is_unchanged(name)
    )
    drafts = tuple(
        (get_new_name(name), text)
        for name, text in after.drafts
        if all(map(is_unchanged, _get_field_group(name)))
    )
    return _apply_valid_drafts(replace(after, typed_fields=typed_fields, drafts=drafts))


def _restore_typed_thresholds(before: PlaygroundState, after: PlaygroundState) -> PlaygroundState:
    """Move each typed threshold back to its position in `before`. Others follow their anchors."""
    typed_indices = [i for i, name in enumerate(THRESHOLD_FIELDS) if name in after.typed_fields]
    if not typed_indices:
        return after
    old, new = ThresholdModel(before), ThresholdModel(after)
    positions = {i: position for i, position in enumerate(old.positions) if i in typed_indices}
    if len(old.shift_indices) != len(new.shift_indices):
        # Match a single threshold with the one of two that is nearer the midpoint.
        by_shift_index = {old.shift_indices[i]: position for i, position in positions.items()}
        positions = {
            i: by_shift_index[shift_index]
            for i, shift_index in enumerate(new.shift_indices)
            if shift_index in by_shift_index
        }
    other_fields = (name for name in after.typed_fields if name not in THRESHOLD_FIELDS)
    typed_fields = *other_fields, *(THRESHOLD_FIELDS[i] for i in positions)
    return replace(new.set_positions(positions), typed_fields=typed_fields)


def _renumber_field(before: PlaygroundState, field_name: str, removed_index: int | None) -> str:
    """Return a field's name after a class is removed, or "" if the field was that class's."""
    index = _parse_class_index(before, field_name)
    if index is None or removed_index is None or index < removed_index:
        return field_name
    return "" if index == removed_index else field_name.replace(str(index + 1), str(index), 1)


def _parse_class_index(state: PlaygroundState, field_name: str) -> int | None:
    """Return the index of the class that a field belongs to, if `state` has that class."""
    index = _CLASS_INDICES.get(field_name.partition("-")[0][1:], MAX_CLASSES)
    return index if index < len(state.classes) else None


def _get_field_group(field_name: str) -> list[str]:
    """Return the fields that are validated together, including `field_name`."""
    prefix, _, suffix = field_name.partition("-")
    if suffix in COV_SUFFIXES:
        return [f"{prefix}-{entry}" for entry in COV_SUFFIXES]
    return PRIOR_FIELDS if field_name in PRIOR_FIELDS else [field_name]


def _find_group_drafts(state: PlaygroundState, field_name: str) -> list[str]:
    """Return the fields in `field_name`'s group that have a draft."""
    return [name for name in _get_field_group(field_name) if name in dict(state.drafts)]


def _apply_valid_drafts(state: PlaygroundState) -> PlaygroundState:
    for field_name, _ in state.drafts:
        # An earlier draft may have applied this one with its group, or removed its threshold.
        if field_name not in dict(state.drafts) or get_field_value(state, field_name) is None:
            continue
        group = _find_group_drafts(state, field_name)
        with suppress(InputError):  # the draft stays, and `get_field_error` reports the cause
            state = replace(
                _apply_draft(state, field_name),
                drafts=remove_drafts(state.drafts, group),
                typed_fields=tuple(dict.fromkeys([*state.typed_fields, *group])),
            )
    return remove_orphaned_drafts(state)


def remove_orphaned_drafts(state: PlaygroundState) -> PlaygroundState:
    """Discard each draft whose field `state` does not have."""
    orphans = [name for name, _ in state.drafts if get_field_value(state, name) is None]
    return replace(state, drafts=remove_drafts(state.drafts, orphans)) if orphans else state


def _apply_draft(state: PlaygroundState, field_name: str) -> PlaygroundState:
    """Apply the drafts in a field's group, or raise InputError."""
    suffix, class_index = field_name.partition("-")[2], _parse_class_index(state, field_name)
    if class_index is not None and suffix in COV_SUFFIXES:
        return _apply_cov_drafts(state, class_index)
    if field_name in PRIOR_FIELDS:
        return _apply_prior_drafts(state)
    text = dict(state.drafts)[field_name]
    if class_index is not None and suffix:
        value = parse_typed_number(text, -MEAN_LIMIT, MEAN_LIMIT)
        mean = replace_item(state.classes.means[class_index], "xy".index(suffix), value)
        state = replace(state, classes=state.classes.with_mean(class_index, *mean))
        return reveal_typed_class(state, mean)
    if field_name.startswith("probe") and state.probe_point:
        value = parse_typed_number(text, -PROBE_LIMIT, PROBE_LIMIT)
        x, y = replace_item(state.probe_point, "xy".index(suffix), value)
        state = replace(state, probe_point=(x, y))
        is_visible = state.viewport.contains((x, y))
        return state if is_visible else fit_viewport(state, extra_points=[(x, y)])
    if field_name in THRESHOLD_FIELDS:
        thresholds, index = ThresholdModel(state), int(suffix) - 1
        position = parse_typed_number(text, *thresholds.get_position_limits(index))
        return thresholds.set_positions({index: position})
    if field_name == "cost":
        return replace(state, miss_cost=parse_typed_number(text, *COST_LIMITS))
    if field_name == "reject":
        return replace(state, reject_threshold=parse_typed_number(text, 0, 1))
    seed = parse_typed_number(text, 0, SEED_LIMIT)
    if not seed.is_integer():
        raise InputError("The seed must be a whole number.")
    return replace(state, seed=int(seed))


def _apply_prior_drafts(state: PlaygroundState) -> PlaygroundState:
    """Set the drafted priors. With three or four classes, those typed earlier stay fixed too."""
    drafts, fixed_priors = dict(state.drafts), {}
    for index, prior in enumerate(state.model.priors.tolist()):
        if (name := PRIOR_FIELDS[index]) in drafts:
            fixed_priors[index] = parse_typed_number(drafts[name], 0, 1)
        elif name in state.typed_fields and state.is_multiclass:
            fixed_priors[index] = prior
    return set_priors(state, fixed_priors)


def _apply_cov_drafts(state: PlaygroundState, class_index: int) -> PlaygroundState:
    """Set one class's covariance, and relax the constraint if it would change a typed entry."""
    drafts, covs = dict(state.drafts), state.classes.covs
    field_names = {
        (index, entry_index): f"s{index + 1}-{suffix}"
        for index in range(len(covs))
        for entry_index, suffix in enumerate(COV_SUFFIXES)
    }
    new_entries = {
        entry_index: parse_typed_number(drafts[name])
        for (index, entry_index), name in field_names.items()
        if index == class_index and name in drafts
    }
    typed_entries = {
        (index, entry_index): covs[index][entry_index]
        for (index, entry_index), name in field_names.items()
        if name in state.typed_fields
    } | {(class_index, entry_index): value for entry_index, value in new_entries.items()}
    for constraint in _CONSTRAINT_FALLBACKS[state.constraint]:
        cov = _merge_cov_entries(covs[class_index], new_entries, constraint)
        try:
            validate_cov(cov)
        except InputError as error:
            if constraint == "free":
                raise InputError(f"Not applied yet, because {error}.") from None
            continue
        classes = state.classes.with_cov(class_index, cov, constraint)
        if all(classes.covs[i][j] == value for (i, j), value in typed_entries.items()):
            break
    is_relaxed = state.is_constraint_relaxed or constraint != state.constraint
    state = replace(state, classes=classes, constraint=constraint, is_constraint_relaxed=is_relaxed)
    gaussian = state.model.gaussians[class_index]
    return reveal_typed_class(state, gaussian.mean + np.outer([-1, 1], gaussian.sigma))


def _merge_cov_entries(
    cov: CovEntries, new_entries: dict[int, float], constraint: Constraint
) -> CovEntries:
    xx, xy, yy = (new_entries.get(index, entry) for index, entry in enumerate(cov))
    if constraint == "spherical":  # either variance sets both
        xx = yy = xx if 0 in new_entries else yy
    return xx, xy, yy
