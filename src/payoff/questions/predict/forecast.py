import math
from typing import TYPE_CHECKING, Annotated, Unpack

from payoff import words
from payoff.choices import one_of, whole_number
from payoff.errors import InputError
from payoff.options import Learning, Names, Output, Reading, Source, names
from payoff.progress import progress_bar
from payoff.questions.question import question
from payoff.results.result import Result

if TYPE_CHECKING:
    from payoff.methods.forecasting.records import Request
    from payoff.tables.table import Table

_LONGEST = 2_000


class ForecastOptions(Learning, Reading, Output, total=False):
    target: Annotated[str, "COL", "The amount to forecast. Without it, rows are counted."]
    time: Annotated[str, "COL", "Dates, or whole numbers that count periods. By default, the one column of dates."]
    group: Annotated[Names, "COL", "Forecast each value of this column, such as each store, as a series of its own."]
    horizon: Annotated[int, "N", "How many periods ahead. By default 14 days, 13 weeks, 12 months or the like."]
    season: Annotated[int, "N", "The periods in a season, or 1 for none. Found by default."]
    every: Annotated[str, "PERIOD", "Gather rows by hour, day, week, month, quarter or year. Found by default."]
    average: Annotated[bool, "", "Average the rows of a period, as for a price, in place of adding them up."]
    id: Annotated[str, "COL", "In place of --target: count the different values of this column, such as receipts."]
    gaps: Annotated[str, "MEANING", "What a period with no row is: zero or unknown. Guessed, and reported."]
    known: Annotated[Names, "COL", "Known ahead, such as a promotion. Give it on future rows with a blank target."]
    under: Annotated[float, "COST", "The cost of a unit too few. With --over, says how much to stock."]
    over: Annotated[float, "COST", "The cost of a unit too many."]
    more_than: Annotated[int, "N", "For counts of arrivals: give the chance of more than N in each period."]


@question
def forecast(table: Source, **options: Unpack[ForecastOptions]) -> Result:
    """Forecast one series or thousands, and say how much to stock.

    TABLE has a row for each period of each series, or for each event. Exponential smoothing, Theta and a regression
    pooled across series are combined, and tested from earlier dates against three simple rules.

    Example: payoff forecast sales.csv --target units --time date --group product --under 4 --over 1 --out plan
    """
    from threadpoolctl import threadpool_limits

    from payoff.methods.forecasting.arrivals import fit_arrivals
    from payoff.methods.forecasting.judging import make_forecast
    from payoff.methods.forecasting.panel import build_panel
    from payoff.methods.forecasting.records import read_records
    from payoff.questions.predict.forecast_presenting.result import present_forecast
    from payoff.tables.read import read_table

    costs, more_than = _costs(options), whole_number(options, "more_than", 0, 10**12)
    # The matrices are small, so more threads would only wait on one another.
    with progress_bar() as progress, threadpool_limits(1, "blas"):
        history = read_table(table, options)
        request = _request(history, options)
        made = make_forecast(build_panel(read_records(history, request), request), costs, progress)
    counts = request.target is None or more_than is not None
    return present_forecast(history, request, made, fit_arrivals(made, more_than) if counts else None)


def _request(table: "Table", options: ForecastOptions) -> "Request":
    from payoff.methods.forecasting.calendar import PERIODS
    from payoff.methods.forecasting.records import Request

    named = {
        option: tuple(table.resolve(name, f"--{option}") for name in names(options, option))
        for option in ("time", "target", "id", "group", "known")
    }
    named["time"] = named["time"] or tuple(field.name for field in table.fields() if field.kind == "date")
    if len(named["time"]) != 1:
        raise InputError(f"name the column of dates with --time. The columns are {words.listed(table.names, 25)}.")
    columns = [name for each in named.values() for name in each]
    for name in (name for name in columns if columns.count(name) > 1):
        raise InputError(f"{name} is named twice among --time, --target, --id, --group and --known. Drop one.")
    if named["target"] and named["id"]:
        raise InputError("--id counts, and --target adds up. Drop one; --group names the series.")
    if not named["target"] and (named["known"] or options.get("average")):
        raise InputError("--known and --average need an amount to forecast. Name it with --target.")
    return Request(
        time=named["time"][0],
        target=next(iter(named["target"]), None),
        groups=named["group"],
        known=named["known"],
        counted=next(iter(named["id"]), None),
        every=one_of(options, "every", PERIODS, None),
        gaps=one_of(options, "gaps", ("zero", "unknown"), None),
        average=bool(options.get("average")),
        horizon=whole_number(options, "horizon", 1, _LONGEST),
        season=whole_number(options, "season", 1, _LONGEST),
    )


def _costs(options: ForecastOptions) -> tuple[float, float] | None:
    if not options.keys() & {"under", "over"}:
        return None
    try:
        under, over = float(options["under"]), float(options["over"])
    except (KeyError, TypeError, ValueError):
        under = over = math.nan
    if not (over > 0 and 1e-6 < under / over < 1e6):
        raise InputError("give both --under and --over as costs above zero, such as --under 4 --over 1.")
    return under, over
