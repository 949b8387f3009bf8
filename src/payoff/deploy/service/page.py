"""The page on which a person types in one row, and sees the decision and why."""

import json
from pathlib import Path

import jinja2
from markupsafe import Markup

from payoff.deploy.service.schema import known_values, typical_row
from payoff.deploy.service.scorer import Scorer
from payoff.models.model import Model
from payoff.models.outcomes import Quantity
from payoff.tables.formats.values import as_text

_HERE = Path(__file__).parent


def render_page(scorer: Scorer, style: str) -> str:
    model, example = scorer.model, typical_row(scorer)
    fields = [
        {"name": column.name, "value": as_text(example[column.name]) or "", "choices": known_values(scorer, column)}
        for column in scorer.inputs
    ]
    about = {
        "outcome": str(model.outcome),
        "action": scorer.action,
        "reasons": 6 if scorer.gives_reasons else 0,
        "isQuantity": isinstance(model, Model) and isinstance(model.outcome, Quantity),
    }
    template = jinja2.Template((_HERE / "page.html").read_text(encoding="utf-8"), autoescape=True)
    return template.render(
        about=about,
        fields=fields,
        identifier=model.identifier if model.identifier not in example else None,
        example=json.dumps([example], ensure_ascii=False),
        style=Markup(style),
        script=Markup((_HERE / "page.js").read_text(encoding="utf-8")),
    )
