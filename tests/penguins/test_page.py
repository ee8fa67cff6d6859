import random

import pytest

from bayes_ui.framework.actions import DownloadFigure, DragHandle, OpenShareDialog
from bayes_ui.penguins.actions import (
    MoveMeasurementEarlier,
    SelectAxisFeature,
    SelectDataSource,
    SelectExportClasses,
    SelectModel,
    SelectPriorMode,
    SelectTab,
    SetClassWeight,
    SetExampleProbability,
    SetFeatureEnabled,
    SetMeasurement,
    SetShrinkage,
    TogglePresentMode,
)
from bayes_ui.penguins.state import PENGUIN_FEATURE_NAMES, SPECIES_KEYS
from tests.support.penguins import PenguinsDriver


@pytest.mark.parametrize("model", ["naive", "shared", "full"])
def test_penguins_page_reply_equals_server_reply(model):
    driver = PenguinsDriver(f"model={model}&priors=empirical", use_worker=True)
    actions = [
        DragHandle("bird", 90, -40),
        SetMeasurement("bill_depth", "17.5"),
        MoveMeasurementEarlier("bill_depth"),
    ]
    actions += [SelectExportClasses(",".join(SPECIES_KEYS)), TogglePresentMode(), OpenShareDialog()]
    actions += [DownloadFigure(figure, "svg", True) for figure in ("map", "posterior", "step-3")]
    for action in actions:
        request = driver.build_request(action)
        reply = driver.send_to_worker(request)
        assert reply == driver.send_to_server(request)
        assert bool(driver.apply_reply(reply)) == isinstance(action, DownloadFigure)
    driver.dispatch(preview_action=DragHandle("bird", 5, 5))
    assert driver.renderer == "worker"
    assert "plot" not in driver.render_result["slots"]


def generate_action(rng):
    feature, species = rng.choice(list(PENGUIN_FEATURE_NAMES)), rng.choice(SPECIES_KEYS)
    text = rng.choice(["0", "0.5", "44", "x", ""])
    return rng.choice(
        [
            *[DragHandle("bird", rng.uniform(-99, 99), rng.uniform(-99, 99))] * 3,
            *(
                SetMeasurement(feature, text),
                MoveMeasurementEarlier(feature),
                SelectExportClasses(f"adelie,{species}"),
            ),
            *(SelectModel(rng.choice(["diagonal", "full"])) for _ in range(3)),
            SelectTab(rng.choice(["classify", "classify", "naive", "compare"])),
            *(
                SetFeatureEnabled(feature, rng.random() < 0.6),
                SelectAxisFeature(rng.randrange(2), feature),
            ),
            *(SelectPriorMode("custom"), SetClassWeight(species, text), SetShrinkage(text)),
            *(
                SetExampleProbability(0, rng.random()),
                TogglePresentMode(),
                SelectDataSource(rng.random() < 0.2),
            ),
        ]
    )


@pytest.mark.parametrize("seed", range(4))
def test_slots_match_state_when_replies_are_lost(seed):
    """Each request repeats the unacknowledged actions, and any earlier reply may be applied."""
    rng, driver = random.Random(seed), PenguinsDriver()
    for _ in range(15):
        actions = [generate_action(rng) for _ in range(rng.randint(1, 3))]
        requests = [driver.build_request(*actions[: n + 1]) for n in range(len(actions))]
        for request in [*(r for r in requests[:-1] if rng.random() < 0.5), requests[-1]]:
            reply = driver.send_to_worker(request)
            driver.apply_reply(reply or driver.send_to_server(request))
        if "map" in driver.render_result["modes"]:
            assert driver.send_to_worker(
                driver.build_request(preview_action=DragHandle("bird", 1, 1))
            )
        incremental_slots, driver.static_content_hash = dict(driver.slots), ""
        driver.dispatch()
        assert incremental_slots == driver.slots


def test_is_static_content_current_after_change_and_reversal():
    driver = PenguinsDriver(use_worker=True)
    original_plot = driver.slots["plot"]
    reversal_request = driver.build_request(SelectModel("full"), SelectModel("diagonal"))
    driver.dispatch(SelectModel("full"))
    driver.apply_reply(driver.send_to_server(reversal_request))
    assert driver.slots["plot"] == original_plot
