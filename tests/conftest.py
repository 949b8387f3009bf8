import json
import os
import shutil
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings
from samples import MONEY, customers

import payoff
from payoff.cli.app import run

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def need_program():
    """Finds an outside program. Without it a test is skipped, but never in CI."""

    def find(*names):
        if found := next(filter(None, map(shutil.which, names)), None):
            return found
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{names[0]} is not installed")

    return find


@pytest.fixture(scope="session")
def browser(need_program):
    from playwright.sync_api import sync_playwright

    chromium = need_program("chromium", "chromium-browser", "google-chrome")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=quiet)


@pytest.fixture
def open_report(browser, tmp_path):
    """Opens a result's page offline. Afterwards, no request may have been made and nothing logged."""
    problems, context = [], browser.new_context(offline=True)

    def open_page(result, width=1280):
        path = tmp_path / "opened.html"
        path.write_text(result.to_html(), encoding="utf-8")
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("dialog", lambda dialog: (problems.append("a script ran"), dialog.dismiss()))
        page.on("request", lambda request: request.url.startswith(("file:", "data:")) or problems.append(request.url))
        page.goto(path.as_uri())
        page.wait_for_function(
            "() => [...document.querySelectorAll('.chart')].every(chart => chart.querySelector('.role-mark > *'))"
        )
        return page

    yield open_page
    context.close()
    assert problems == []


@pytest.fixture
def cli(capfd, tmp_path, monkeypatch):
    """Runs the command line in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        capfd.readouterr()
        status = run([str(argument) for argument in arguments])
        out, err = capfd.readouterr()
        return SimpleNamespace(status=status, out=out, err=err, json=lambda: json.loads(out))

    return call


@pytest.fixture(scope="session")
def decision():
    return payoff.decide(customers(), target="left", **MONEY)
