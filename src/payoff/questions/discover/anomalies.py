from typing import Annotated, Unpack, cast

from payoff.errors import InputError
from payoff.options import Describing, Learning, Output, Reading, Roles, Source, seed_of
from payoff.progress import progress_bar
from payoff.questions.question import question
from payoff.results.result import Result

_FEWEST_TO_REVIEW = 5


class AnomalyOptions(Describing, Learning, Reading, Output, total=False):
    group: Annotated[str, "COL", "Compare each row with others that share this column, such as a store or a card."]
    time: Annotated[str, "COL", "When a row happened. It is compared with the trend, season, weekday and hour."]
    top: Annotated[int, "N", "How many rows to review. The default is 1% of them."]
    target: Annotated[str, "COL", "Marks known cases, to measure precision and lift. Never used for ranking."]
    positive: Annotated[str | int | bool, "VALUE", "The value that marks a case. By default yes, true, 1 or the rarer."]


@question
def anomalies(table: Source, **options: Unpack[AnomalyOptions]) -> Result:
    """Rank the rows by how odd they are, in a value or a combination of values, with a reason for each.

    It needs no examples of what to look for. With a column of known cases, it says how many the ranking finds.

    Example: payoff anomalies payments.csv --group store --time paid_at --out odd
    """
    from payoff.choices import whole_number
    from payoff.learning.roles import named_columns
    from payoff.learning.unlabelled import describe_rows
    from payoff.methods.patterns.anomalies.known import measure_cases, read_cases
    from payoff.methods.patterns.anomalies.screening import screen, without_cases
    from payoff.questions.discover.anomalies_presenting.result import present_anomalies
    from payoff.tables.read import read_table

    top = whole_number(options, "top", 1, 10**9)
    if "positive" in options and "target" not in options:
        raise InputError("--positive names a value of the known cases. Add --target, or drop it.")

    with progress_bar() as progress:
        progress("Reading", 0)
        read = read_table(table, options)
        group, time, target = (
            next(iter(named_columns(read, cast(Roles, options), option)), None)
            for option in ("group", "time", "target")
        )
        if group and group == time:
            raise InputError(f"{group} is named by both --group and --time. Drop one of them.")
        cases = read_cases(read, target, options.get("positive")) if target else None
        described = without_cases(describe_rows(read, options), target)
        top = min(top or max(round(len(read) / 100), _FEWEST_TO_REVIEW), len(read))
        screening = screen(described, group, time, top, seed_of(options), progress)
        progress("Writing the reasons", 0.85)
        return present_anomalies(screening, measure_cases(screening, cases) if cases else None)
