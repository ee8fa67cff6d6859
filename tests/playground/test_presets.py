import pytest

from tests.scenes import REFERENCE_SCENES
from tests.support.playground import STATES_BY_NAME, create_preset_state


@pytest.mark.parametrize("name", REFERENCE_SCENES)
def test_load_preset_matches_reference_and_shows_all_branches(name):
    state = create_preset_state(name)
    assert state.classes == STATES_BY_NAME[name].classes
    assert state.classes.with_constraint(state.constraint) == state.classes
    assert all(state.curves_by_branch)
