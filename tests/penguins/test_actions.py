from bayes_ui.framework.actions import DragHandle
from tests.support.penguins import PenguinsDriver


def test_drag_handle_keeps_other_measurements_and_their_order():
    driver = PenguinsDriver("bird=flipper_length:193,body_mass:4000,bill_length:48")
    scale = driver.snapshot.viewport.scale
    driver.dispatch(DragHandle("bird", 20 * float(scale[0]), -3 * float(scale[1])))
    assert driver.url_query == "bird=flipper_length:213,body_mass:4000,bill_length:45"
