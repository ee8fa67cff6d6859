"""The playground: Gaussian classes and the boundary between them."""

from bayes_ui.host.component import mount_page

mount_page("playground")
