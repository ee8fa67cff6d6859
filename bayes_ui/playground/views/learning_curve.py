"""The learning curve: each fitted model's true error, by sample size."""

from functools import lru_cache

import numpy as np

from bayes_core.analysis.sampling import (
    MODEL_KINDS,
    ModelKind,
    find_best_models,
    simulate_true_errors,
)
from bayes_core.arrays import Array
from bayes_core.text import format_list
from bayes_ui.markup.html import render_html
from bayes_ui.playground.class_parameters import ClassParameters
from bayes_ui.playground.sample_models import SAMPLE_MODELS
from bayes_ui.playground.state import PlaygroundState
from bayes_ui.plotting.chart import Axis, Chart
from bayes_ui.plotting.svg import render_stroke_attributes
from bayes_ui.plotting.theme import GREY

type ModelErrors = dict[ModelKind, Array]  # each model's true error on each training set

SAMPLE_SIZES = 3, 5, 8, 15, 30, 100, 300, 1000, 10_000
TRAINING_SET_COUNTS = {2: 120, 3: 60, 4: 40}  # by class count; each class adds to an error's cost
TIE_TOLERANCE = 1e-4  # 0.01 %, the precision to which the page prints an error
_SIZE_SWATCH = render_html(t'<path d="M0,-11V11" {render_stroke_attributes(GREY, 2, "none")}/>')


def compute_learning_curve(
    state: PlaygroundState, max_step_count: int = len(SAMPLE_SIZES)
) -> list[ModelErrors]:
    """Simulate the first `max_step_count` sample sizes. Each is cached, so calls can resume."""
    return [
        _simulate_errors(state.classes, sample_size, state.seed)
        for sample_size in SAMPLE_SIZES[:max_step_count]
    ]


@lru_cache(maxsize=512)
def _simulate_errors(classes: ClassParameters, sample_size: int, seed: int) -> ModelErrors:
    count = TRAINING_SET_COUNTS[len(classes)]
    return simulate_true_errors(classes.model, sample_size, seed, count, MODEL_KINDS)


def describe_learning_curve(state: PlaygroundState, curve: list[ModelErrors]) -> str:
    suffix = ", with no point moved" if state.moved_points else ""
    return (
        f"Means over up to {TRAINING_SET_COUNTS[len(state.classes)]} training sets{suffix}. "
        f"With {SAMPLE_SIZES[0]} samples per class, {describe_best_models(curve[0])}; "
        f"with {SAMPLE_SIZES[-1]:,}, {describe_best_models(curve[-1])}."
    )


def describe_best_models(errors: ModelErrors) -> str:
    """Name one model only if its margin exceeds both the sampling noise and `TIE_TOLERANCE`."""
    means = {model: model_errors.mean() for model, model_errors in errors.items()}
    tied_models = [model for model in errors if means[model] - min(means.values()) < TIE_TOLERANCE]
    best_models = {*tied_models, *find_best_models(errors)}
    names = [SAMPLE_MODELS[model].name for model in errors if model in best_models]
    if len(names) == 1:
        return f"{names[0]} leads"
    is_tie = len(tied_models) == len(best_models)
    if len(names) == len(errors):
        return "all the models are level" if is_tie else "the lead is too close to call"
    if is_tie:
        return f"{format_list(names)} are level in the lead"
    return f"the lead is too close to call between {format_list(names)}"


def build_learning_chart(state: PlaygroundState, curve: list[ModelErrors]) -> Chart:
    x = np.log(SAMPLE_SIZES)
    percentages = 100 * np.array([[step[model].mean() for step in curve] for model in MODEL_KINDS])
    tick_labels = {float(np.log(size)): f"{size:,}" for size in (3, 10, 100, 1000, 10_000)}
    y_axis = Axis.from_zero("True error (%)", max(percentages.max(), 0.1))
    chart = Chart(Axis("Samples per class", x[0], x[-1], tick_labels), y_axis, 12)
    chart.add_vertical_line(float(np.log(state.sample_size)), GREY)
    chart.add_legend_entry(_SIZE_SWATCH, f"n = {state.sample_size:,}")
    for y, display in zip(percentages, SAMPLE_MODELS.values(), strict=True):
        chart.add_line(x, y, display.name, display.color, display.dash)
    chart.add_line(x[[0, -1]], [100 * state.class_errors.sum()] * 2, "Bayes error", width=1.5)
    return chart
