from typing import Annotated, Unpack

from payoff.options import Learning, Names, Output, Reading, Source, names, seed_of
from payoff.progress import progress_bar
from payoff.questions.question import question
from payoff.results.result import Result


class SequencesOptions(Learning, Reading, Output, total=False):
    id: Annotated[str, "COL", "Whose event it is, such as the customer. Guessed from the names by default."]
    time: Annotated[str, "COL", "When it happened: a date, a time or a step's number."]
    item: Annotated[str, "COL", "What happened, or what was bought."]
    within: Annotated[str | float, "SPAN", "The longest wait between steps: days, or a span such as 30min, 12h or 2w."]
    support: Annotated[float | str, "P", "The least share of ids, such as 0.01 or 1%. Chosen by default."]
    confidence: Annotated[float | str, "P", "How often the last step must follow. The default is 20%."]
    max_size: Annotated[int, "N", "The most steps in a pattern. The default is 3."]
    ignore: Annotated[Names, "ITEM", "An item to leave out."]


@question
def sequences(table: Source, **options: Unpack[SequencesOptions]) -> Result:
    """Find what tends to follow what, and how soon.

    TABLE has a row for each event. Every pattern comes with its support, confidence, lift and usual wait. The page
    leads with those whose order is more than chance.

    Example: payoff sequences orders.csv --id customer --time date --item product --within 90 --out sequences
    """
    from payoff.methods.patterns.baskets.thresholds import Thresholds
    from payoff.methods.patterns.sequences.analysis import analyse_log
    from payoff.methods.patterns.sequences.log import read_log
    from payoff.questions.discover.sequences_presenting import present_sequences
    from payoff.tables.read import read_table

    asked = Thresholds.read(options.get("support"), options.get("confidence"), options.get("max_size"))
    with progress_bar() as progress:
        events = read_table(table, options)
        named = {"id": options.get("id"), "time": options.get("time"), "item": options.get("item")}
        log = read_log(events, named, names(options, "missing"), names(options, "ignore"))
        analysis = analyse_log(log, asked, log.window(options.get("within")), seed_of(options), progress)
    return present_sequences(analysis, events)
