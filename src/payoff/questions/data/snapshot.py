from typing import Annotated, Unpack

from payoff.options import Amount, Names, Output, Reading, Source, names
from payoff.progress import progress_bar
from payoff.questions.question import question, rows_file
from payoff.results.result import Result


class SnapshotOptions(Reading, Output, total=False):
    id: Annotated[str, "COL", "Whom each event is about, such as the customer."]
    time: Annotated[str, "COL", "The date of each event."]
    amount: Annotated[Amount, "AMOUNT", 'What an event is worth: a column, or arithmetic such as "units * price".']
    as_of: Annotated[
        Names,
        "DATE",
        'Look back from the end of this day; repeat it to stack dates. "latest" is the log\'s last day, with blank '
        "outcomes. By default, latest and up to four dates before it, a horizon apart.",
    ]
    horizon: Annotated[int, "DAYS", "How many days after each date the outcome covers. Usually 90."]
    ignore: Annotated[Names, "COL", "A column to make nothing from, such as a status that is updated later."]


@question
def snapshot(events: Source, **options: Unpack[SnapshotOptions]) -> Result:
    """Turn an event log into one row an entity, ready for decide.

    EVENTS has a row for each purchase, call or visit. Each entity gets its recency, frequency, amounts, tenure,
    trends and shares by category as of a date, then came_back and future_amount from the horizon after it.

    Example: payoff snapshot orders.csv --id customer --time date --amount total --horizon 90 --rows customers.csv
    """
    from payoff.methods.snapshots.events import read_events
    from payoff.methods.snapshots.schedule import plan_schedule
    from payoff.methods.snapshots.stack import stack_snapshots
    from payoff.questions.data.snapshot_presenting import present_snapshot
    from payoff.tables.read import read_table

    as_of = options.get("as_of", ())
    # From Python, a date may come as a date.
    dates = [str(date) for date in (as_of if isinstance(as_of, list | tuple) else [as_of])]
    with progress_bar() as progress:
        progress("Reading the log", 0.1)
        table = read_table(events, options)
        ignored = [table.resolve(name, "--ignore") for name in names(options, "ignore")]
        log = read_events(table, options.get("id"), options.get("time"), options.get("amount"))
        progress("Summing up the events", 0.5)
        stack = stack_snapshots(log, plan_schedule(log.day, dates, options.get("horizon")), ignored)
    return present_snapshot(stack, rows_file(options))
