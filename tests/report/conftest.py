import shutil

import pytest
from playwright.sync_api import sync_playwright

from aerbench.api.reporting import make_report

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture(scope="module")
def browser():
    """For one module only: Playwright holds the thread's event loop, which other tests need."""
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "Chromium is not on PATH. `make test` installs it."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture(scope="module")
def tab(browser):
    return browser.new_context(offline=True).new_page()


@pytest.fixture
def show(tab, tmp_path):
    """Opens the report on some runs. Any error, dialog or request for another file fails the test."""
    path, faults = tmp_path / "shown.html", []
    watchers = {
        "pageerror": lambda error: faults.append(error),
        "console": lambda message: faults.append(message.text),
        "dialog": lambda dialog: (faults.append(dialog.message), dialog.dismiss()),
        "request": lambda request: request.url.startswith(path.as_uri()) or faults.append(request.url),
    }

    def opened(*runs, width=1200, scheme="light", address=""):
        make_report(runs, path)
        tab.set_viewport_size({"width": width, "height": 800})
        tab.emulate_media(color_scheme=scheme)
        tab.goto(path.as_uri() + address)
        if address:
            tab.wait_for_selector("#viewer h3, #viewer .warn:has-text('no room')")
        return tab

    for event, watcher in watchers.items():
        tab.on(event, watcher)
    yield opened
    for event, watcher in watchers.items():
        tab.remove_listener(event, watcher)
    assert not faults
