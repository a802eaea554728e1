"""Headless Chromium, for the tests of HTML pages."""

import shutil
from contextlib import contextmanager

import pytest


@contextmanager
def opened(page):
    """A Selenium driver that shows a file. The test is skipped without Chromium."""
    webdriver = pytest.importorskip("selenium.webdriver")
    program, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not program or not driver:
        pytest.skip("needs chromium and chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = program
    for (
        flag
    ) in "headless=new no-sandbox disable-dev-shm-usage disable-background-networking".split():
        options.add_argument(f"--{flag}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        browser.get(page.resolve().as_uri())
        yield browser
