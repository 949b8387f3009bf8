"""A result as one HTML file that needs no network."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

from payoff.results.page import Chart, StakesExplorer
from payoff.templating import as_markup, render

if TYPE_CHECKING:
    from payoff.results.result import Result

_HERE = Path(__file__).parent
ASSETS = _HERE / "assets"


def render_report(result: "Result") -> str:
    page = result.page()
    blocks = [*page.lead, *(block for section in page.sections for block in section.blocks)]
    title, *rest = re.split(r"(?<=[.!?]) (?=[A-Z\d])", result.headline, maxsplit=1)
    return render(
        _HERE / "templates/report.html",
        result=result,
        page=page,
        title=title,
        lede="".join(rest),
        has_charts=any(isinstance(block, Chart | StakesExplorer) for block in blocks),
        asset=lambda pattern: as_markup(next(ASSETS.glob(pattern))),
    )
