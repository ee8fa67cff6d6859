"""Maps the playground's URL keys to its state's fields. docs/links.md documents the keys."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, get_args

from bayes_core import InputError
from bayes_ui.framework.url_codec import (
    FLAG_CODEC,
    NAME_CODEC,
    Codec,
    Query,
    UrlParameter,
    create_choice_codec,
    create_float_codec,
    create_integer_codec,
    create_numbers_codec,
    parse_numbers,
    parse_parameters,
    serialize_numbers,
    serialize_parameters,
)
from bayes_ui.playground.class_parameters import (
    CONSTRAINT_NAMES,
    IDENTITY_COV,
    MAX_CLASSES,
    MEAN_LIMIT,
    SHARED_CONSTRAINTS,
    ClassParameters,
    CovEntries,
    validate_cov,
)
from bayes_ui.playground.moved_points import MOVED_POINTS_CODEC
from bayes_ui.playground.sample_models import SAMPLE_MODEL_CODEC, SHOWN_MODELS_CODEC
from bayes_ui.playground.state import (
    CAMERA_EYE_LIMIT,
    COST_LIMITS,
    PROBE_LIMIT,
    SAMPLE_SIZE_LIMITS,
    SEED_LIMIT,
    SHIFT_LIMIT,
    TABS,
    VIEWPORT_WIDTH_LIMITS,
    PlaygroundState,
    ProjectionDirection,
)
from bayes_ui.playground.viewport_fitting import compute_min_width, fit_viewport

_CLASS_NUMBERS = range(1, MAX_CLASSES + 1)
_DEFAULT_STATE = PlaygroundState()


def _parse_cov(text: str) -> CovEntries:
    xx, xy, yy = parse_numbers(text, 3, -math.inf, math.inf)
    validate_cov((xx, xy, yy))
    return xx, xy, yy


def _parse_prior_weights(text: str) -> tuple[float, ...]:
    weights = parse_numbers(text, None, 0, 1e12)
    if not any(weights):
        raise InputError("at least one weight must be above 0")
    return weights


def _parse_indices(text: str, count: int | None, max_number: int) -> tuple[int, ...]:
    """Parse distinct 1-based integers as 0-based indices."""
    numbers = parse_numbers(text, count, 1, max_number)
    if len({int(number) for number in numbers if number.is_integer()}) < len(numbers):
        raise InputError("its numbers must be whole, and different")
    return tuple(int(number) - 1 for number in numbers)


def _serialize_indices(indices: tuple[int, ...]) -> str:
    return ",".join(str(index + 1) for index in indices)


def _parse_pair(text: str) -> tuple[int, ...]:
    return tuple(sorted(_parse_indices(text, 2, MAX_CLASSES)))


def _parse_color_indices(text: str) -> tuple[int, ...]:
    return complete_color_indices(_parse_indices(text, None, 100))


def complete_color_indices(color_indices: tuple[int, ...]) -> tuple[int, ...]:
    """Pad to `MAX_CLASSES` with unused colors, for the classes that may be added."""
    return tuple(dict.fromkeys([*color_indices, *_DEFAULT_STATE.color_indices]))[:MAX_CLASSES]


def _parse_center_and_width(text: str) -> tuple[float, ...]:
    x, y, width = parse_numbers(text, 3, -VIEWPORT_WIDTH_LIMITS[1], VIEWPORT_WIDTH_LIMITS[1])
    if width < (min_width := compute_min_width(x, y)):
        raise InputError(f"the third number, the width, must be at least {min_width:g}")
    return x, y, width


def _parse_camera_eye(text: str) -> tuple[float, ...]:
    eye = parse_numbers(text, 3, -CAMERA_EYE_LIMIT, CAMERA_EYE_LIMIT)
    if not any(eye):
        raise InputError("the camera cannot sit at the centre")
    return eye


def _parse_pinned_classes(text: str) -> ClassParameters:
    """Parse the values of the keys m1…, s1…, and p1 or p, concatenated in that order."""
    parts = text.split(",")
    class_count = {11: 2, 18: 3, 24: 4}.get(len(parts))
    if class_count is None:
        raise InputError("it must be 11 numbers, or 18 or 24 for more classes")

    def pop_parts(count: int) -> str:
        return ",".join(parts.pop(0) for _ in range(count))

    query = {f"m{number}": pop_parts(2) for number in _CLASS_NUMBERS[:class_count]}
    query |= {f"s{number}": pop_parts(3) for number in _CLASS_NUMBERS[:class_count]}
    query["p1" if class_count == 2 else "p"] = pop_parts(len(parts))
    values = {
        name: codec.parse(query[key]) for key, name, codec in _CLASS_PARAMETERS if key in query
    }
    return _build_classes(values, [])


def _serialize_pinned_classes(classes: ClassParameters) -> str:
    return ",".join(_serialize_classes(classes).values())


_MEAN_CODEC = create_numbers_codec(2, -MEAN_LIMIT, MEAN_LIMIT)
_PAIR_CODEC = Codec(_parse_pair, _serialize_indices)
_COV_CODEC = Codec(_parse_cov, serialize_numbers)
# A tab's keyword is its name, except that released links use "why" for the Shape tab.
_TAB_CODEC = create_choice_codec({"why" if tab == "shape" else tab: tab for tab in TABS})
_DIRECTION_CODEC = create_choice_codec(get_args(ProjectionDirection.__value__))

# These values are combined into the field `classes`, by `_build_classes`.
_CLASS_PARAMETERS = (
    *(UrlParameter(f"m{number}", f"mean_{number}", _MEAN_CODEC) for number in _CLASS_NUMBERS),
    *(UrlParameter(f"s{number}", f"cov_{number}", _COV_CODEC) for number in _CLASS_NUMBERS),
    UrlParameter("p1", "first_prior", create_float_codec(0, 1)),
    UrlParameter("p", "prior_weights", Codec(_parse_prior_weights, serialize_numbers)),
)
# These values are combined into the field `class_names`.
_NAME_PARAMETERS = tuple(
    UrlParameter(f"name{number}", f"class_name_{number}", NAME_CODEC) for number in _CLASS_NUMBERS
)
# Each of these is one field of the state. A URL lists them in this order.
_SETTING_PARAMETERS = (
    UrlParameter("cov", "constraint", create_choice_codec(tuple(CONSTRAINT_NAMES))),
    UrlParameter("pair", "focused_pair", _PAIR_CODEC),
    UrlParameter("colours", "color_indices", Codec(_parse_color_indices, _serialize_indices)),
    UrlParameter("xname", "x_label", NAME_CODEC),
    UrlParameter("yname", "y_label", NAME_CODEC),
    UrlParameter("view", "center_and_width", Codec(_parse_center_and_width, serialize_numbers)),
    UrlParameter("eye", "camera_eye", Codec(_parse_camera_eye, serialize_numbers)),
    UrlParameter("plain", "show_plain_density", FLAG_CODEC),
    UrlParameter("posterior", "show_posterior", FLAG_CODEC),
    UrlParameter("probe", "probe_point", create_numbers_codec(2, -PROBE_LIMIT, PROBE_LIMIT)),
    UrlParameter("pin", "pinned_classes", Codec(_parse_pinned_classes, _serialize_pinned_classes)),
    UrlParameter("ask", "is_answer_hidden", FLAG_CODEC),
    UrlParameter("present", "is_presenting", FLAG_CODEC),
    UrlParameter("tab", "tab", _TAB_CODEC),
    UrlParameter("onto", "projection_direction", _DIRECTION_CODEC),
    UrlParameter("angle", "projection_angle", create_float_codec(-360, 360)),
    UrlParameter("shift", "threshold_shifts", create_numbers_codec(2, -SHIFT_LIMIT, SHIFT_LIMIT)),
    UrlParameter("costs", "use_costs", FLAG_CODEC),
    UrlParameter("cost", "miss_cost", create_float_codec(*COST_LIMITS)),
    UrlParameter("reject", "reject_threshold", create_float_codec(0, 1)),
    UrlParameter("n", "sample_size", create_integer_codec(*SAMPLE_SIZE_LIMITS)),
    UrlParameter("seed", "seed", create_integer_codec(0, SEED_LIMIT)),
    UrlParameter("many", "show_repeated_fits", FLAG_CODEC),
    UrlParameter("fit", "repeated_model", SAMPLE_MODEL_CODEC),
    UrlParameter("curve", "show_learning_curve", FLAG_CODEC),
    UrlParameter("models", "shown_models", SHOWN_MODELS_CODEC),
    UrlParameter("moved", "moved_points", MOVED_POINTS_CODEC),
    UrlParameter("sample_pair", "sample_pair", _PAIR_CODEC),
)
URL_PARAMETERS = _CLASS_PARAMETERS + _NAME_PARAMETERS + _SETTING_PARAMETERS


def parse_url_query(query: Mapping[str, str]) -> tuple[PlaygroundState, list[str]]:
    """Return the state, and a warning for each parameter that was ignored."""
    values, warnings = parse_parameters(URL_PARAMETERS, query)
    classes = _build_classes(values, warnings)
    class_names = tuple(values.get(parameter.field, "") for parameter in _NAME_PARAMETERS)
    settings = {name: values[name] for _, name, _ in _SETTING_PARAMETERS if name in values}
    state = PlaygroundState(classes, class_names=class_names, **settings)
    if classes.with_constraint(state.constraint) != classes:
        warnings.append(
            f"The link's cov={state.constraint} was ignored: its covariances do not obey it."
        )
        state = replace(state, constraint="free")
    if (last_index := state.focused_pair[1]) >= len(classes):
        warnings.append(f"The link's pair was ignored: there is no class {last_index + 1}.")
        state = replace(state, focused_pair=_DEFAULT_STATE.focused_pair)
    if (last_index := state.stream_pair[1]) >= len(classes):
        warnings.append(f"The link's sample_pair was ignored: there is no class {last_index + 1}.")
        state = replace(state, sample_pair=None)
    if state.moved_points and (last_index := state.moved_points[-1].class_index) >= len(classes):
        warnings.append(f"The link's moved was ignored: there is no class {last_index + 1}.")
        state = replace(state, moved_points=())
    return state if "center_and_width" in values else fit_viewport(state), warnings


def serialize_url_query(state: PlaygroundState) -> Query:
    """Serialize the classes, the viewport, and each setting that is not at its default."""
    named_keys = zip(_NAME_PARAMETERS, state.class_names, strict=True)
    names = {parameter.key: name for parameter, name in named_keys if name}
    settings = serialize_parameters(
        _SETTING_PARAMETERS, state, _DEFAULT_STATE, required_keys=("view",)
    )
    return _serialize_classes(state.classes) | names | settings


def _build_classes(values: Mapping[str, Any], warnings: list[str]) -> ClassParameters:
    """Combine the parsed means, covariances and priors, appending to `warnings`."""
    class_count = 2 if "mean_3" not in values else 3 if "mean_4" not in values else 4
    for number in _CLASS_NUMBERS[class_count:]:
        for key, name in (f"m{number}", f"mean_{number}"), (f"s{number}", f"cov_{number}"):
            if name in values:
                warnings.append(f"The link's {key} was ignored: it gives no m{class_count + 1}.")
    numbers = _CLASS_NUMBERS[:class_count]
    default_means = dict(zip(("mean_1", "mean_2"), _DEFAULT_STATE.classes.means, strict=True))
    means = tuple({**default_means, **values}[f"mean_{number}"] for number in numbers)
    # Under a shared constraint, a URL needs to give the covariance of only one class.
    given_covs = {values[f"cov_{number}"] for number in numbers if f"cov_{number}" in values}
    is_shared = values.get("constraint") in SHARED_CONSTRAINTS and len(given_covs) == 1
    default_cov = given_covs.pop() if is_shared else IDENTITY_COV
    covs = tuple(values.get(f"cov_{number}", default_cov) for number in numbers)
    classes = ClassParameters(means, covs)

    weights, first_prior = values.get("prior_weights"), values.get("first_prior")
    if weights and len(weights) != class_count:
        warnings.append(
            f"The link's p was ignored: it must give {class_count} weights, one for a class."
        )
        weights = None
    if first_prior is not None and (weights or class_count > 2):
        warnings.append("The link's p1 was ignored: here p gives each class's weight.")
    elif first_prior is not None:
        return replace(classes, weights=(first_prior, 1 - first_prior))
    return classes.with_weights(weights or (1.0,) * class_count)


def _serialize_classes(classes: ClassParameters) -> Query:
    query = {f"m{number}": serialize_numbers(mean) for number, mean in enumerate(classes.means, 1)}
    query |= {f"s{number}": serialize_numbers(cov) for number, cov in enumerate(classes.covs, 1)}
    if len(classes) == 2:
        return query | {"p1": serialize_numbers(classes.weights[:1])}
    return query | {"p": serialize_numbers(classes.weights)}
