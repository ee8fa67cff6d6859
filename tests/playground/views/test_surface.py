from base64 import b64decode

import numpy as np
import pytest
from scipy.special import softmax

from bayes_ui.playground.action_handlers import apply_action
from bayes_ui.playground.actions import SetSurfaceHeight
from bayes_ui.playground.views.surface import build_surface_figure
from tests.scenes import compute_scipy_log_joint
from tests.support.playground import STATES_BY_NAME, create_preset_state


@pytest.mark.parametrize("height", ["weighted", "plain", "posterior"])
@pytest.mark.parametrize("name", ["Shifted", "speck", "Four classes"])
def test_build_surface_figure_heights_match_scipy(name, height):
    state = STATES_BY_NAME.get(name) or create_preset_state(name)
    state = apply_action(state, SetSurfaceHeight(height))

    def compute_heights(points):
        joint = compute_scipy_log_joint(state.model, points)
        if height == "posterior":
            return softmax(joint, axis=1).max(axis=1)
        return np.exp(joint - np.log(state.model.priors) if height == "plain" else joint).max(
            axis=1
        )

    max_height = 0
    for trace in build_surface_figure(state)["data"][:-1]:
        x, y, z = (np.frombuffer(b64decode(trace[axis]["bdata"]), "<f4") for axis in "xyz")
        points = np.c_[x, y] + (state.viewport.x, state.viewport.y)
        assert z == pytest.approx(compute_heights(points), rel=1e-3, abs=1e-9)
        max_height = max(max_height, z.max())
    assert max_height >= compute_heights(state.classes.means).max() * 0.999
