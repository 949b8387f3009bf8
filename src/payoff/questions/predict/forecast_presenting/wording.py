"""A forecast in sentences."""

from collections.abc import Iterator

import numpy as np

from payoff import words
from payoff.arrays import Mask
from payoff.findings import Finding
from payoff.methods.forecasting import grids
from payoff.methods.forecasting.arrivals import Arrivals
from payoff.methods.forecasting.combining import COMBINATION, FEWEST_FOR_SPREAD
from payoff.methods.forecasting.judging import Forecast, Stocking
from payoff.methods.forecasting.panel import Panel
from payoff.methods.forecasting.records import Request


def subject(request: Request) -> str:
    return words.shortened(request.target or f"{request.counted or 'row'} count")


def span(panel: Panel) -> str:
    return "the next " + (words.count(panel.horizon, panel.calendar.unit) if panel.horizon > 1 else panel.calendar.unit)


def among(panel: Panel) -> str:
    return f" across {len(panel.values):,} series" if len(panel.values) > 1 else ""


def error_cut(made: Forecast) -> float | None:
    """The share of the best baseline's error that the combination avoids."""
    theirs = made.accuracy[made.rival].mase if made.rival else None
    return made.lead.value / theirs.value if made.lead and theirs and theirs.value > 1e-9 else None


def headline(made: Forecast, request: Request) -> str:
    panel = made.panel
    if made.stocking:
        return f"Stock {words.number(made.stocking.levels.sum())} over {span(panel)}{among(panel)}, " + (
            f"for a forecast demand of {words.rounded(made.mean.sum())}. {saving(made, made.stocking)}"
        )
    size = f"{words.rounded(made.mean.mean())} per {panel.calendar.unit}"
    size = f"{size} and series" if len(panel.values) > 1 else size
    return f"Expect {subject(request)} to average {size} over {span(panel)}{among(panel)}. {verdict(made)}"


def verdict(made: Forecast) -> str:
    if not made.trials:
        return "The history is too short to test that."
    if (cut := error_cut(made)) is None or made.lead is None:
        return f"In backtests it was off by {words.rounded(round(made.accuracy[COMBINATION].mae, 9))} on average."
    if cut < 0.005:
        return f"In backtests it did no better than the best simple rule ({made.rival})."
    doubt = "" if made.lead.is_clearly_positive else ", which could be luck"
    return (
        f"In backtests its errors were {words.percent(cut)} smaller than the best simple rule's ({made.rival}){doubt}."
    )


def saving(made: Forecast, stocking: Stocking) -> str:
    if stocking.saving is None:
        return "The history is too short to test what that saves."
    total = stocking.saving.times(made.mean.size)
    if total.value <= 0:
        return f"In backtests that saved nothing over the best simple rule ({stocking.rival})."
    doubt = "" if total.is_clearly_positive else ", which could be luck"
    return f"Going by backtests, that saves {total} over the best simple rule ({stocking.rival}){doubt}."


def poisson_verdict(arrivals: Arrivals) -> str:
    fitting, count = int(arrivals.fits.sum()), len(arrivals.fits)
    wider = " Chances there come from the wider negative binomial." * (arrivals.more_than is not None)
    if count > 1:
        return f"A Poisson rate fits {fitting:,} of {count:,} series." + f" The rest vary more.{wider}" * (
            fitting < count
        )
    test = f"counts vary {words.rounded(arrivals.dispersion[0], 2)} times as much as it allows"
    return f"A Poisson rate fits: {test}." if fitting else f"A Poisson rate does not fit: {test}.{wider}"


def findings(made: Forecast, request: Request) -> Iterator[Finding]:
    panel, unit = made.panel, made.panel.calendar.unit
    sizes = grids.known(panel.values)

    def about(code: str, which: Mask, message: str, routine: bool = True) -> Iterator[Finding]:
        if which.any():
            names = words.listed([panel.name(series) for series in np.flatnonzero(which)[:3]], 3, int(which.sum()))
            yield Finding(code, message.format(f" ({names})" if panel.keys else ""), request.groups, routine)

    seasons = f"a season of {' and of '.join(map(str, panel.seasons))} {unit}s" if panel.seasons else "no season"
    length = "up to " * (len(sizes) > 1) + words.count(panel.values.shape[1], unit)
    read = f"Read as {len(sizes):,} series of {length}, allowing for {seasons}."
    yield Finding("frequency", read, (request.time,), routine=True)
    if request.target is None:
        counted = f"different values of {request.counted}" if request.counted else "rows"
        yield Finding("counted", f"With no --target, the {counted} in each {unit} were counted.", routine=True)
    short = sizes < max(2 * FEWEST_FOR_SPREAD, panel.horizon)
    yield from about("short-series", short, "Little history{}: the forecast and its interval are rough.", False)
    if season := (panel.seasons or panel.calendar.seasons * (request.season is None) or (0,))[0]:
        message = f"Under two seasons of {season} {unit}s{{}}, so no seasonal pattern was fitted."
        yield from about("short-for-season", (sizes < 2 * season) & ~short, message, False)
    constant = (np.nanmax(panel.values, axis=1) == np.nanmin(panel.values, axis=1)) & ~short
    yield from about("constant", constant, "The value has never changed{}, so the interval has no width.")
    yield from about("mostly-zero", made.outlook.sparse, "Often zero{}: forecast as an average rate, with no trend.")
    if panel.calendar.tick != "number":
        message = "Ended before the others{}: each is forecast from its own last date."
        yield from about("ends-early", panel.last < panel.last.max(), message)
    if made.coverage and made.coverage.value < 0.88:
        message = (
            f"The 95% intervals held only {words.percent(made.coverage.value)} of outcomes in backtests. Those errors "
            "went into the intervals given here, but expect surprises."
        )
        yield Finding("narrow-intervals", message)
    if made.lead and (made.lead.high or 0) < 0:
        advice = "Prefer it."
        if made.outlook.sparse.mean() > 0.5:
            advice = "That measure rewards forecasting no sales at all, so judge by cost: give --under and --over."
        yield Finding(
            "baseline-wins", f"A simple rule ({made.rival}) had clearly smaller misses in backtests. {advice}"
        )
    if made.outlook.effects:
        for name, slopes in zip(panel.known, made.outlook.effects.slopes.T, strict=True):
            if not slopes.any():
                yield Finding("no-effect", f"The history shows no effect of {name} beyond the season and noise.")


def next_step(made: Forecast) -> str:
    if made.stocking:
        return "Next: order each period's stock less what you have in hand."
    return "Next: give the cost of a unit too few and too many (--under, --over) to see how much to stock."
