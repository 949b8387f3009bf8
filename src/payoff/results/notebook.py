"""A result as the output of a notebook's cell."""

import base64
import gzip
import html
from pathlib import Path
from typing import TYPE_CHECKING

from payoff.templating import render

if TYPE_CHECKING:
    from payoff.results.result import Result

_TEMPLATES = Path(__file__).parent / "templates"


def render_cell(result: "Result") -> str:
    # Every cell carries its own copy of the chart library, and the notebook's file keeps them all.
    packed = base64.b64encode(gzip.compress(result.to_html().encode(), compresslevel=6, mtime=0)).decode()
    frame = render(_TEMPLATES / "frame.html", packed=packed)
    # Escaped here, since the template would also escape each of the packed page's many slashes.
    return render(_TEMPLATES / "cell.html", frame=html.escape(frame), text=str(result))
