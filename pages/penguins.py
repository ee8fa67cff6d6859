"""The penguins classifier, which also takes an uploaded table."""

from bayes_ui.host.component import mount_page

mount_page("penguins")
