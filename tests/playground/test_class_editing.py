import numpy as np
import pytest

from bayes_ui.playground.action_handlers import apply_action
from bayes_ui.playground.actions import AddClass, FocusPair, RemoveClass
from tests.support.playground import apply_actions, create_preset_state


def test_add_class_and_remove_class():
    state = apply_actions(create_preset_state("Shifted"), AddClass(), AddClass())
    assert state.model.priors == pytest.approx(np.array([3, 8, 5.5, 5.5]) / 22)
    assert len(set(state.classes.means)) == 4
    assert state.viewport.contains(state.classes.means)
    assert apply_action(state, AddClass()) == state
    without_first = apply_actions(state, FocusPair(2, 3), RemoveClass(0))
    assert (without_first.classes.means, without_first.focused_pair) == (
        state.classes.means[1:],
        (1, 2),
    )
    assert without_first.color_indices[:3] == (1, 2, 3)
    restored = apply_actions(state, RemoveClass(3), RemoveClass(2))
    assert restored.classes.weights == pytest.approx(create_preset_state("Shifted").classes.weights)
