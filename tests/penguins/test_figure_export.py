import re
from xml.etree import ElementTree

import pytest

from bayes_ui.framework.actions import DownloadFigure
from tests.support.penguins import PenguinsDriver
from tests.support.svg import assert_portable_svg


@pytest.mark.parametrize(
    ("tab", "figure_count"), [("classify", 4), ("data", 5), ("naive", 3), ("compare", 3)]
)
def test_format_caption_lists_parameters_only_if_requested(tab, figure_count):
    driver = PenguinsDriver(f"tab={tab}")
    assert len(driver.list_figure_names()) == figure_count
    for figure in driver.list_figure_names():
        uncaptioned, captioned = (
            " ".join(ElementTree.fromstring(driver.dispatch(action)["text"]).itertext())
            for action in (
                DownloadFigure(figure, "svg", False),
                DownloadFigure(figure, "svg", True),
            )
        )
        assert "Gentoo" in uncaptioned
        assert "prior" not in uncaptioned
        assert re.search(r"Gentoo: mean \(.*\), covariance \[.*\], prior\s+0\.3333", captioned)


@pytest.mark.parametrize(
    "url_query", ["tab=classify", "tab=data", "tab=naive", "tab=compare", "features=bill_length"]
)
def test_export_file_uses_portable_svg(url_query):
    driver = PenguinsDriver(url_query)
    assert driver.list_figure_names()
    for figure in driver.list_figure_names():
        assert_portable_svg(driver.dispatch(DownloadFigure(figure, "svg", True))["text"])
