"""The first page and the guides, run as a reader would: each block in turn, in one empty folder."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

import payoff

ROOT = Path(__file__).parents[1]
GUIDES = [ROOT / "docs/index.md", *sorted((ROOT / "docs/guides").glob("*.md"))]


@pytest.fixture(scope="module")
def demo_folder(tmp_path_factory):
    """Several guides start with the same demo, which is run once for them all."""
    folder = tmp_path_factory.mktemp("demo")
    payoff.demo(out=folder)
    return folder


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("guide", GUIDES, ids=lambda guide: guide.stem)
def test_every_block_of_a_guide_runs(guide, cli, demo_folder):
    names = {}
    assert blocks(guide)
    for language, code in blocks(guide):
        if language == "python":
            exec(compile(code, guide.name, "exec"), names)
        elif code == "payoff demo\n":
            shutil.copytree(demo_folder, "payoff-demo")
        else:
            program, *arguments = shlex.split(code.replace("\\\n", ""))
            done = cli(*arguments)
            assert (language, program, done.status) == ("sh", "payoff", 0), done.err


def test_the_readmes_python_example_runs(cli, demo_folder):
    shutil.copytree(demo_folder, "payoff-demo")
    exec(dict(blocks(ROOT / "README.md"))["python"], {})
    assert Path("campaign/report.html").exists()
