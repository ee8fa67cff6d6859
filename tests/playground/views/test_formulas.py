import re

import numpy as np
import pytest

from bayes_core import Quadratic
from bayes_ui.playground.views.formulas import build_polynomial, render_inline_math, render_math
from tests.support.playground import extract_text


def test_render_math_marks_up_variables_vectors_and_scripts():
    markup = render_math(t"ln p_{2} < *x^T Σ^{{−1}} {t'y'} {-1 / 3}")
    assert re.sub("</?span[^>]*>", "", markup) == (
        "ln <i>p</i><sub>2</sub> &lt; <b>x</b><sup>T</sup> Σ<sup>−1</sup> <i>y</i> −0.3333"
    )


def test_render_math_rejects_interpolated_str():
    with pytest.raises(TypeError):
        render_math(t"p_{'name'}")


def test_render_inline_math_treats_interpolated_str_as_text():
    name = "$a_b$ *c <i>"
    expected = f"{render_math(t'g_1')} is $a_b$ *c &lt;i&gt;."
    assert render_inline_math(t"$g_{1}$ is {name}.") == expected


@pytest.mark.parametrize(
    ("A", "b", "c", "expected"),
    [
        ([[2, -1], [-1, 0]], [0, 2.5], -1, "x2 − xy + 2.5 y − 1"),
        ([[0, 0], [0, 0]], [-1, 0], 0, "−x"),
        ([[0, 0], [0, 0]], [0, 0], 0, "0"),
    ],
)
def test_build_polynomial_omits_zero_terms_and_unit_factors(A, b, c, expected):
    formula = build_polynomial(Quadratic(np.array(A, float), np.array(b, float), c))
    assert extract_text(render_math(formula)) == expected
