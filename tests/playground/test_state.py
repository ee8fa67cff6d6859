import numpy as np
import pytest

from bayes_core import decision_regions
from bayes_ui.plotting.svg_plot import OVERSCAN
from tests.support.playground import STATES_BY_NAME


@pytest.mark.parametrize("name", STATES_BY_NAME)
def test_regions_from_solved_boundary_match_decision_regions(name):
    state = STATES_BY_NAME[name]
    expected = decision_regions(state.model, *state.viewport.get_limits(OVERSCAN))
    np.testing.assert_equal(vars(state.regions), vars(expected))
