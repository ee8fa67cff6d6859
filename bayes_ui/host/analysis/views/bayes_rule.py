"""Bayes' rule, with the form of the selected model's likelihood."""

from string.templatelib import Template

from bayes_core.model.fitting import Covariance
from bayes_ui.markup.elements import render_paragraph
from bayes_ui.markup.html import Html, join_html, render_html


def render_bayes_rule(covariance: Covariance, class_noun: str) -> Html:
    likelihood = t"<i>p</i>(<b>x</b> | {class_noun})"
    posterior = t"<i>P</i>({class_noun} | <b>x</b>) ∝ <i>P</i>({class_noun}) × {likelihood}"
    rule = render_html(
        t"<p>Bayes’ rule: given the measurements <b>x</b>, each posterior is in proportion to the "
        t"prior times the likelihood.</p>{_render_formula(posterior)}"
    )
    if covariance == "diagonal":
        factors = (t"<i>p</i>(<i>x</i><sub>{number}</sub> | {class_noun})" for number in (1, 2))
        rule += render_paragraph("Naive Bayes has one Gaussian for each measurement.")
        return rule + _render_formula(t"{likelihood} = {join_html(factors, ' × ')} × …")
    sharing = "the same for every" if covariance == "shared" else "different for each"
    return rule + render_paragraph(
        "Here the likelihood is one Gaussian over all the measurements. "
        f"Its covariance is {sharing} {class_noun}."
    )


def _render_formula(formula: Template) -> Html:
    return render_html(t'<div class="be-formula"><span class="be-math">{formula}</span></div>')
