import re

import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.stats import norm

from tests.support.browser_playground import parse_polylines
from tests.support.playground import get_rendered_text, parse_state, render_state

THREE_IN_A_ROW = "m1=-3,0&m2=3,0&m3=0,0&tab=errors&reject=0.9"


def test_reject_option_uses_class_outside_focused_pair():
    def compute_excess(x):
        densities = norm.pdf(x, [-3, 0, 3])
        return densities.max() / densities.sum() - 0.9

    inner, outer = brentq(compute_excess, 0, 1.5), brentq(compute_excess, 1.5, 3)
    edges = np.c_[[-np.inf, -outer, -inner, inner, outer, np.inf]]
    masses = np.diff(norm.cdf(edges, [-3, 0, 3]), axis=0) / 3
    error, rejected = masses[::2].sum() - masses[::2].trace(), masses[1::2].sum()

    state = parse_state(THREE_IN_A_ROW)
    text = get_rendered_text(state, "panel-bottom")
    percentages = [float(number) for number in re.findall(r"([\d.]+) %", text)]
    assert "for all 3 classes" in text
    assert percentages[2::3] == pytest.approx([100 * error, 100 * rejected], abs=0.01)
    path = re.search('"reject-edge" d="(.*?)"', render_state(state).slots["plot"])[1]
    edge_x = state.viewport.to_data(np.vstack(parse_polylines(path)))[:, 0]
    assert np.unique(edge_x.round(2)) == pytest.approx(edges[1:-1, 0], abs=0.01)


def test_min_risk_borders_use_all_classes_with_reject_option():
    state = parse_state(f"{THREE_IN_A_ROW}&costs=1&cost=4")
    path = re.search('"min-risk" d="(.*?)"', render_state(state).slots["plot"])[1]
    border_x = [state.viewport.to_data(line)[:, 0].mean() for line in parse_polylines(path)]
    assert sorted(border_x) == pytest.approx([-1.5 + np.log(4) / 3, 1.5], abs=0.01)
