from typing import Annotated, Any, Unpack

from payoff.options import Amount, Learning, Output, Reading, Source, seed_of
from payoff.questions.question import question
from payoff.results.result import Result


class MonitorOptions(Learning, Reading, Output, total=False):
    target: Annotated[str, "COL", "The column of outcomes, if it is not named as in the history."]
    time: Annotated[str, "COL", "When a row happened, to show the trend."]
    value: Annotated[Amount, "AMOUNT", "To price a holdout: what one outcome brings in or, with a minus sign, loses."]
    fail_on_drift: Annotated[bool, "", "After writing the outputs, exit with status 3 if there is any alarm."]


@question
def monitor(model: Any, table: Source, **options: Unpack[MonitorOptions]) -> Result:
    """Whether a model still fits the rows it is used on, and what any drift costs.

    Compares TABLE with the history that MODEL learned from, and ranks what has changed by the money at stake.
    If TABLE has outcomes, it checks the predictions on the rows left alone (act = 0), measures profit against
    any holdout (arm), and says whether to retrain.

    Example: payoff monitor model.payoff march.csv --fail-on-drift
    """
    from payoff.methods.monitoring.watch import watch
    from payoff.models.file import as_acting_model
    from payoff.questions.operate.monitor_presenting.result import present_watch
    from payoff.tables.read import read_table

    loaded = as_acting_model(model)
    new = loaded.prepared(read_table(table, options))
    return present_watch(
        watch(loaded, new, options.get("target"), options.get("time"), options.get("value"), seed_of(options))
    )
