"""The base class of both pages' tabs."""

from bayes_ui.markup.html import Html
from bayes_ui.plotting.export import FigureExport


class TabView:
    def render_slots(self) -> dict[str, Html]:
        """Render this tab's content, by `data-slot` name."""
        raise NotImplementedError

    def build_figure(self, figure_name: str) -> FigureExport | None:
        """Build one of this tab's figures for a download, or return None if it has no such one."""
        return None
