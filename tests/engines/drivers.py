"""Starts a WebDriver session for each engine, which saves downloads to a given directory."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

from selenium import webdriver

VIEWPORT_WIDTH, VIEWPORT_HEIGHT = 1366, 815


def _find_mini_browser():
    directory_groups = (
        Path("/usr/lib").glob("*/webkit2gtk-4.*"),
        Path("/usr/libexec").glob("webkit2gtk-4.*"),
    )
    paths = (
        directory / "MiniBrowser" for directories in directory_groups for directory in directories
    )
    return next((str(browser_path) for browser_path in paths if browser_path.exists()), None)


PROGRAMS_BY_ENGINE = {
    "firefox": {
        "Firefox": shutil.which("firefox-esr") or shutil.which("firefox"),
        "geckodriver": shutil.which("geckodriver"),
        "Xvfb": shutil.which("Xvfb"),
    },
    "webkit": {
        "WebKitGTK's MiniBrowser": _find_mini_browser(),
        "WebKitWebDriver": shutil.which("WebKitWebDriver"),
        "Xvfb": shutil.which("Xvfb"),
    },
}


@contextmanager
def start_firefox(download_directory):
    browser_path, driver_path, _ = PROGRAMS_BY_ENGINE["firefox"].values()
    options = webdriver.FirefoxOptions()
    options.binary_location = browser_path
    options.set_preference("webgl.force-enabled", True)
    options.set_preference("browser.download.folderList", 2)  # use browser.download.dir
    options.set_preference("browser.download.dir", str(download_directory))
    options.set_preference("browser.download.alwaysOpenPanel", False)
    options.set_preference("browser.download.viewableInternally.enabledTypes", "")
    # Given the driver's path, Selenium downloads nothing.
    with _start_virtual_display() as env:
        service = webdriver.FirefoxService(driver_path, env=env)
        with webdriver.Firefox(options, service) as session:
            yield session


@contextmanager
def start_webkit(download_directory):
    browser_path, driver_path, _ = PROGRAMS_BY_ENGINE["webkit"].values()
    options = webdriver.WebKitGTKOptions()
    options.binary_location = browser_path
    options.add_argument("--automation")
    config_directory = download_directory.parent
    (config_directory / "user-dirs.dirs").write_text(f'XDG_DOWNLOAD_DIR="{download_directory}"\n')
    with _start_virtual_display() as env:
        service = webdriver.WebKitGTKService(
            driver_path, env=env | {"XDG_CONFIG_HOME": str(config_directory)}
        )
        with webdriver.WebKitGTK(options, service) as session:
            yield session


@contextmanager
def _start_virtual_display():
    """Yield an environment with DISPLAY set, which WebKitGTK and Firefox's WebGL require."""
    size = f"{VIEWPORT_WIDTH + 100}x{VIEWPORT_HEIGHT + 800}x24"
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", size]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as xvfb:
        try:
            display = xvfb.stdout.readline().strip()  # Xvfb picks a free display number
            yield os.environ | {"DISPLAY": f":{display}", "GDK_BACKEND": "x11"}
        finally:
            xvfb.terminate()


LAUNCHERS_BY_ENGINE = {"firefox": start_firefox, "webkit": start_webkit}
