import re

import numpy as np
import pytest

from tests.support.playground import create_preset_state, render_state


def test_build_plot_draws_normal_toward_class_1_only_for_line():
    state = create_preset_state("Rotated")
    path = re.search('"normal" d="M(.*?) M', render_state(state).slots["plot"])[1]
    tail, endpoint = state.viewport.to_data([np.array(p.split(","), float) for p in path.split()])
    w = np.array([-8.125, 6.875])
    assert (endpoint - tail) / np.hypot(*(endpoint - tail)) == pytest.approx(
        w / np.hypot(*w), abs=0.01
    )
    assert '"normal"' not in render_state(create_preset_state("Ellipse")).slots["plot"]
