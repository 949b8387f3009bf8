"""The page on which a person types in one row, and sees the decision and why."""

import json
from pathlib import Path

from payoff.deploy.service.schema import known_values, typical_row
from payoff.deploy.service.scorer import Scorer
from payoff.models.model import Model
from payoff.models.outcomes import Quantity
from payoff.tables.formats.values import as_text
from payoff.templating import as_markup, render

_HERE = Path(__file__).parent


def render_page(scorer: Scorer, style: Path) -> str:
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
    return render(
        _HERE / "page.html",
        about=about,
        fields=fields,
        identifier=model.identifier if model.identifier not in example else None,
        example=json.dumps([example], ensure_ascii=False),
        style=as_markup(style),
        script=as_markup(_HERE / "page.js"),
    )
