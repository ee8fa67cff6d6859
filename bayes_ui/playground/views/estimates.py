"""The estimators, a table of the true and the fitted parameters, and the linear fits' equations."""

from bayes_core import BayesClassifier, log_odds
from bayes_core.analysis.sampling import ModelKind
from bayes_ui.markup.elements import render_class_name, render_table
from bayes_ui.markup.formatting import format_subscript
from bayes_ui.markup.html import EMPTY_HTML, Html, render_html
from bayes_ui.playground.sample_models import SAMPLE_MODELS
from bayes_ui.playground.training_sample import TrainingSample
from bayes_ui.playground.views.formulas import (
    build_polynomial,
    render_equation,
    render_fraction,
    render_inline_math,
    render_math,
    render_matrix,
    render_prose,
)
from bayes_ui.playground.views.polynomial_origin import (
    choose_polynomial_origin,
    describe_polynomial_origin,
)

_LINEAR_MODELS: tuple[ModelKind, ...] = "shared", "logistic"
_ESTIMATORS = (
    render_prose(
        t"The priors are known, and weight both errors. Moving a point changes the sample and not "
        t"the classes, so the true errors stay exact."
    ),
    render_prose(
        t"Each class has $n$ samples $*x_1, …, *x_n$. The maximum-likelihood estimates of its mean "
        t"$*m$ and its covariance $Σ$ are the sample mean $*μ$ and the sample covariance $S$."
    ),
    render_equation(t"*μ =", render_fraction(t"1", t"n"), t"∑_k *x_k"),
    render_equation(t"S =", render_fraction(t"1", t"n"), t"∑_k (*x_k − *μ)(*x_k − *μ)^T"),
    render_prose(
        t"QDA uses each class's own $S$. Naive Bayes keeps only its diagonal. LDA uses the average "
        t"over the classes."
    ),
)
_LOGISTIC_TEXT = render_prose(
    t"Logistic regression estimates no density. Its log-odds are linear, as LDA's are, but it "
    t"chooses their weights to make the sample's labels most probable. So a point far out on its "
    t"own class's side hardly affects it. The sample has equally many points of each class, so "
    t"$ln p_i$ is then added to the intercept of class $C_i$."
)


def render_estimates(sample: TrainingSample) -> Html:
    state, rows = sample.state, []
    fits = {kind: fit for kind, fit in sample.fits.items() if isinstance(fit, BayesClassifier)}
    models = [state.model, *fits.values()]
    for class_index in range(len(state.classes)):
        color_index, subscript = state.color_indices[class_index], format_subscript(class_index + 1)
        gaussians = [model.gaussians[class_index] for model in models]
        means = (render_matrix(gaussian.mean, state.classes.min_sigma) for gaussian in gaussians)
        covs = (render_matrix(gaussian.cov) for gaussian in gaussians)
        rows.append([render_class_name(color_index, f"m{subscript}"), *means])
        rows.append([render_class_name(color_index, f"Σ{subscript}"), *covs])
    header = ["Value", "True", *(SAMPLE_MODELS[kind].name for kind in fits)]
    return render_html(
        t'<div class="be-prose">{_ESTIMATORS}</div>'
        t'<div class="be-estimates">{render_table(header, rows, "True and fitted values")}</div>'
        t'<div class="be-estimates be-prose">{_LOGISTIC_TEXT}{render_linear_equations(sample)}'
        t"</div>"
    )


def render_linear_equations(sample: TrainingSample) -> Html:
    """Render the focused pair's log-odds under LDA and logistic regression, if they are finite."""
    state, pair = sample.state, sample.state.focused_pair
    if not state.model.priors[list(pair)].all():
        return EMPTY_HTML
    origin = choose_polynomial_origin(state)
    polynomials = {
        kind: build_polynomial(log_odds(sample.fits[kind].subset(pair), origin))
        for kind in _LINEAR_MODELS
        if kind in sample.fits
    }
    items = (
        t"<dt>{SAMPLE_MODELS[kind].name}</dt><dd>{render_math(polynomial)}</dd>"
        for kind, polynomial in polynomials.items()
    )
    first, second = map(state.get_class_name, pair)
    caption = t"Log-odds of {first} against {second}"
    if origin.any():
        caption += t", measuring " + describe_polynomial_origin(state, origin)
    return render_html(
        t'<div class="be-equations"><span>{render_inline_math(caption)}</span>'
        t"<dl>{items}</dl></div>"
    )
