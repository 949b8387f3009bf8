"""Write a model's query, within the limits of its engine."""

from dataclasses import dataclass

import polars as pl

from payoff import words
from payoff.deploy.sql.cells import Cells
from payoff.deploy.sql.dialects import Dialect
from payoff.deploy.sql.outputs import outputs
from payoff.deploy.sql.steps import Steps
from payoff.deploy.sql.trees import Boosters
from payoff.errors import InputError
from payoff.models.model import Model
from payoff.models.uplift import UpliftModel
from payoff.version import __version__

LEAVES_SUFFIX = "_payoff_leaves"


@dataclass(frozen=True)
class Query:
    sql: str
    reads: list[str]
    adds: list[str]
    # The table that must be loaded first, where the trees do not fit in the query.
    leaves: pl.DataFrame | None

    @property
    def size(self) -> int:
        return len(self.sql.encode())


def write_query(model: Model | UpliftModel, dialect: Dialect, table: str) -> Query:
    if texts := [block.column for block in model.encoder.texts]:
        flags = " ".join(words.flag("ignore", name) for name in texts)
        raise InputError(
            f"this model reads the words in {words.listed(texts)}, which SQL cannot do. "
            f"Apply it with score or serve, or learn again with {flags}."
        )
    query = _written(model, dialect, table)
    if query.size > dialect.most_bytes and dialect.without:
        query = _written(model, dialect, table, leaves=dialect.table(table, LEAVES_SUFFIX))
    if query.size > dialect.most_bytes:
        raise InputError(
            f"this model comes to {query.size:,} bytes of SQL, and the most for {dialect.title} is "
            f"{dialect.most_bytes:,}. Learn a smaller one (--model boosting or linear, or --ignore for a column "
            "of very many values), or apply it with score."
        )
    return query


def _written(model: Model | UpliftModel, dialect: Dialect, table: str, leaves: str = "") -> Query:
    steps = Steps(dialect)
    cells, boosters = Cells(steps), Boosters(steps, leaves)
    columns, added = outputs(cells, boosters, model), {}
    taken = {name.casefold() for name in cells.read}
    for name, sql in columns.items():
        while name.casefold() in taken:
            name = "payoff_" + name
        added[name] = sql
    note = f"-- Written by payoff {__version__} for {dialect.title}. To change it, export the model again.\n"
    return Query(note + steps.query(dialect.table(table), added), list(cells.read), list(added), boosters.leaves())
