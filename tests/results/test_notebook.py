import sys
from types import SimpleNamespace

import pytest

import payoff
from payoff.progress import progress_bar


@pytest.fixture
def show(browser):
    context = browser.new_context(offline=True)

    def in_a_cell(result):
        page = context.new_page()
        page.set_content(result._repr_html_())
        return page

    yield in_a_cell
    context.close()


def test_a_cell_draws_the_charts_from_less_than_the_pages_size(decision, show):
    page = show(decision)
    page.frame_locator("iframe").locator(".chart svg").first.wait_for()
    assert page.locator("pre").is_hidden()
    assert len(decision._repr_html_()) < len(decision.to_html()) / 2


def test_a_short_result_gets_a_short_frame_and_a_notebook_that_drops_it_shows_text(show):
    headline = '<img src=x> & "quotes" </script>'
    page = show(payoff.Result(headline))
    page.wait_for_function("document.querySelector('iframe').offsetHeight < 450")
    assert page.locator("iframe").bounding_box()["height"] > 150
    assert page.frame_locator("iframe").locator("h1").inner_text() == headline
    page.evaluate("document.querySelector('iframe').remove()")
    assert page.locator("body").inner_text().strip() == headline


def test_progress_shows_in_a_notebook_and_is_cleared(monkeypatch):
    shown = []
    output = SimpleNamespace(update=lambda forms, raw: shown.append(forms))
    monkeypatch.setitem(sys.modules, "IPython.display", SimpleNamespace(display=lambda *_, **__: output))
    monkeypatch.setattr(sys, "stderr", type("OutStream", (), {"__module__": "ipykernel.iostream"})())
    with progress_bar() as progress:
        progress("Reading <a>", 0.5)
    assert shown == [{"text/html": '<progress value="0.500"></progress> Reading &lt;a&gt;'}, {"text/plain": ""}]
