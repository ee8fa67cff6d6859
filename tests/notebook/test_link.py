from urllib.parse import urlsplit

import numpy as np
import pytest

from bayes_core import InputError, fit, load_penguins
from bayes_ui import playground_link
from tests.scenes import REFERENCE_SCENES
from tests.support.playground import parse_state

PENGUINS = load_penguins().dropna(subset="body_mass_g")


@pytest.mark.parametrize("name", REFERENCE_SCENES)
def test_playground_link_preserves_case(name):
    model, case, _ = REFERENCE_SCENES[name]
    link = playground_link(model, "https://a.example/bayes/")
    assert link.startswith("https://a.example/bayes/?m1=")
    assert parse_state(urlsplit(link).query).boundary.case == case


def test_playground_link_preserves_posteriors_and_names():
    X = PENGUINS[["bill_length_mm", "bill_depth_mm"]]
    model = fit(X, PENGUINS.species)
    state = parse_state(urlsplit(playground_link(model)).query)
    assert state.model.posterior(np.array(X)) == pytest.approx(model.posterior(X), abs=1e-12)
    assert (state.class_names[:3], state.x_label) == (
        ("Adelie", "Chinstrap", "Gentoo"),
        "bill_length_mm",
    )


@pytest.mark.parametrize(
    ("columns", "message"),
    [(["bill_length_mm"], "3 on 1"), (["bill_length_mm", "flipper_length_mm"], "Standardise")],
)
def test_playground_link_rejects_model_outside_limits(columns, message):
    with pytest.raises(InputError, match=message):
        playground_link(fit(1e4 * PENGUINS[columns], PENGUINS.species))
