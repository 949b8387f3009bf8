import pytest
from websites import website

import payoff


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with website() as running:
        yield running


@pytest.fixture
def elsewhere():
    """Another site, to which nothing may so much as connect."""
    with website() as running:
        yield running
    assert running.connections == 0


@pytest.fixture
def read(site):
    def scrape(html, **options):
        site.pages["/"] = html
        return payoff.scrape(site.url, wait=0, **options)

    return scrape
