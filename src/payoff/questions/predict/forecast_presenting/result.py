"""A forecast as a Result."""

from typing import Any

import numpy as np
import polars as pl

from payoff import words
from payoff.findings import Finding
from payoff.measures.intervals import Estimate
from payoff.methods.forecasting.arrivals import Arrivals
from payoff.methods.forecasting.combining import BASELINES, COMBINATION
from payoff.methods.forecasting.judging import Forecast
from payoff.methods.forecasting.records import Request
from payoff.questions.predict.forecast_presenting import page, wording
from payoff.results.result import Result
from payoff.tables.table import Table
from payoff.tables.write import Rows

_SERIES_WITH_RATES = 20


def present_forecast(table: Table, request: Request, made: Forecast, arrivals: Arrivals | None) -> Result:
    rows, ours, stocking = _rows(request, made, arrivals), made.accuracy.get(COMBINATION), made.stocking
    saving = stocking.saving if stocking else None
    figures = {
        "series": Estimate(len(made.mean)),
        "horizon": Estimate(made.panel.horizon),
        "season": Estimate((*made.panel.seasons, 1)[0]),
        "mase": ours and ours.mase,
        "baseline_mase": made.accuracy[made.rival].mase if made.rival else None,
        "mae": ours and Estimate(ours.mae),
        "smape": ours and Estimate(ours.smape),
        "coverage": made.coverage,
        "stock": stocking and Estimate(float(stocking.levels.sum())),
        "saving": saving and saving.times(made.mean.size),
        "poisson_fits": arrivals and Estimate(float(arrivals.fits.mean())),
    }
    methods = [
        {"name": name, "mase": each.mase and each.mase.value, "mae": each.mae, "smape": each.smape}
        | ({"stock_cost": stocking.costs.get(name)} if stocking else {})
        for name, each in made.accuracy.items()
    ]
    tables = {
        "models": [method for method in methods if method["name"] not in BASELINES],
        "baselines": [method for method in methods if method["name"] in BASELINES],
        "effects": _effects(made),
        "rates": _rates(made, arrivals) if arrivals else [],
    }
    sheets = [page.forecast_sheet(made, arrivals), *([page.method_sheet(made)] if methods else [])]
    notes = [*wording.findings(made, request), *made.panel.findings, *_unused(table, request), *rows.findings()]
    return Result(
        headline=wording.headline(made, request),
        figures={name: figure for name, figure in figures.items() if figure},
        tables=tables,
        findings=[*notes, *table.all_findings()],
        provenance={"inputs": [table.source]},
        row_table=rows,
        summary=[*sheets, *([wording.poisson_verdict(arrivals)] if arrivals else [])],
        next_step=wording.next_step(made),
        rows_saves="every forecast",
        page=lambda: page.forecast_page(made, request, arrivals, tables),
    )


def _rows(request: Request, made: Forecast, arrivals: Arrivals | None) -> Rows:
    panel = made.panel
    series = np.repeat(np.arange(len(panel.values)), panel.horizon)
    times = panel.calendar.labels(panel.steps_ahead.ravel()).alias(request.time)
    keys = pl.DataFrame([*(key.gather(series) for key in panel.keys), times])
    added = {
        "forecast": made.mean,
        "low": made.low,
        "high": made.high,
        "stock": made.stocking.levels if made.stocking else None,
        "chance_of_more": arrivals.chances if arrivals else None,
    }
    frame = pl.DataFrame({name: grid.ravel() for name, grid in added.items() if grid is not None})
    return Rows(frame, Table("the forecast", keys, tuple(keys.columns)))


def _effects(made: Forecast) -> list[dict[str, Any]]:
    """The middle series' effect, as a share where most series have theirs as one."""
    if (effects := made.outlook.effects) is None:
        return []
    relative = bool(effects.scales.mean() >= 0.5)
    slopes = np.median(effects.slopes[effects.scales == relative], axis=0)
    return [
        {"name": name, "effect": float(np.expm1(min(slope, 50)) if relative else slope), "relative": relative}
        for name, slope in zip(made.panel.known, slopes, strict=True)
    ]


def _rates(made: Forecast, arrivals: Arrivals) -> list[dict[str, Any]]:
    panel, season, records = made.panel, arrivals.rates.shape[1], []
    calendar = panel.calendar
    clock = "%a %H:%M" if season == panel.rhythm.week else "%H:%M"
    layout = clock if calendar.within_days else {"day": "%A", "week": "week %V"}.get(calendar.unit, "%B")
    for series in page.largest(made)[:_SERIES_WITH_RATES]:
        steps = panel.last[series] + np.arange(1, season + 1)
        if season in calendar.seasons:
            periods = calendar.labels(steps).dt.to_string(layout).to_list()
        else:
            periods = calendar.written(steps) if season > 1 else [f"any {calendar.unit}"]
        records += [
            {
                "series": panel.name(series),
                "period": periods[place],
                "rate": arrivals.rates[series, place],
                "chance_of_more": None if arrivals.usual_chances is None else arrivals.usual_chances[series, place],
                "dispersion": arrivals.dispersion[series],
                "p_value": arrivals.p_values[series],
            }
            for place in np.argsort(steps % season)
        ]
    return records


def _unused(table: Table, request: Request) -> list[Finding]:
    """Columns that rows with a blank target fill in, which the user may have meant as known ahead."""
    if request.target is None or request.known or not (blank := table.typed(request.target).blanks()).any():
        return []
    others = [table.typed(name) for name in table.names if name not in (request.target, request.time, *request.groups)]
    usable = (field for field in others if field.kind == "number" or field.distinct == 2)
    names = tuple(field.name for field in usable if field.distinct > 1 and not field.blanks()[blank].any())
    message = f"Not used: {words.listed(names)}. If one is known ahead, such as a promotion, name it with --known."
    return [Finding("unused-columns", message, names)] if names else []
