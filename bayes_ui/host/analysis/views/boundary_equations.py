"""The fitted log-odds of pairs of classes, as plain text in the data's units."""

import math
from itertools import combinations

import numpy as np

from bayes_core.arrays import Array
from bayes_core.geometry.quadratic import Quadratic, compute_pair_log_odds
from bayes_core.model.threshold import compute_logit
from bayes_ui.host.analysis.dataset_analysis import DatasetAnalysis, FitOptions, cache_per_analysis
from bayes_ui.host.analysis.evaluation import ModelOptions, fit_classifier
from bayes_ui.host.analysis.logistic_baseline import is_baseline_penalized
from bayes_ui.markup.elements import render_paragraph
from bayes_ui.markup.formatting import format_number
from bayes_ui.markup.html import Html, join_html

MAX_CLASSES_WITH_ALL_PAIRS = 3  # with more, each class is compared with the first only
MAX_TERM_COUNT = 3100  # in all equations of a model: enough for any linear one
MIN_DIGITS, MAX_DIGITS = 7, 17
# Digits are added until rounding changes no training row's log-odds by more than this.
MAX_ROUNDING_ERROR = 0.01
_PENALTY_NOTE = (
    "Some classes are separable, or nearly so. The size of these weights therefore depends on a "
    "small penalty, and another program’s will differ."
)


def describe_equations(class_count: int, threshold: float) -> str:
    level = "0"
    if logit := compute_logit(threshold):
        odds = f"{format_number(threshold, 6)}/{format_number(1 - threshold, 6)}"
        level = f"ln({odds}) = {format_number(logit, MIN_DIGITS)}"
    subject = "The boundary is" if class_count == 2 else "Two classes tie"
    text = f"The log-odds, in the data’s units. {subject} where the log-odds is {level}."
    if class_count <= MAX_CLASSES_WITH_ALL_PAIRS:
        return text
    return f"{text} For any other pair, subtract one line from another."


@cache_per_analysis
def render_equations(analysis: DatasetAnalysis, options: ModelOptions) -> Html:
    """Raise InputError if the model cannot be fitted."""
    model, names = fit_classifier(analysis, options), analysis.class_names
    indices = model.active_indices.tolist()
    if len(indices) < 2:
        return render_paragraph("Only one class has a prior, so there is no boundary.")
    pairs = list(combinations(indices, 2))
    if len(indices) > MAX_CLASSES_WITH_ALL_PAIRS:
        pairs = pairs[: len(indices) - 1]
    if (term_count := len(pairs) * _count_terms(options, model.dimension)) > MAX_TERM_COUNT:
        return render_paragraph(f"The equations have {term_count:,} terms. Choose fewer features.")
    X, origin = analysis.training.X, np.zeros(model.dimension)
    magnitudes = np.maximum(X.max(axis=0), -X.min(axis=0))
    variables = [_format_variable(name) for name in analysis.feature_names.values()]
    equations = []
    for first, second in pairs:
        log_odds = compute_pair_log_odds(model, second, first, origin)
        terms = _format_terms(log_odds, variables, _choose_digit_count(log_odds, magnitudes))
        # A line breaks only between spans, so that a sign stays with its weight.
        text = join_html((t"<span>{term}</span>" for term in terms), " ")
        equations.append(
            t'<div class="be-equation"><span>ln [P({names[second]} | x) / P({names[first]} | x)] ='
            t'</span><button type="button" data-copy>Copy</button><code tabindex="0">{text}</code>'
            t"</div>"
        )
    markup = join_html(equations)
    if not isinstance(options, FitOptions) and is_baseline_penalized(analysis):
        return markup + render_paragraph(_PENALTY_NOTE, "be-note")
    return markup


def _count_terms(options: ModelOptions, feature_count: int) -> int:
    covariance = options.covariance if isinstance(options, FitOptions) else "shared"
    product_counts = {"diagonal": feature_count, "full": math.comb(feature_count + 1, 2)}
    return 1 + feature_count + product_counts.get(covariance, 0)


def _format_variable(name: str) -> str:
    return name if name.isidentifier() else f"[{name}]"


def _choose_digit_count(log_odds: Quadratic, magnitudes: Array) -> int:
    """Terms cancel if the features are far from 0, and then need more digits."""
    size = abs(log_odds.c) + (abs(log_odds.b) + abs(log_odds.A) @ magnitudes / 2) @ magnitudes
    digit_count = np.log10(max(5 * size / MAX_ROUNDING_ERROR, 1))
    return math.ceil(np.clip(digit_count, MIN_DIGITS, MAX_DIGITS))


def _format_terms(log_odds: Quadratic, variables: list[str], digit_count: int) -> list[str]:
    """Use ASCII operators, so that the text can be pasted into a program."""
    terms = list(zip(log_odds.b, variables, strict=True))
    for i, j in np.argwhere(np.triu(log_odds.A)):
        if i == j:
            terms.append((log_odds.A[i, i] / 2, f"{variables[i]}^2"))
        else:
            terms.append((log_odds.A[i, j], f"{variables[i]}*{variables[j]}"))
    return [f"{log_odds.c:z.{digit_count}g}"] + [
        f"{'-' if weight < 0 else '+'} {abs(weight):.{digit_count}g}*{variable}"
        for weight, variable in terms
    ]
