import re

import pytest

from bayes_ui.framework.actions import DragHandle
from tests.support.penguins import PenguinsDriver


def test_render_guide_line_with_one_measured_axis():
    driver = PenguinsDriver("bird=flipper_length:193")
    x = float(re.search(r'd="M([\d.]+),\d+v', driver.slots["guide-line"])[1])
    assert x == pytest.approx(driver.snapshot.viewport.to_pixels([193, 0])[0], abs=0.1)
    driver.dispatch(DragHandle("bird", 5, 5))
    assert not driver.slots["guide-line"]
