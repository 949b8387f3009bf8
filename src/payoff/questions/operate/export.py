from typing import Annotated, Any, Unpack

from payoff.choices import one_of
from payoff.errors import InputError
from payoff.options import Output
from payoff.questions.question import question
from payoff.results.result import Result


class ExportOptions(Output, total=False):
    sql: Annotated[str, "DIALECT", "The database: sqlite, postgresql, duckdb, bigquery or snowflake."]
    table: Annotated[str, "NAME", "The table or view to score, such as sales.customers. The default is customers."]


@question
def export(model: Any, **options: Unpack[ExportOptions]) -> Result:
    """Write a saved model and its policy as one SQL query.

    MODEL is a model.payoff file. The query returns the table's rows with the columns that score adds. It goes
    to standard output, and with --out to model.sql too. In Python it is the result's `document`.

    Example: payoff export model.payoff --sql postgresql --table customers > score.sql
    """
    from payoff.deploy.sql.dialects import DIALECTS
    from payoff.deploy.sql.query import write_query
    from payoff.models.file import as_acting_model
    from payoff.questions.operate.export_presenting import present_export

    if not (database := one_of(options, "sql", DIALECTS, None, {"postgres": "postgresql"})):
        raise InputError("name the database with --sql: sqlite, postgresql, duckdb, bigquery or snowflake.")
    dialect, table, loaded = DIALECTS[database], options.get("table", "customers"), as_acting_model(model)
    query = write_query(loaded, dialect, table)
    if query.leaves is not None and "out" not in options:
        raise InputError(
            f"this model's trees are too long for one {dialect.title} query, so they go in a table of leaves. "
            "Add --out DIR to write both."
        )
    return present_export(loaded, query, dialect, table)
