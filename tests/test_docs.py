import re
import runpy
from pathlib import Path

import pytest

from payoff.cli.app import QUESTIONS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def test_the_reference_is_current():
    maker = runpy.run_path(ROOT / "docs/make_reference.py")
    assert maker["PATH"].read_text(encoding="utf-8") == maker["reference"](), "run `make reference`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_navigation_holds_every_page_once():
    listed = re.findall(r"[\w/-]+\.md$", (ROOT / "mkdocs.yml").read_text(encoding="utf-8"), re.MULTILINE)
    assert sorted(listed) == sorted(page.relative_to(ROOT / "docs").as_posix() for page in PAGES[1:])


@pytest.mark.parametrize("page", ["README.md", "docs/commands.md"])
def test_every_command_is_linked_once(page):
    assert sorted(re.findall(r"\[`([a-z]+)`\]\(", (ROOT / page).read_text(encoding="utf-8"))) == list(QUESTIONS)
