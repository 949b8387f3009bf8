"""The OpenAPI schema, made from the model's columns."""

from typing import Any

from payoff.deploy.service.rows import MAX_BYTES, MAX_ROWS, Row
from payoff.deploy.service.scorer import Scorer
from payoff.models.encoder import Lookup
from payoff.models.profile import Levels, Quantiles
from payoff.tables.column import Column
from payoff.tables.dates import written_date
from payoff.version import __version__

_MOST_CHOICES = 200
_TYPES = {float: "number", int: "integer", str: "string"}
_REFUSALS = {
    "413": f"Over {MAX_BYTES // 2**20} MB or {MAX_ROWS:,} rows",
    "422": "A row cannot be read. detail[0].loc holds its place and the field",
}


def known_values(scorer: Scorer, column: Column) -> list[str]:
    """A category's values, as they were spelt and commonest first where the model has a profile."""
    if isinstance(summary := _summary(scorer, column), Levels):
        return list(summary.levels)
    lookups = (block for block in scorer.model.encoder.blocks if isinstance(block, Lookup))
    levels = next((block.levels for block in lookups if block.column == column.name), ())
    return list((column.order or levels)[:_MOST_CHOICES])


def typical_row(scorer: Scorer) -> Row:
    row: Row = {}
    for column in scorer.inputs:
        row[column.name] = next(iter(known_values(scorer, column)), None)
        if isinstance(summary := _summary(scorer, column), Quantiles) and summary.edges and not column.order:
            median = summary.values()[summary.middle()]
            row[column.name] = written_date(median) if column.kind == "date" else median
    return row


def _summary(scorer: Scorer, column: Column) -> Levels | Quantiles | None:
    profile = scorer.model.profile
    return next((each for each in profile.columns if each.name == column.name), None) if profile else None


def openapi(scorer: Scorer, *, needs_token: bool) -> dict[str, Any]:
    example = typical_row(scorer)
    label = {name: {"type": ["string", "number", "null"]} for name in [scorer.model.identifier] if name}
    fields = {column.name: _field(scorer, column) for column in scorer.inputs}
    (answer,) = scorer.answers([example])
    added = {name: {"type": _TYPES.get(type(value), "number")} for name, value in answer.items() if name != "notes"}
    notes = {"notes": {"type": "array", "items": {"type": "string"}}}
    about = "Adds starting_point, reason_1, contribution_1 and so on, and remainder."
    reasons = {"name": "reasons", "in": "query", "description": about, "schema": {"type": "integer", "minimum": 0}}
    score = {
        "operationId": "score",
        "summary": f"Score rows for {scorer.model.outcome}",
        "parameters": [reasons] if scorer.gives_reasons else [],
        "requestBody": {"required": True, "content": _list_of("Row")},
        "responses": {
            "200": {"description": "An answer for each row, in order", "content": _list_of("Answer")},
            **{status: {"description": meaning} for status, meaning in _REFUSALS.items()},
        },
        "security": [{"token": []}] if needs_token else [],
    }
    health = {"operationId": "health", "responses": {"200": {"description": "A model is serving"}}}
    return {
        "openapi": "3.1.0",
        "info": {"title": "Payoff", "version": __version__},
        "paths": {"/score": {"post": score}, "/health": {"get": health}},
        "components": {
            "schemas": {
                "Row": {"type": "object", "properties": label | fields, "required": [*fields], "examples": [example]},
                "Answer": {"type": "object", "properties": label | added | notes, "required": [*added]},
            },
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _field(scorer: Scorer, column: Column) -> dict[str, Any]:
    if column.kind == "date":
        return {"type": ["string", "null"], "description": "A date such as 2024-12-31, with or without a time"}
    if column.kind == "number" and not column.order:
        return {"type": ["number", "null"]}
    return {"type": ["string", "null"], "examples": known_values(scorer, column)}


def _list_of(name: str) -> dict[str, Any]:
    items = {"$ref": f"#/components/schemas/{name}"}
    return {"application/json": {"schema": {"type": "array", "maxItems": MAX_ROWS, "items": items}}}
