"""The part of an audit's page that describes each column."""

from collections.abc import Callable, Sequence
from typing import Any

from payoff import words
from payoff.findings import Finding
from payoff.measures.bins import BLANK, written_value
from payoff.measures.spread import Spread
from payoff.methods.auditing.examination import Audit
from payoff.methods.auditing.profiles import Profile
from payoff.questions.data.audit_presenting.notes import is_skewed
from payoff.results.distributions import ValueAxis, histogram_with_box
from payoff.results.page import Bar, Bars, Block, Chart, Section, Sheet, sheet
from payoff.tables.column import Field

Record = dict[str, Any]
# These keep the page of a wide table small, and quick to open.
_MOST_CHARTS, _MOST_LISTED = 100, 600


def column_sheet(audit: Audit, columns: Sequence[Record], *, in_brief: bool = False) -> Sheet:
    shown: dict[str, Callable[[Record], object]] = {
        "Column": lambda column: words.shortened(column["name"], 28 if in_brief else 60),
        "Kind": lambda column: column["kind"],
        "Role": lambda column: column["role"],
        "Blanks": lambda column: f"{column['missing']:,}",
        "Values": lambda column: f"{column['distinct']:,}",
    }
    if audit.outcome:
        shown["Gain"] = lambda column: _decimals(column["information_gain"], 4)
        shown["Fair gain"] = lambda column: _decimals(column["fair_gain"], 4)
    if not (in_brief and audit.outcome):
        shown["Skew"] = lambda column: _decimals(column["skew"], 1)
        shown["Outliers"] = lambda column: None if column["outliers"] is None else f"{column['outliers']:,}"
    if not in_brief:
        shown["Why"] = lambda column: "; ".join(dict.fromkeys(filter(None, (column["why_kind"], column["why"]))))
    return sheet("", "", columns, shown)


def _decimals(value: float | None, places: int) -> str | None:
    return None if value is None else f"{value:z.{places}f}"


def column_sections(audit: Audit, columns: Sequence[Record], findings: Sequence[Finding]) -> list[Section]:
    flagged = [name for finding in findings if not finding.routine for name in finding.columns]
    ranked = [relation.name for relation in audit.outcome.relations] if audit.outcome else []
    by_name = {column["name"]: column for column in columns}
    names = [name for name in dict.fromkeys([*flagged, *ranked, *by_name]) if name in by_name]
    drawn = [name for name in names if name not in audit.private and audit.profiles[name].distinct > 1]
    cards = [_card(audit.table.typed(name), audit.profiles[name]) for name in drawn[:_MOST_CHARTS]]
    intro = (
        "Those named above come first. Over each histogram, the box holds the middle half of the rows, and orange "
        "dots mark outliers: values more than one and a half boxes beyond it. Identifiers and free text are not shown."
    )
    if len(drawn) > _MOST_CHARTS:
        intro += f" These are the first {_MOST_CHARTS} of {len(drawn):,}."
    listed = set(names[:_MOST_LISTED])
    cut = f"These are {_MOST_LISTED} of {len(names):,}; result.json has them all." if len(names) > len(listed) else ""
    table = column_sheet(audit, [column for column in columns if column["name"] in listed])
    return [Section("Column by column", cards, intro), Section("How each column was read", [table], cut)]


def _card(field: Field, profile: Profile) -> Block:
    title, rows = words.shortened(field.name, 60), len(field.values)
    blanks = f"{profile.blanks:,} blank ({words.percent(profile.blanks / rows)})" if profile.blanks else "no blanks"
    facts = [f"{field.kind.capitalize()} with {words.count(profile.distinct, 'value')}, {blanks}."]
    if profile.blank_codes:
        facts.append(f"A blank may be coded as {words.listed(list(profile.blank_codes), joiner='or')}.")
    if profile.spread and not profile.common:
        facts += _spread_facts(field, profile, profile.spread)
        return Chart(title, " ".join(facts), histogram_with_box(profile.spread, ValueAxis("", field.kind == "date")))
    counts = [
        (words.shortened(value) if isinstance(value, str) else written_value(field, value), count)
        for value, count in profile.common.items()
    ]
    if rest := rows - profile.blanks - sum(profile.common.values()):
        counts.append((f"({words.count(profile.distinct - len(counts), 'rarer value')})", rest))
    counts += [(BLANK, profile.blanks)] if profile.blanks else []
    bars = [Bar(label, count, words.percent(count / rows), f"· {words.count(count, 'row')}") for label, count in counts]
    return Bars(title, " ".join(facts), bars)


def _spread_facts(field: Field, profile: Profile, spread: Spread) -> list[str]:
    low, median, high = (written_value(field, value) for value in (spread.lowest, spread.box.median, spread.highest))
    facts = [f"From {low} to {high}, median {median}."]
    if is_skewed(profile):
        facts.append(f"Skewed to the {'right' if spread.skew > 0 else 'left'} ({spread.skew:.1f}).")
    if spread.outliers:
        facts.append(f"{words.count(spread.outliers, 'outlier')}.")
    if spread.off_scale:
        facts.append(f"{words.count(spread.off_scale, 'row')} beyond the chart.")
    return facts
