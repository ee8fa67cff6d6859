"""The server's pages, by name."""

from typing import Any, NamedTuple

from bayes_ui import worker
from bayes_ui.framework.protocol import Page
from bayes_ui.host.analysis.page import ServerPenguinsPage
from bayes_ui.host.uploads.routes import UPLOAD_STORE
from bayes_ui.markup.html import Html, render_html
from bayes_ui.penguins import layout as penguins
from bayes_ui.playground import layout as playground


class PageLayout(NamedTuple):
    stage: Html
    sidebar: Html


# The server's penguins page can also fit models and read uploads, which the worker's cannot.
PAGES: dict[str, Page[Any]] = worker.PAGES | {"penguins": ServerPenguinsPage(UPLOAD_STORE)}
PAGE_LAYOUTS = {
    name: PageLayout(
        module.STAGE,
        render_html(t'<div class="be-component be-sidebar-component">{module.SIDEBAR}</div>'),
    )
    for name, module in (("playground", playground), ("penguins", penguins))
}
