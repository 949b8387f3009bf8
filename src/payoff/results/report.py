"""A result as one HTML file that needs no network."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

import jinja2
from markupsafe import Markup

from payoff.results.page import Chart, StakesExplorer

if TYPE_CHECKING:
    from payoff.results.result import Result

_HERE = Path(__file__).parent


def render_report(result: "Result") -> str:
    page = result.page()
    blocks = [*page.lead, *(block for section in page.sections for block in section.blocks)]
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_HERE / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    environment.filters["kind"] = lambda block: type(block).__name__
    title, *rest = re.split(r"(?<=[.!?]) (?=[A-Z\d])", result.headline, maxsplit=1)
    return environment.get_template("report.html").render(
        result=result,
        page=page,
        title=title,
        lede="".join(rest),
        has_charts=any(isinstance(block, Chart | StakesExplorer) for block in blocks),
        asset=_asset,
    )


def _asset(pattern: str) -> Markup:
    (path,) = (_HERE / "assets").glob(pattern)
    return Markup(path.read_text(encoding="utf-8"))
