"""A forecast's page: the series and their futures, then the evidence."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from payoff import words
from payoff.arrays import Floats, Ints
from payoff.methods.forecasting import grids
from payoff.methods.forecasting.arrivals import Arrivals
from payoff.methods.forecasting.combining import BASELINES, COMBINATION
from payoff.methods.forecasting.judging import Forecast
from payoff.methods.forecasting.records import Request
from payoff.questions.predict.forecast_presenting import wording
from payoff.results import charts
from payoff.results.page import Bar, Bars, Block, Chart, Page, Prose, Section, Sheet, Tile, sheet

_CHARTS, _ROWS, _RATES = 3, 14, 24
Records = Sequence[Mapping[str, Any]]


def largest(made: Forecast) -> Ints:
    return np.argsort(-np.nansum(np.abs(made.panel.values[:, -3 * made.panel.horizon :]), axis=1), kind="stable")


def forecast_page(made: Forecast, request: Request, arrivals: Arrivals | None, tables: Mapping[str, Records]) -> Page:
    drawn = [_chart(made, series, wording.subject(request)) for series in largest(made)[:_CHARTS]]
    detail: list[Block] = [forecast_sheet(made, arrivals)]
    if tables["effects"]:
        detail.append(_effect_sheet(tables["effects"]))
    sections = [Section("The forecast", detail)]
    if arrivals:
        sections.append(Section("Arrivals", [_rate_bars(tables["rates"], arrivals)], wording.poisson_verdict(arrivals)))
    if made.trials:
        tested = Prose("How it was tested", list(_test_paragraphs(made)), wide=False)
        sections.append(Section("Can it be believed?", [_error_bars(made), tested, method_sheet(made)]))
    return Page(list(_tiles(made)), drawn, sections, holds_rows=True)


def _tiles(made: Forecast) -> Iterator[Tile]:
    panel, stocking = made.panel, made.stocking
    if len(made.mean) == 1:
        between = f"95%: {words.rounded(made.low[0, 0])} to {words.rounded(made.high[0, 0])}"
        yield Tile(f"Next {panel.calendar.unit}", words.rounded(made.mean[0, 0]), between)
    else:
        yield Tile("Series", f"{len(made.mean):,}", f"each for {wording.span(panel)}")
    if stocking and stocking.saving:
        total = stocking.saving.times(made.mean.size)
        yield Tile("Saving", words.rounded(total.value), total.span() and f"95%: {total.span()}")
    if made.rival:
        ours, theirs = (words.rounded(made.accuracy[name].mae) for name in (COMBINATION, made.rival))
        yield Tile("Average miss", ours, f"{made.rival}: {theirs}")
    if made.coverage:
        yield Tile("Intervals held", words.percent(made.coverage.value), "of backtest outcomes; the aim is 95%")


def _chart(made: Forecast, series: int, subject: str) -> Chart:
    panel, calendar = made.panel, made.panel.calendar
    shown = min(int(grids.lengths(panel.values[[series]])[0]), max(3 * panel.horizon, 72), 900)
    steps = panel.last[series] + np.arange(1 - shown, panel.horizon + 1)
    dated = calendar.tick != "number"
    times = (calendar.moments(steps) * (1000 if dated else 1)).tolist()
    x: charts.Spec = {"field": "x", "type": "temporal" if dated else "quantitative", "title": None}
    x["scale"] = {"type": "utc"} if dated else {"zero": False, "nice": False}
    x["axis"] = {"tickCount": 6, "grid": False} | ({} if dated else {"format": "d"})
    y = charts.Axis("", zero=False)

    def data(at: list[int], **columns: Floats) -> charts.Spec:
        return {"values": [{"x": time, **point} for time, point in zip(at, charts.points(**columns), strict=True)]}

    lines = {"Forecast": (times[shown:], made.mean[series]), "Actual": (times[:shown], panel.values[series, -shown:])}
    if made.stocking:
        lines["Stock"] = times[shown:], made.stocking.levels[series]
    colour = charts.colour_by(list(lines))
    colour["scale"]["range"] = [charts.ACCENT, "#55626e", charts.WARM]
    band = {
        "data": data(times[shown:], y=made.low[series], top=made.high[series]),
        "mark": {"type": "area" if panel.horizon > 1 else "rule", "color": charts.ACCENT, "opacity": 0.18},
        "encoding": {"x": x, "y": y.encoding("y"), "y2": {"field": "top"}},
    }
    values = [{**point, "series": name} for name, (at, ys) in lines.items() for point in data(at, y=ys)["values"]]
    line = {
        "data": {"values": values},
        "mark": {"type": "line", "strokeWidth": 1.7, "point": panel.horizon == 1},
        "encoding": {"x": x, "y": y.encoding("y"), "color": colour},
    }
    sentence = (
        f"An average of {words.rounded(made.mean[series].mean())} per {calendar.unit} ahead. "
        "The band is each period's 95% interval."
    )
    return Chart(panel.name(series) or subject, sentence, charts.layered([band, line]), wide=len(made.mean) == 1)


def forecast_sheet(made: Forecast, arrivals: Arrivals | None) -> Sheet:
    """One series period by period, or the first period of the largest series."""
    panel, many = made.panel, len(made.mean) > 1
    cells = [(int(series), 0) for series in largest(made)[:_ROWS]] if many else [(0, at) for at in range(panel.horizon)]
    columns: dict[str, Callable[[Any], object]] = {"Series": lambda at: panel.name(at[0])} if many else {}
    columns |= {
        panel.calendar.unit.capitalize(): lambda at: panel.calendar.written(panel.steps_ahead[at[0]])[at[1]],
        "Forecast": lambda at: _amount(made.mean[at]),
        "95% interval": lambda at: f"{_amount(made.low[at])} to {_amount(made.high[at])}",
    }
    if stocking := made.stocking:
        columns["Stock"] = lambda at: words.number(stocking.levels[at])
    if arrivals and (chances := arrivals.chances) is not None:
        columns[f"Chance of over {arrivals.more_than:,}"] = lambda at: _chance(chances[at])
    title = f"The next {panel.calendar.unit} of the largest series" if many else wording.span(panel).capitalize()
    sentence = f"The saved rows hold all {made.mean.size:,} forecasts." if made.mean.size > len(cells[:_ROWS]) else ""
    if stocking:
        enough = words.percent(stocking.under / (stocking.under + stocking.over))
        sentence += f" At these costs it pays to have enough {enough} of the time. Nothing is carried over."
    return sheet(title, sentence.strip(), cells[:_ROWS], columns)


def _amount(value: Any) -> str:
    return words.number(value if abs(value) > 1 else round(value, 4))


def _chance(share: float) -> str:
    return "<0.1%" if share < 0.001 else words.percent(share)


def method_sheet(made: Forecast) -> Sheet:
    columns: dict[str, Callable[[str], object]] = {
        "Method": lambda name: name[0].upper() + name[1:] + " (simple rule)" * (name in BASELINES),
        "MASE": lambda name: (mase := made.accuracy[name].mase) and f"{mase.value:.3f}",
        "Average miss": lambda name: words.number(made.accuracy[name].mae),
    }
    # Any forecast of a zero but zero itself is 200% off.
    if (made.panel.values > 0).sum() > 0.98 * grids.known(made.panel.values).sum():
        columns["sMAPE"] = lambda name: f"{made.accuracy[name].smape:.1f}%"
    if stocking := made.stocking:
        columns["Cost a period"] = lambda name: words.number(stocking.costs[name]) if name in stocking.costs else None
    sentence = "Lower is better. MASE is the miss over that of repeating the last season, or value, within the history."
    return sheet("How each method did in backtests", sentence, made.accuracy, columns, highlight=0)


def _error_bars(made: Forecast) -> Bars:
    bars = [
        Bar(name.capitalize(), mase.value, f"{mase.value:.2f}", "", mase.low, mase.high, name == COMBINATION)
        for name, each in made.accuracy.items()
        if (mase := each.mase) and name in (COMBINATION, *BASELINES)
    ]
    return Bars("Error against three simple rules" if len(bars) > 3 else "Error (MASE)", wording.verdict(made), bars)


def _test_paragraphs(made: Forecast) -> Iterator[str]:
    outcomes = sum(int(grids.known(trial.actual).sum()) for trial in made.trials)
    yield (
        f"The history was cut at {words.count(len(made.trials), 'earlier point')}. Each time, everything was fitted "
        f"afresh to what came before, and compared with what came next: {words.count(outcomes, 'outcome')} in all."
    )
    yield "Persistence repeats the last value, the seasonal repeat the last season, and the long-run average the mean."
    yield "Each backtest's intervals and stock levels used only the errors known by then."
    if made.stocking:
        yield "Each simple rule was given a safety stock of its own, so the saving is that of the better forecast."


def _effect_sheet(effects: Records) -> Sheet:
    columns: dict[str, Callable[[Mapping[str, Any]], object]] = {
        "Column": lambda effect: words.shortened(effect["name"]),
        "One unit adds": lambda effect: (words.percent if effect["relative"] else words.rounded)(effect["effect"]),
    }
    return sheet("What is known ahead", "As seen in the history, which need not be cause and effect.", effects, columns)


def _rate_bars(rates: Records, arrivals: Arrivals) -> Bars:
    own = rates[: arrivals.rates.shape[1]]
    busiest = sorted(sorted(range(len(own)), key=lambda place: -own[place]["rate"])[:_RATES])
    bars = []
    for rate in (own[place] for place in busiest):
        chance = rate["chance_of_more"]
        note = "" if chance is None else f"over {arrivals.more_than:,}: {_chance(chance)}"
        bars.append(Bar(rate["period"], rate["rate"], words.rounded(rate["rate"]), note))
    title = "Rate by period" + (f": {own[0]['series']}" if own[0]["series"] else "")
    return Bars(
        title, "The mean count over the history" + ", in the busiest periods" * (len(own) > _RATES) + ".", bars, True
    )
