import csv
import json
import random
import re
from dataclasses import asdict, replace
from io import StringIO
from xml.etree import ElementTree

import numpy as np
import plotly.graph_objects as go
import pytest

from bayes_core import BayesClassifier
from bayes_ui.framework.actions import DownloadFigure
from bayes_ui.playground.downloads import export_download
from bayes_ui.playground.state import PlaygroundState
from bayes_ui.playground.thresholds import DIRECTION_NAMES
from bayes_ui.playground.views.case_table import render_case_table
from tests.scenes import generate_two_class_model
from tests.support.playground import (
    FIGURE_NAMES_BY_TAB,
    STATES_BY_NAME,
    create_preset_state,
    create_state,
    export_svg,
    extract_text,
    parse_state,
    render_state,
)


def generate_multiclass_state(seed):
    rng = np.random.default_rng(seed)
    gaussians = [
        *generate_two_class_model(seed, 0.7).gaussians,
        *generate_two_class_model(seed + 50, 0.7).gaussians,
    ]
    weights = rng.choice([0, 1, 1, 3], 4) + np.eye(4)[2]
    class_count = rng.choice([3, 4])
    pair = tuple(sorted(rng.choice(class_count, 2, replace=False).tolist()))
    return create_state(
        BayesClassifier(gaussians[:class_count], weights[:class_count]), focused_pair=pair
    )


SWEEP_STATES = [
    *STATES_BY_NAME.values(),
    *(create_state(generate_two_class_model(seed)) for seed in range(40)),
    *(generate_multiclass_state(seed) for seed in range(14)),
    parse_state("m3=0,0&p=0,0,1"),
    parse_state("m1=0,0&m2=0,0&m3=0,0&m4=0,0"),
]


@pytest.mark.parametrize("index", range(len(SWEEP_STATES)))
def test_render_page_and_downloads_are_finite_in_every_tab(index):
    rng = random.Random(index)
    state = replace(
        SWEEP_STATES[index],
        projection_direction=rng.choice(list(DIRECTION_NAMES)),
        threshold_shifts=(rng.uniform(-3, 3), rng.uniform(-3, 3)),
        sample_size=rng.choice([3, 4, 50]),
        probe_point=(rng.uniform(-100, 100), 0),
        use_costs=True,
        miss_cost=10 ** rng.uniform(-2, 2),
        reject_threshold=rng.choice([0, 0.5, 0.8, 0.999, 1]),
        show_posterior=rng.random() < 0.3,
        show_repeated_fits=rng.random() < 0.3,
        show_learning_curve=index % 6 == 0,
    )
    for tab, figures in FIGURE_NAMES_BY_TAB.items():
        state = replace(state, tab=tab)
        result = render_state(state, ("surface", "details"))
        files = [export_svg(state, name) for name in figures]
        assert json.dumps(asdict(result), allow_nan=False)
        text = re.sub('base64,[^"]*', "", " ".join([*result.slots.values(), *files]))
        assert not re.search(r"(?<![a-z])(nan|inf)(?![a-z])", text, re.IGNORECASE)
        assert all(ElementTree.fromstring(file).tag.endswith("svg") for file in files)
        if result.surface and index % 12 == 0:
            assert go.Figure(result.surface.figure).data
    assert render_case_table(state.boundary).count("▸") == 1


@pytest.mark.parametrize("tab", FIGURE_NAMES_BY_TAB)
def test_render_page_omits_hidden_answer(tab):
    state = STATES_BY_NAME["Hyperbola"]
    state = replace(
        state,
        is_answer_hidden=True,
        probe_point=(1, 1),
        pinned_classes=state.classes,
        tab=tab,
        show_posterior=True,
    )
    result = render_state(state, ("surface", "details"))
    assert 'aria-pressed="true" aria-keyshortcuts="5"' not in result.slots.pop("toolbar")
    output = json.dumps(asdict(result)) + export_svg(state, "plane")
    for pattern in ("yperbola", "wins\\b(?! on)", "%</td>", "1\\.33", "bdata", "base64", "pinned"):
        assert not re.search(pattern, output)


def test_render_page_and_downloads_escape_names():
    name = "=<img src=x>&'\"{0}$"
    state = PlaygroundState(
        class_names=(name, f"{name}2", "", ""), x_label=name, probe_point=(1, 1), use_costs=True
    )
    for start in (
        PlaygroundState(),
        create_preset_state("Ellipse"),
        create_preset_state("Shifted"),
        create_preset_state("Four classes"),
    ):
        for tab, figures in FIGURE_NAMES_BY_TAB.items():
            state = replace(state, classes=start.classes, tab=tab)
            result = render_state(state, ("surface", "details"))
            files = [export_svg(state, figure) for figure in figures]
            assert "<img" not in json.dumps(
                [result.slots, files, result.surface and result.surface.figure]
            )
            assert name in extract_text(result.slots["class-parameters"])
    rows = list(
        csv.reader(
            StringIO(export_download(state, DownloadFigure("sample", "csv", False)).text[1:])
        )
    )
    assert rows[0][0] == rows[1][2] == f"'{name}"
