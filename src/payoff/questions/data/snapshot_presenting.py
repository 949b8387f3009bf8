"""A stack of snapshots as a Result."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from payoff import words
from payoff.findings import Finding
from payoff.measures.intervals import Estimate
from payoff.methods.snapshots.stack import AS_OF, CAME_BACK, FUTURE_AMOUNT, OUTCOME_KNOWN, Stack
from payoff.questions.question import command_line
from payoff.results import charts
from payoff.results.page import Chart, Page, Section, Sheet, Tile, sheet
from payoff.results.result import Result
from payoff.tables.dates import written_date
from payoff.tables.write import Rows

_Record = dict[str, Any]


def present_snapshot(stack: Stack, file: Path) -> Result:
    events, schedule, frame = stack.events, stack.schedule, stack.frame
    dates, entities = list(_date_records(stack)), frame.to_series(0).n_unique()
    undecided, within = frame[CAME_BACK].null_count(), f"within {words.count(schedule.horizon, 'day')}"
    figures = {"rows": Estimate(frame.height), "entities": Estimate(entities), "events": Estimate(len(events.day))}
    when = dates[0][AS_OF] if len(dates) == 1 else f"each of {len(dates)} dates"
    sentences = [f"Made {words.count(frame.height, 'row')}: one for each {events.entities.name} as of {when}."]
    tiles = [
        Tile(
            "Events", f"{len(events.day):,}", f"{written_date(int(events.day.min()))} to {written_date(schedule.end)}"
        ),
        Tile("Entities", f"{entities:,}", f"by {events.entities.name}"),
    ]
    if schedule.closed:
        figures["base_rate"] = Estimate(float(np.nanmean(frame[CAME_BACK].to_numpy())))
        rate = words.percent(figures["base_rate"].value)
        sentences.append(f"Of those with a known outcome, {rate} came back {within}.")
        tiles.append(Tile("Came back", rate, within))
    if undecided:
        sentences.append(f"The {undecided:,} as of {written_date(schedule.end)} have none yet: decide on those.")
        tiles.append(Tile("To decide on", f"{undecided:,}", f"as of {written_date(schedule.end)}"))
    columns = [{"name": name, "meaning": meaning} for name, meaning in _meanings(stack).items()]
    by_date = _date_sheet(dates)
    glossary = sheet("", "", columns, {"Column": lambda row: row["name"], "Meaning": lambda row: row["meaning"]})
    return Result(
        headline=" ".join(sentences),
        figures=figures,
        tables={"dates": dates, "columns": columns},
        findings=[*events.findings, *schedule.findings, *_findings(stack, dates), *events.table.all_findings()],
        provenance={"inputs": [events.table.source]},
        row_table=Rows(frame),
        summary=[by_date],
        next_step=_next_step(stack, file),
        rows_saves="the rows",
        page=lambda: Page(tiles, [by_date, *_charts(stack)], [Section("What each column means", [glossary])]),
    )


def _date_records(stack: Stack) -> Iterator[_Record]:
    summed = [name for name in (CAME_BACK, FUTURE_AMOUNT) if name in stack.frame.columns]
    for part in stack.frame.select(AS_OF, OUTCOME_KNOWN, *summed).partition_by(AS_OF):
        outcomes = {name: part[name].mean() for name in summed}
        yield {AS_OF: str(part[AS_OF][0]), OUTCOME_KNOWN: str(part[OUTCOME_KNOWN][0]), "rows": part.height, **outcomes}


def _date_sheet(dates: list[_Record]) -> Sheet:
    columns = {
        "As of": lambda date: date[AS_OF],
        "Outcome known": lambda date: date[OUTCOME_KNOWN],
        "Rows": lambda date: f"{date['rows']:,}",
        "Came back": lambda date: None if date[CAME_BACK] is None else words.percent(date[CAME_BACK]),
    }
    if FUTURE_AMOUNT in dates[0]:
        columns["Future amount a row"] = lambda date: (
            None if date[CAME_BACK] is None else words.number(date[FUTURE_AMOUNT])
        )
    return sheet("Each date", "A row sees the events up to the end of its date, and none after.", dates, columns)


def _meanings(stack: Stack) -> dict[str, str]:
    ahead = f"in the {words.count(stack.schedule.horizon, 'day')} after {AS_OF}"
    meanings = {
        stack.events.entities.name: "Whom the row is about",
        AS_OF: "The last day that the row has seen",
        **stack.meanings,
        OUTCOME_KNOWN: "The day on which the horizon closes",
        CAME_BACK: f"Outcome: 1 if there was an event {ahead}",
        FUTURE_AMOUNT: f"Outcome: the amounts {ahead}",
    }
    return {name: meanings[name] for name in stack.frame.columns}


def _charts(stack: Stack) -> Iterator[Chart]:
    known = stack.frame[np.flatnonzero(stack.frame[CAME_BACK].is_not_null())]
    if known.is_empty():
        return
    came_back, features = known[CAME_BACK].to_numpy(), list(stack.meanings)
    for name, title in ((features[0], "days since the last event"), (features[2], "events so far")):
        values = known[name].to_numpy()
        starts = np.unique(np.quantile(values, [0, 0.1, 0.25, 0.5, 0.75, 0.9], method="lower"))
        bands = np.searchsorted(starts, values, side="right") - 1
        rates = np.bincount(bands, came_back) / np.bincount(bands)
        ends = [*(starts[1:] - 1), values.max()]
        labels = [f"{low:,}" + f" to {high:,}" * int(high > low) for low, high in zip(starts, ends, strict=True)]
        sentence = f"{words.percent(rates[0])} came back in the first band, and {words.percent(rates[-1])} in the last."
        spec = charts.bar_chart(labels, rates, charts.share_axis("Came back"), reference=came_back.mean())
        yield Chart(f"Who came back, by {title}", f"{sentence} The dashed line is the average.", spec)


def _findings(stack: Stack, dates: list[_Record]) -> Iterator[Finding]:
    if empty := [date[AS_OF] for date in dates if date[CAME_BACK] == 0]:
        message = (
            f"Nobody came back after {words.listed(empty)}. Check that the log has no gap there, "
            "and that --id names a customer rather than an order."
        )
        yield Finding("no-returns", message, (stack.events.entities.name,))
    if stack.details:
        message = (
            f"Also summed up {words.listed(stack.details, 12)}. If a column is updated after its event, as a "
            "refund status is, it tells the future: name it with --ignore."
        )
        yield Finding("event-details", message, tuple(stack.details), routine=True)
    if stack.unused:
        message = (
            f"Made nothing from {words.listed(stack.unused, 12)}: no numbers or categories there by {dates[0][AS_OF]}."
        )
        yield Finding("unused-columns", message, tuple(stack.unused), routine=True)


def _next_step(stack: Stack, file: Path) -> str:
    if not stack.schedule.closed:
        return f"Next, with a model of earlier dates:\n{command_line('score', ('model.payoff', file), {})}"
    if len(stack.schedule.closed) > 1 and not stack.schedule.can_validate_forward:
        earlier = written_date(stack.schedule.closed[-1] - stack.schedule.horizon)
        return f"Next: these horizons all overlap, so decide could test none of them. Add --as-of {earlier} or earlier."
    entity, options = stack.events.entities.name, {"target": CAME_BACK}
    options["id"] = entity
    if stack.schedule.can_validate_forward:
        options |= {"time": AS_OF, "group": entity}
    options |= {"benefit": "10" if stack.events.amount is None else f"0.3 * {FUTURE_AMOUNT}", "cost": "1"}
    return f"Next, with your own gain and cost in place of these:\n{command_line('decide', (file,), options)}"
