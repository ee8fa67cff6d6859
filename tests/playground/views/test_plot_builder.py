import re
from base64 import b64decode
from dataclasses import replace
from io import BytesIO

import numpy as np
import pytest
from PIL import Image
from scipy.special import softmax

from bayes_ui.plotting.viewport import LEFT, TOP
from tests.scenes import compute_scipy_log_joint
from tests.support.playground import create_preset_state, render_state


def test_add_regions_shades_by_largest_posterior():
    state = replace(create_preset_state("Ellipse"), show_posterior=True)
    data = re.search('base64,(.*?)"', render_state(state).slots["plot"])[1]
    pixels = np.array(Image.open(BytesIO(b64decode(data))).convert("RGBA"))
    rows, columns = np.indices(pixels.shape[:2]).reshape(2, -1)
    points = state.viewport.to_data(np.c_[LEFT + 4 * columns + 2, TOP + 4 * rows + 2])
    posterior = softmax(compute_scipy_log_joint(state.model, points), axis=1)
    alpha = pixels[rows, columns, 3] / pixels[..., 3].max()
    assert alpha == pytest.approx(2 * posterior.max(axis=1) - 1, abs=0.02)
    assert ((pixels[rows, columns, 0] > 128) == posterior.argmax(axis=1)).all()  # orange or blue


@pytest.mark.parametrize("name", ["Linear", "Shifted", "Rotated", "Ellipse", "Hyperbola"])
def test_finish_plot_places_labels_of_main_presets(name):
    names = re.findall("<text[^>]*>([^<]*)", render_state(create_preset_state(name)).slots["plot"])
    expected = {"Class 1 wins", "Class 2 wins", "decision boundary", "mean line", "midpoint", "m₁"}
    assert expected <= set(names)
