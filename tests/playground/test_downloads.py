from io import BytesIO

import numpy as np
import pytest

from bayes_core.tables import guess_columns, parse_table
from bayes_ui.framework.actions import DownloadFigure
from bayes_ui.playground.downloads import export_download
from bayes_ui.playground.views.surface import build_surface_figure
from tests.support.playground import create_preset_state, export_svg, extract_text, parse_state
from tests.support.svg import assert_portable_svg


@pytest.mark.parametrize(
    ("query", "figures"),
    [
        ("probe=2,2&pin=-1,2,1,0,1,0,1,1,0,1,0.2&yname=Width", "plane surface"),
        ("m3=0,-2&s2=0.3,0,0.4&posterior=1", "plane surface"),
        ("ask=1", "plane"),
        ("tab=errors&costs=1&reject=0.7&shift=2,0", "plane overlap posterior roc"),
        ("tab=samples&many=1", "plane learning"),
    ],
)
def test_export_download_uses_portable_svg(query, figures):
    for figure in figures.split():
        assert_portable_svg(export_svg(parse_state(query), figure))


def test_export_download_surface_legend_matches_border_color():
    state = parse_state("")
    line_color = build_surface_figure(state)["data"][-1]["line"]["color"]
    assert f'stroke="{line_color}"' in export_svg(state, "surface", has_caption=False)


def test_export_download_lists_parameters_only_in_caption():
    uncaptioned, captioned = (
        extract_text(export_svg(create_preset_state("Rotated"), "plane", has_caption))
        for has_caption in (False, True)
    )
    assert "Decision boundary" in uncaptioned
    assert "Σ" not in uncaptioned
    assert "m₁ = (−1, 1), Σ₁ = [0.5 0.3; 0.3 0.5], p₁ = 0.5" in captioned


def test_export_download_captions_chart_with_focused_pair():
    state = parse_state("m1=-1,0&m3=0,3&tab=errors&costs=1")
    text = extract_text(export_svg(state, "overlap"))
    expected = "p₁ = 0.5", "Their Bayes error in the plane: 15.87 %", "costs 4", "on the line: risk"
    assert all(part in text for part in expected)
    assert "m₃" not in text


def test_export_download_sample_round_trips_through_parse_table():
    file = export_download(
        parse_state("tab=samples&n=500&s2=0.3,0,0.4"), DownloadFigure("sample", "csv", False)
    )
    table = parse_table(BytesIO(file.text.encode()))
    target, features = guess_columns(table)
    assert (target, list(features)) == ("class", ["x", "y"])
    means = table.frame.groupby("class")[["x", "y"]].mean().to_numpy()
    assert means == pytest.approx(np.array([[-1, 2], [1, 0]]), abs=0.15)
