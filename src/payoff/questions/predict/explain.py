from typing import Annotated, Any, Unpack

from payoff.errors import InputError
from payoff.options import Output, Reading, Source
from payoff.questions.question import question
from payoff.results.result import Result


class ExplainOptions(Reading, Output, total=False):
    row: Annotated[int | str, "N", "Explain one row of TABLE: its number, from 1, or its identifier."]
    id: Annotated[str, "COL", "The column in which to look up --row."]
    reasons: Annotated[int, "N", "How many reasons to give for a row. The default is 5."]


@question
def explain(model: Any, table: Source = None, **options: Unpack[ExplainOptions]) -> Result:
    """What a saved model goes by, or why one row has its score.

    For MODEL alone: how much each column counts, the shape of its effect, and where the decision turns. With
    TABLE, these are measured on its rows. With --row, or a table of one row: the reasons for that row's score,
    and what one changed value would turn the decision.

    Example: payoff explain model.payoff customers.csv --row 12
    """
    from payoff.methods.explaining.picking import pick_row
    from payoff.models.file import as_model
    from payoff.models.reasons.wording import reasons_wanted
    from payoff.questions.predict.explain_presenting.model import present_model
    from payoff.questions.predict.explain_presenting.row import present_row
    from payoff.tables.read import read_table

    loaded, reasons = as_model(model), reasons_wanted({"reasons": 5, **options})
    rows = None if table is None else loaded.prepared(read_table(table, options))
    if rows is None and "row" in options:
        raise InputError("--row picks a row of a table, and there is none. Name the table after the model.")
    if rows is None or ("row" not in options and len(rows) > 1):
        if unused := sorted(options.keys() & {"id", "reasons", "rows"}):
            raise InputError(f"--{unused[0]} is for one row. Add a table and --row, or use `payoff score --reasons 3`.")
        return present_model(loaded, rows)
    identifier = rows.resolve(options["id"], "--id") if "id" in options else loaded.identifier
    by_identifier = "id" in options and "row" in options
    picked = pick_row(rows, str(options.get("row", 1)).strip(), identifier, by_identifier=by_identifier)
    return present_row(loaded, picked, reasons)
