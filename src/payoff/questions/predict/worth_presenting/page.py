"""The page of a valuation of data."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from payoff import words
from payoff.measures.intervals import Estimate
from payoff.methods.valuing.valuation import Price, Step, Valuation
from payoff.questions.predict.presenting import learning
from payoff.questions.predict.worth_presenting import wording as said
from payoff.results import charts
from payoff.results.page import Bar, Bars, Chart, Page, Section, Sheet, Tile, sheet
from payoff.tables.table import Table


def _with_span(estimate: Estimate | None) -> str:
    return "" if estimate is None else f"{words.rounded(estimate.value)} ({estimate.span(2)})"


def sources_sheet(valuation: Valuation) -> Sheet:
    columns: dict[str, Callable[[Price], str]] = {
        "Source": lambda price: words.shortened(price.source.name),
        "Alone (95%)": lambda price: _with_span(price.alone),
        "On top of the rest (95%)": lambda price: _with_span(price.on_top),
    }
    if valuation.decision:
        columns["Most to pay"] = lambda price: words.rounded(price.most_to_pay)
    else:
        columns["Verdict"] = said.verdict
    sentence = (
        f"The {said.gain_name(valuation)} on rows held out, by {valuation.learned.problem.splits.description}. Each "
        f"model was learned {valuation.repeats} times, and the intervals include how much the fits differed."
    )
    return sheet("", sentence, valuation.prices, columns)


def curve_sheet(valuation: Valuation) -> Sheet:
    columns: dict[str, Callable[[Step], str]] = {
        "Rows of history": lambda step: f"{step.rows:,}",
        f"{said.measure(valuation).capitalize()} (95%)": lambda step: (
            f"{words.rounded(step.level.value)} ({step.level.span()})"
        ),
        "Gain from doubling (95%)": lambda step: _with_span(step.gain),
    }
    return sheet("", "Each step doubles the history, and is measured on the same rows.", valuation.curve, columns)


def valuation_page(valuation: Valuation, table: Table, columns: Sequence[learning.Record]) -> Page:
    measure, last = said.measure(valuation).capitalize(), valuation.curve[-1]
    tiles = [
        Tile(label, words.rounded(estimate.value), f"95%: {estimate.span()}")
        for label, estimate in (
            (f"{measure} with all the data", last.level),
            (f"{measure} with no data", valuation.blind),
            ("Gain from all the data", valuation.whole_gain),
            ("Gain from the last doubling of rows", last.gain),
        )
        if estimate
    ]
    bars = [
        Bar(
            price.source.name,
            price.on_top.value,
            words.rounded(price.on_top.value),
            f"{words.rounded(price.alone.value)} alone",
            price.on_top.low,
            price.on_top.high,
            highlight=price.most_to_pay > 0,
        )
        for price in valuation.prices
    ]
    sentence = f"The {said.gain_name(valuation)} with each source, against all the other data without it."
    lead: list[Bars | Chart] = [Bars("What each source adds to the rest", sentence, bars)]
    prices = sources_sheet(valuation)
    if any(price.source.columns != (price.source.name,) for price in valuation.prices):
        held = [words.listed(price.source.columns, 12) for price in valuation.prices]
        rows = [[*row, names] for row, names in zip(prices.rows, held, strict=True)]
        prices = replace(prices, header=[*prices.header, "Columns"], rows=rows)
    sections = [Section("Each source, alone and on top of the rest", [prices])]
    if last.gain:
        lead.append(_curve_chart(valuation))
        sections.append(Section("The learning curve", [curve_sheet(valuation)]))
    return Page(tiles, lead, [*sections, learning.data_section([table], columns)])


def _curve_chart(valuation: Valuation) -> Chart:
    rows, levels = [step.rows for step in valuation.curve], [step.level for step in valuation.curve]
    x, y = charts.Axis("Rows of history"), charts.Axis(said.measure(valuation).capitalize(), zero=False)
    line, blind = (rows, [level.value for level in levels]), ([0, rows[-1]], [valuation.blind.value] * 2)
    spec = charts.line_chart({y.title: line}, x, y, reference=blind, dots=True)
    ends = charts.points(x=rows, y=[level.low for level in levels], high=[level.high for level in levels])
    band = {
        "data": {"values": ends},
        "mark": {"type": "area", "color": charts.ACCENT, "opacity": 0.12},
        "encoding": {"x": x.encoding("x"), "y": y.encoding("y"), "y2": {"field": "high"}},
    }
    sentence = f"{said.more_rows(valuation)} The dashed line is with no data."
    return Chart("Would more rows pay?", sentence, charts.layered([band, *spec["layer"]]))
