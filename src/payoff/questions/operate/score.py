from typing import Any, Unpack

from payoff.options import Limits, Output, Reading, Reasons, Source
from payoff.questions.question import question
from payoff.results.result import Result


class ScoreOptions(Limits, Reasons, Reading, Output, total=False):
    pass


@question
def score(model: Any, table: Source, **options: Unpack[ScoreOptions]) -> Result:
    """Apply a saved model and its policy to new rows.

    MODEL is a model.payoff file. Columns are matched by name, and rows keep their order. A --budget or
    --capacity replaces the limit that the model was made with, and holds over the whole table.

    Example: payoff score model.payoff new.csv --rows scored.csv
    """
    from payoff.models.file import as_model
    from payoff.models.limits import read_limits
    from payoff.models.reasons.wording import reasons_wanted
    from payoff.questions.operate.scored import present_scores
    from payoff.tables.read import read_table

    limits, reasons, loaded = read_limits(options), reasons_wanted(options), as_model(model)
    new = loaded.prepared(read_table(table, options))
    return present_scores(loaded, new, limits, reasons, is_written="out" in options or "rows" in options)
