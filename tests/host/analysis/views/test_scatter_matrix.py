import re

from bayes_ui.host.analysis.views import scatter_matrix
from bayes_ui.penguins.actions import SelectModel, ToggleScatterMatrix
from tests.support.penguins import PenguinsDriver


def test_draw_scatter_matrix_runs_once_on_request_and_inherits_font_and_color(monkeypatch):
    calls, draw_panels = [], scatter_matrix._draw_panels
    monkeypatch.setattr(
        scatter_matrix, "_draw_panels", lambda *args: calls.append(args) or draw_panels(*args)
    )
    driver = PenguinsDriver("tab=data&features=bill_length,bill_depth,body_mass")
    assert not calls
    driver.dispatch(ToggleScatterMatrix())
    driver.dispatch(SelectModel("full"))
    assert len(calls) == 1
    markup = driver.slots["tab-content"]
    assert markup.count("<image ") == 3
    styles = re.findall(r'<text style="([^"]*)"', markup)
    assert len(styles) > 10
    assert all("currentColor" in style and "sans" not in style.lower() for style in styles)
    assert "<style" not in markup
