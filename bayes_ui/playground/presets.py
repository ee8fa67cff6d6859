"""The named example states in the toolbar."""

from dataclasses import replace

from bayes_ui.playground.class_parameters import (
    IDENTITY_COV,
    ClassParameters,
    Constraint,
    CovEntries,
    Point,
)
from bayes_ui.playground.state import MovedPoint, PlaygroundState
from bayes_ui.playground.viewport_fitting import fit_viewport

_CORRELATED_COVS = ((0.5, 0.3, 0.5),) * 2
# A preset replaces these fields. It keeps the pin, the probe and the tabs' settings, except that
# a preset with moved points also replaces `_SAMPLE_FIELDS`.
_PRESET_FIELDS = (
    *("classes", "constraint", "focused_pair", "sample_pair", "class_names", "color_indices"),
    *("x_label", "y_label", "handle_angles", "drafts", "typed_fields", "moved_points"),
)
_SAMPLE_FIELDS = "tab", "sample_size", "seed", "shown_models"


def _create_two_class_state(
    means: tuple[Point, ...] = ((-1, 2), (1, 0)),
    covs: tuple[CovEntries, ...] = (IDENTITY_COV, IDENTITY_COV),
    first_prior: float = 0.5,
    constraint: Constraint = "free",
) -> PlaygroundState:
    return PlaygroundState(ClassParameters(means, covs, (first_prior, 1 - first_prior)), constraint)


PRESETS = {
    "Linear": _create_two_class_state(constraint="spherical"),
    "Shifted": _create_two_class_state(first_prior=3 / 11, constraint="spherical"),
    "Rotated": _create_two_class_state(((-1, 1), (1, 0)), _CORRELATED_COVS, constraint="shared"),
    "Ellipse": _create_two_class_state(covs=(IDENTITY_COV, (0.3, 0, 0.4))),
    "Hyperbola": _create_two_class_state(covs=((0.1, 0, 0.75), (0.7, 0, 0.1))),
    "Rotated and shifted": _create_two_class_state(
        ((-1, 1), (1, 0)), _CORRELATED_COVS, first_prior=0.2, constraint="shared"
    ),
    "Circle": _create_two_class_state(((0, 0), (2, 0)), (IDENTITY_COV, (4, 0, 4))),
    "Parabola": _create_two_class_state(((3, 6), (3, -2)), ((0.5, 0, 2), (2, 0, 2))),
    "Crossing lines": _create_two_class_state(((1, 1), (-1, -1)), ((1, 0, 2), (2, 0, 1))),
    "Parallel lines": _create_two_class_state(((0, 0), (0, 0)), ((0.25, 0, 1), (4, 0, 1))),
    "One class wins": _create_two_class_state(
        ((0, 0), (0.5, 0)), (IDENTITY_COV, (2, 0, 2)), first_prior=0.1
    ),
    "Means at ±1": _create_two_class_state(((1, 0), (-1, 0)), constraint="spherical"),
    "Outliers": replace(
        _create_two_class_state(((-1, 2), (1, 2)), constraint="spherical"),
        tab="samples",
        shown_models=("shared", "logistic"),
        moved_points=(MovedPoint(1, 0, 7, -3), MovedPoint(1, 1, 8, -2), MovedPoint(1, 2, 8, -3.5)),
    ),
    "Three classes, one covariance": PlaygroundState(
        ClassParameters(((-2, 1.5), (2, 1), (0, -2)), ((1, 0.3, 0.7),) * 3, (1, 1, 1)), "shared"
    ),
    "Four classes": PlaygroundState(
        ClassParameters(
            ((-2.5, 1.5), (1.5, 2), (-1.5, -2), (2.5, -1.5)),
            ((1, 0.4, 1), (0.4, 0, 0.3), (1.5, -0.4, 0.5), (0.6, 0, 1.5)),
            (1, 1, 1, 1),
        )
    ),
}
MAIN_PRESET_NAMES = list(PRESETS)[:5]  # these have a button each, and the keys 1 to 5


def load_preset(state: PlaygroundState, name: str) -> PlaygroundState:
    preset = PRESETS[name]
    fields = _PRESET_FIELDS + (_SAMPLE_FIELDS if preset.moved_points else ())
    values = {field: getattr(preset, field) for field in fields}
    return fit_viewport(replace(state, **values))
