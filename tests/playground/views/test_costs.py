import pytest
from scipy.stats import norm

from bayes_ui.playground.views.costs import build_roc_chart
from tests.support.charts import parse_chart_lines
from tests.support.playground import get_rendered_text, parse_state


def test_build_roc_chart_matches_binormal_curve():
    _, (false_positives, true_positives) = parse_chart_lines(
        build_roc_chart(parse_state("m1=0.5,0&m2=-0.5,0"))
    )
    is_interior = (false_positives > 1) & (false_positives < 99)
    assert is_interior.sum() > 30
    assert true_positives[is_interior] == pytest.approx(
        100 * norm.cdf(norm.ppf(false_positives[is_interior] / 100) + 1), abs=0.1
    )


@pytest.mark.parametrize(
    ("query", "rates"),
    [
        ("m1=-100,0&m2=100,0", "> 99.9 % of class 1 and < 0.1 % of"),
        ("p1=1", "for 100.0 % of class 1 and 100.0 % of"),
    ],
)
def test_describe_roc_curve_prints_0_or_100_only_without_boundary(query, rates):
    assert rates in get_rendered_text(parse_state(f"{query}&tab=errors&costs=1"), "details")
