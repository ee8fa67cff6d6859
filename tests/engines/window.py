"""Operates a browser window through WebDriver, with native pointer and key events."""

from contextlib import suppress
from urllib.parse import parse_qsl

from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By

from tests.engines.drivers import VIEWPORT_HEIGHT, VIEWPORT_WIDTH
from tests.support.polling import wait_until

TIMEOUT_SECONDS = 30
RECORD_ERRORS = """
window.errors = [];
console.info = (...parts) => (window.lastInfo = parts.join(" "));
addEventListener("error", (event) => errors.push(event.message));
addEventListener("unhandledrejection", (event) => errors.push(String(event.reason)));
"""
# Engines differ most in how they size an <svg> in a grid.
FIND_OVERSIZED_SVGS = """
const getBox = (element) => element.getBoundingClientRect();
const selectAll = (selector) => [...document.querySelectorAll(selector)];
const overlapsAxis = (plot) => getBox(plot).bottom > getBox(plot.nextSibling).top;
const icons = selectAll(".be-component :is(li, span, button, summary) > svg");
return [
  ...selectAll(".be-chart > svg").filter(overlapsAxis),
  ...icons.filter((icon) => getBox(icon).height > 60),
].map((element) => element.parentElement.outerHTML.slice(0, 200));
"""
# A component that fails to load raises no error in the window. It only shows a message.
ERROR_TEXTS = "Component Error", "Traceback", "Something went wrong", "could not be made"


def select_test_id(name):
    return f"[data-testid={name}]"


class Window:
    def __init__(self, driver, download_directory, url):
        self.driver, self.download_directory, self.url = driver, download_directory, url

    def open_page(self, url="/"):
        # Each download adds a bar to WebKit's window, which shrinks the viewport.
        self.driver.set_window_size(VIEWPORT_WIDTH, VIEWPORT_HEIGHT + self._measure_chrome_height())
        self.driver.get(url if "://" in url else self.url + url)
        self.driver.execute_script(RECORD_ERRORS)
        # Selenium's coordinates and waits do not allow for the move out of the first paint.
        self.find_visible(f".be-mount > {select_test_id('stage')}[data-query]")

    def _measure_chrome_height(self):
        outer_height = self.driver.get_window_size()["height"]
        return outer_height - self.driver.execute_script("return innerHeight")

    def wait_until(self, condition, timeout=TIMEOUT_SECONDS):
        return wait_until(condition, timeout, ignored_errors=StaleElementReferenceException)

    def find_visible(self, selector, by=By.CSS_SELECTOR, timeout=TIMEOUT_SECONDS):
        def find_first_visible():
            return next(
                (e for e in self.driver.find_elements(by, selector) if e.is_displayed()), None
            )

        return self.wait_until(find_first_visible, timeout)

    def click_control(self, text):
        """Click the button, tab, link or menu whose text or label is `text`."""
        predicate = f"normalize-space()='{text}' or @aria-label='{text}'"
        path = f"//*[self::button or self::summary or self::a or @role='tab'][{predicate}]"
        self.wait_until(
            lambda: self.scroll_to_center(self.find_visible(path, By.XPATH)).click() is None
        )

    def select_option(self, text):
        """Select the option `text` of whichever menu has it."""
        path = f"//option[normalize-space()='{text}']"
        self.wait_until(lambda: self.driver.find_elements(By.XPATH, path))[0].click()

    def dispatch_first_action(self):
        """Open and close Share. This changes no state, but lets the worker start."""
        self.click_control("Share")
        self.click_control("Close")

    def scroll_to_center(self, element):
        """Selenium would scroll it to the very top, under Streamlit's header."""
        self.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
        return element

    def read_text(self, selector):
        """WebKit's driver leaves some visible text out of an element's own `text`."""
        return self.find_visible(selector).get_property("innerText")

    def expect_text(self, selector, text):
        with suppress(TimeoutError):
            self.wait_until(lambda: text in self.read_text(selector))
            return
        raise AssertionError(f"{text!r} is not in {self.read_text(selector)[:500]!r}")

    def drag_element(self, element, offset, start=(0, 0)):
        """Drag by `offset` in four steps. `start` is relative to the element's center."""
        self.scroll_to_center(element)
        actions = ActionChains(self.driver, duration=20)
        actions.move_to_element_with_offset(element, *start).click_and_hold()
        for _ in range(4):
            actions.move_by_offset(offset[0] // 4, offset[1] // 4)
        actions.release().perform()

    def choose_file(self, path):
        [field] = self.wait_until(
            lambda: self.driver.find_elements(By.CSS_SELECTOR, "input[type=file]")
        )
        field.send_keys(str(path))

    def replace_text(self, field, *keys):
        """Select the field's text and send `keys`. Keys after a Tab go to the next field."""
        self.scroll_to_center(field).click()
        field.send_keys(Keys.CONTROL, "a")
        ActionChains(self.driver).send_keys(*keys).perform()

    def read_query(self):
        """Return the URL parameters of the state on screen."""
        return dict(
            parse_qsl(self.find_visible(select_test_id("stage")).get_attribute("data-query"))
        )

    def read_url_query(self):
        return dict(parse_qsl(self.driver.execute_script("return location.search.slice(1)")))

    def run_and_wait(self, send_input):
        """Call `send_input`, and wait until the URL has changed and its state is on screen."""
        previous_query = self.read_url_query()
        send_input()
        self.wait_until(lambda: previous_query != self.read_url_query() == self.read_query())
        return self.read_query()

    def download_file(self, send_input, suffix):
        """Return the content of the file that `send_input` downloads."""
        for old_path in self.download_directory.iterdir():
            old_path.unlink()
        send_input()

        def read_finished_file():  # both engines write to a temporary name first
            files = list(self.download_directory.iterdir())
            return len(files) == 1 and files[0].suffix == suffix and files[0].read_bytes()

        return self.wait_until(read_finished_file)

    def find_oversized_svgs(self):
        return self.driver.execute_script(FIND_OVERSIZED_SVGS)

    def list_errors(self):
        errors, text = self.driver.execute_script("return [window.errors, document.body.innerText]")
        return (errors or []) + [error_text for error_text in ERROR_TEXTS if error_text in text]
