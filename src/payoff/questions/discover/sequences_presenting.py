"""The headline, figures and page of `sequences`."""

import math

import polars as pl

from payoff import words
from payoff.measures.intervals import Estimate
from payoff.methods.patterns.baskets.evidence import HOLDS
from payoff.methods.patterns.sequences.analysis import REPEAT, Analysis
from payoff.methods.patterns.sequences.log import DAY, UNITS, Log
from payoff.questions.discover.baskets_presenting import shared
from payoff.questions.discover.baskets_presenting.shared import PRINTED, SHOWN, Record, arrow, named, times
from payoff.results.page import Bars, Block, Page, Section, Sheet, Tile, sheet
from payoff.results.result import Result
from payoff.tables.table import Table
from payoff.tables.write import Rows


def present_sequences(found: Analysis, table: Table) -> Result:
    log, lead = found.log, shared.leading(found.patterns)
    figures = {
        "ids": log.size,
        "events": len(log.who),
        "patterns": len(found.patterns),
        "patterns_that_hold": _holding(found),
        "support": found.support,
        "confidence": found.asked.confidence,
    }
    sheets = [_lead_sheet(lead[:PRINTED], log, brief=True)] if lead else _common_sheets(found, PRINTED)[:1]
    return Result(
        _headline(found, lead),
        {name: Estimate(value) for name, value in figures.items()},
        {"patterns": lead},
        [
            *table.all_findings(),
            *log.findings,
            *shared.notes_on_choices(found.asked, found.support, log.size, log.items),
        ],
        {"inputs": [table.source]},
        row_table=Rows(found.patterns),
        summary=[_counts(found), *sheets],
        next_step=_next_step(lead),
        rows_saves="every pattern" if lead else "",
        page=lambda: _page(found, lead),
    )


def _holding(found: Analysis) -> int:
    return int((found.patterns["verdict"] == HOLDS).sum())


def _span(gap: float, log: Log) -> str:
    """A gap in days, or in the log's own numbers, in the unit that suits it."""
    if not log.is_dated:
        return words.number(gap)
    fitting = [name for name, size in UNITS.items() if name != "week" and gap * DAY >= size * 0.999]
    unit = fitting[-1] if fitting else "second"
    amount = words.number(gap * DAY / UNITS[unit], 2)
    return f"{amount} {unit}{'s' * (amount != '1')}"


def _within(found: Analysis) -> str:
    window = found.window / (DAY if found.log.is_dated else 1)
    return f" within {_span(window, found.log)}" if math.isfinite(window) else ""


def _headline(found: Analysis, lead: list[Record]) -> str:
    among = f"among {words.count(len(found.log.who), 'event')}"
    if not lead:
        return f"No order {among} stands out from chance."
    best = lead[0]
    reverse = best["held_out_reverse"]
    return (
        f"{words.percent(best['held_out_confidence'])} of those with {named(best['antecedent'])} go on to "
        f"{named(best['consequent'])}{_within(found)}, typically {_span(best['gap'], found.log)} later"
        f"{'' if reverse is None else f'; {words.percent(reverse)} had it before'}. "
        f"Found {words.count(_holding(found), 'pattern')} worth a look {among}."
    )


def _counts(found: Analysis) -> str:
    return (
        f"At a support of {words.percent(found.support)} and a confidence of {words.percent(found.asked.confidence)}: "
        f"{words.count(len(found.patterns), 'pattern')}. Each {found.log.id_name} counts once. What leads was chosen "
        f"on {found.log.size - found.held_out:,} of them, and measured on the other {found.held_out:,}."
    )


def _next_step(lead: list[Record]) -> str:
    if not lead:
        return "Next: try a shorter --within, group the items into categories, or lower --support or --confidence."
    first, then = named(lead[0]["antecedent"]), named(lead[0]["consequent"])
    return f"Next: after {first}, prompt a random half about {then}, and see with payoff experiment what it changes."


def _lead_sheet(patterns: list[Record], log: Log, *, brief: bool = False) -> Sheet:
    columns = {
        "Pattern": lambda each: words.shortened(arrow(each), 42) if brief else arrow(each),
        "Seen in": lambda each: f"{each['ids']:,}",
        "Confidence": lambda each: words.percent(each["held_out_confidence"]),
        "95% interval": shared.interval,
        "Reverse": lambda each: None if each["size"] > 2 else words.percent(each["held_out_reverse"]),
        "Lift": lambda each: times(each["held_out_confidence"] / (each["held_out_baseline"] or 1)),
        "Usual wait": lambda each: _span(each["gap"], log),
        "Middle half": lambda each: f"{_span(each['gap_low'], log)} to {_span(each['gap_high'], log)}",
    }
    if brief:
        del columns["95% interval"], columns["Middle half"]
    sentence = (
        "Of those with the first steps, confidence is the share who go on to the last, and reverse the share who had "
        "it before. Lift is confidence over the share of everyone who has the last step at all. These three come from "
        "held-out ids. The wait is for the last step."
    )
    return sheet("Patterns that hold", sentence, patterns, columns)


def _common_sheets(found: Analysis, most: int) -> list[Sheet]:
    columns = {
        "Common pattern": arrow,
        "Seen in": lambda each: f"{each['ids']:,}",
        "Confidence": lambda each: words.percent(each["confidence"]),
        "Lift": lambda each: times(each["lift"]),
        "Usual wait": lambda each: _span(each["gap"], found.log),
    }
    pairs = found.patterns.filter(size=2).sort("ids", descending=True, maintain_order=True)
    is_repeat = pl.col("verdict") == REPEAT
    kinds = {"The commonest pairs": pairs.filter(~is_repeat), "What comes again": pairs.filter(is_repeat)}
    sentence = "Counted in the whole log, whether or not the order is more than chance."
    return [sheet(title, sentence, rows.head(most).to_dicts(), columns) for title, rows in kinds.items() if len(rows)]


def _page(found: Analysis, lead: list[Record]) -> Page:
    log = found.log
    tiles = [
        Tile("Events", f"{len(log.who):,}", words.count(len(log.items), "item")),
        Tile("Histories", f"{log.size:,}", f"one for each {log.id_name}"),
        Tile("Patterns", f"{len(found.patterns):,}", f"in at least {words.percent(found.support)} of histories"),
        Tile("Worth a look", f"{_holding(found):,}", "neither redundant nor chance"),
    ]
    bars = [shared.confidence_bar(each, f"typically {_span(each['gap'], log)} later") for each in lead[:PRINTED]]
    sentence = f"Of those with the first steps, the share who go on to the last{_within(found)}, with its 95% interval."
    first: list[Block] = [Bars("What follows what", sentence, bars, wide=True)] if lead else []
    sheets = [*([_lead_sheet(lead[:SHOWN], log)] if lead else []), *_common_sheets(found, 10)]
    intro = f"{_counts(found)} That one thing follows another does not show that it was caused by it."
    return Page(tiles, first, [Section("The patterns", sheets, intro)])
