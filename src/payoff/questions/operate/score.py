from dataclasses import replace
from typing import Any, Unpack

from payoff.errors import InputError
from payoff.options import Limits, Output, Proving, Reading, Reasons, Source
from payoff.questions.question import question
from payoff.results.result import Result


class ScoreOptions(Limits, Proving, Reasons, Reading, Output, total=False):
    pass


@question
def score(model: Any, table: Source, **options: Unpack[ScoreOptions]) -> Result:
    """Apply a saved model and its policy to new rows.

    MODEL is a model.payoff file. Columns are matched by name, and rows keep their order. A --budget or
    --capacity replaces the limit that the model was made with, and holds over the whole table.

    Example: payoff score model.payoff new.csv --rows scored.csv
    """
    from payoff.models.file import as_any_model
    from payoff.models.holdout import read_holdout
    from payoff.models.limits import read_limits
    from payoff.models.reasons.wording import reasons_wanted
    from payoff.models.uplift import UpliftModel
    from payoff.questions.operate.scored import present_scores
    from payoff.questions.operate.scored_uplift import present_offers
    from payoff.tables.read import read_table

    limits, reasons, loaded = read_limits(options), reasons_wanted(options), as_any_model(model)
    share = read_holdout(options.get("holdout"))
    if reasons and isinstance(loaded, UpliftModel):
        raise InputError("an uplift model gives no reasons for a row. Drop --reasons; its report says who is moved.")
    new = loaded.prepared(read_table(table, options))
    if isinstance(loaded, UpliftModel):
        result = present_offers(loaded, new, limits, share)
    else:
        result = present_scores(loaded, new, limits, reasons, share)
    if "out" in options or "rows" in options:
        return result
    return replace(result, next_step="Next: add --rows scored.csv to write the scored rows.")
