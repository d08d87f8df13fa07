import re

import numpy as np
import pytest

from monograde.learning import STRATEGIES
from tests.web.driving import CHROMIUM, PATIENCE, QUIET, find_browser
from tests.web.serving import Running, make_project


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "projects").mkdir()
    return tmp_path / "projects"


@pytest.fixture
def served(folder):
    running = Running(folder)
    yield running
    running.stop()


@pytest.fixture
def project(folder):
    return make_project(folder)


@pytest.fixture
def checking_project(folder, monkeypatch):
    """A project that asks a spot check whenever it can."""

    class Checking:
        def choose(self, state, rng):
            implied = np.flatnonzero(state.unasked & (state.lower == state.upper))
            return int([*implied, *state.open][0])

    monkeypatch.setitem(STRATEGIES, "checking", Checking)
    return make_project(folder, strategy="checking")


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import expect, sync_playwright

    chromium = find_browser("MONOGRADE_CHROMIUM", *CHROMIUM)
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        yield browser
        browser.close()


@pytest.fixture
def context(browser, served):
    """Fails its test on a script error, a breach of the page's policy or an outside request."""
    context = browser.new_context(reduced_motion="reduce")
    context.set_default_timeout(PATIENCE)
    faults = []

    def outside(route):
        faults.append(f"outside request to {route.request.url}")
        route.abort()

    def console(message):
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            faults.append(message.text)

    context.route(re.compile(f"^(?!{re.escape(served.origin)}/)"), outside)
    context.on("weberror", lambda error: faults.append(str(error.error)))
    context.on("console", console)
    yield context
    context.close()
    assert not faults


@pytest.fixture
def page(context):
    return context.new_page()
