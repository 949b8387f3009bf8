"""The words that a model leans on, as a table to read."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

from payoff.results.page import Sheet, sheet


def term_sheets(terms: Sequence[Mapping[str, Any]]) -> list[Sheet]:
    records = [
        {"column": column, "toward": toward, "terms": ", ".join(record["term"] for record in own)}
        for (column, toward), own in groupby(terms, lambda record: (record["column"], record["toward"]))
    ]
    shown = {
        "Column": lambda record: record["column"],
        "Prediction": lambda record: record["toward"],
        "Words": lambda record: record["terms"],
    }
    said = "Strong and common words first. Any long number is written #####, and any e-mail address #email."
    return [sheet("The words that move it most", said, records, shown)] if records else []
