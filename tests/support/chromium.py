"""Finds and launches the machine's Chromium or Chrome, so that Playwright downloads no browser."""

import os
import shutil

EXECUTABLE_NAMES = (
    *("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"),
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
)
DEFAULT_FLAGS = (
    "--enable-unsafe-swiftshader",  # WebGL on a machine with no GPU
    "--disable-quic",
    # A host name for loopback, on which plain HTTP is not a secure context.
    "--host-resolver-rules=MAP classroom.test 127.0.0.1",
)
LAPTOP_VIEWPORT = {"width": 1366, "height": 768}
PHONE_OPTIONS = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}


def find_chromium():
    names = [os.environ["CHROMIUM"]] if "CHROMIUM" in os.environ else EXECUTABLE_NAMES
    return next(filter(None, map(shutil.which, names)), None)


def launch_chromium(playwright, *flags):
    return playwright.chromium.launch(
        executable_path=find_chromium(), args=[*DEFAULT_FLAGS, *flags]
    )
