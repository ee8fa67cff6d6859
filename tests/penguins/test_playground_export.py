import re
from html import unescape

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from bayes_core import load_penguins
from bayes_ui.framework.url_codec import parse_query
from bayes_ui.penguins.state import SPECIES_KEYS
from bayes_ui.playground import url_keys as playground_url_keys
from tests.support.penguins import PenguinsDriver

COLUMNS = ["flipper_length_mm", "bill_length_mm"]
ROWS_BY_SPECIES = [rows[COLUMNS].dropna() for _, rows in load_penguins().groupby("species")]


@pytest.mark.parametrize("class_indices", [(0, 2), (0, 1, 2)])
def test_build_playground_state_preserves_log_odds_and_names(class_indices):
    driver = PenguinsDriver(
        f"model=full&priors=empirical&pair={','.join(SPECIES_KEYS[k] for k in class_indices)}"
    )
    url_query = unescape(re.search(r'href="\./\?([^"]*)', driver.slots["playground-link"])[1])
    state, warnings = playground_url_keys.parse_url_query(parse_query(url_query))
    class_rows = [ROWS_BY_SPECIES[k] for k in class_indices]
    means = [rows.mean() for rows in class_rows]
    expected_log_joint = np.column_stack(
        [
            np.log(len(rows)) + multivariate_normal(rows.mean(), rows.cov(ddof=0)).logpdf(means)
            for rows in class_rows
        ]
    )
    log_joint = state.model.compute_log_joint(state.classes.means)
    assert np.diff(log_joint) == pytest.approx(np.diff(expected_log_joint), rel=1e-4)
    assert [state.get_class_title(k).lower() for k in range(len(class_indices))] == [
        SPECIES_KEYS[k] for k in class_indices
    ]
    assert state.color_indices[: len(class_indices)] == class_indices
    assert (state.x_label, warnings) == ("Flipper length, standardised", [])
