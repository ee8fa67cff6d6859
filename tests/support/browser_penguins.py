"""Operates the penguins page through Playwright."""

from tests.support.browser_page import click_button

TREES_CSV = b"girth,age,kind\n" + b"".join(
    b"%d.5,%d.5,%s\n" % (i % 7 + 20 * (i % 2), i % 5, (b"oak", b"elm")[i % 2]) for i in range(30)
)
# A text that each tab shows for the default state. A loop over these ends on the default tab.
TEXT_BY_TAB_NAME = {
    "Data": "kernel density estimate",
    "Why “naive”": "Correlations within each species",
    "Compare": "331 (96.78",
    "Classify": "One measurement at a time",
}


def get_predicted_class(page):
    return page.locator(".be-predicted-class")


def enter_measurement(page, label, text):
    page.get_by_role("textbox", name=label).fill(text)
    page.keyboard.press("Enter")


def choose_file(page, name, content):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    page.locator("input[type=file]").set_input_files(file)


def upload_table(page, name="trees.csv", content=TREES_CSV):
    click_button(page, "Your own table")
    choose_file(page, name, content)
