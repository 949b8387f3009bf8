"""Why a row is odd, in the user's own columns and values."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from payoff.arrays import Floats, Ints
from payoff.models.patterns.anomaly_context import Context, Setting
from payoff.models.patterns.anomaly_terms import Category, Number, Pair, Profile, Relation
from payoff.models.patterns.written import written_value
from payoff.tables.column import Column, Field
from payoff.tables.table import Table

Term = Profile | Relation | Pair


@dataclass(frozen=True)
class Cells:
    table: Table
    profiles: Sequence[Profile]
    context: Context
    fields: dict[str, Field]
    values: list[Floats]
    setting: Setting

    def columns_of(self, term: Term) -> list[Column]:
        if isinstance(term, Number | Category):
            return [term.column]
        columns = [*(profile.column for profile in self.profiles), *filter(None, [self.context.time])]
        return [columns[place] for place in (term.places if isinstance(term, Relation) else (term.first, term.second))]

    def named(self, column: Column, rows: Ints) -> pl.Series:
        """As in "plan = gold"."""
        values = self.fields[column.name].values.gather(rows)
        return f"{label(column)} = " + (values if column.kind == "category" else _written(column, values)).fill_null(
            "blank"
        )


def label(column: Column) -> str:
    return f"column {column.name}" if column.name.isdecimal() else column.name


def reason(term: Term, cells: Cells, rows: Ints) -> pl.Series:
    first, *others = (cells.named(column, rows) for column in cells.columns_of(term))
    if isinstance(term, Pair):
        return first + " seldom goes with " + others[0]
    if isinstance(term, Relation):
        for place, other in enumerate(others):
            first += (" and " if place else " does not fit ") + other
        expected = term.expected(
            [each[rows] if place in term.places else each for place, each in enumerate(cells.values)]
        )
        return first + _expecting(cells.columns_of(term)[0], expected, cells.values[term.places[0]][rows])
    setting, group = cells.setting.take(rows), cells.context.group
    within = (
        _either(setting.groups < len(cells.context.groups), " for " + cells.named(group, rows), "") if group else ""
    )
    if isinstance(term, Category):
        return first + " is rare" + (within if len(term.surprises) > 1 else "")
    values = next(each[rows] for profile, each in zip(cells.profiles, cells.values, strict=True) if profile is term)
    if norm := term.norm:
        expected = norm.expected(setting)
        when = " at that time" if any(effect.cycle != "none" for effect in norm.effects) else ""
        side = _either(norm.departures(values, setting) > term.tail.median, " is high", " is low")
        said = side + within + when + _expecting(term.column, norm.scale.back(expected), values)
    else:
        said = _either(values > term.tail.median, " is high", " is low") + f" (usually {usual_range(term)})"
    return first + _either(np.isnan(values), " is rare", said)


def usual_range(number: Number) -> str:
    ends = (written_value(number.column, end, 3) for end in number.usual)
    # With no commas, like the value that it stands beside.
    return " to ".join(dict.fromkeys(end if number.column.order else end.replace(",", "") for end in ends))


def _either(holds: Floats, then: pl.Series | str, otherwise: pl.Series | str) -> pl.Series:
    return pl.select(pl.when(pl.Series(holds)).then(pl.lit(then)).otherwise(pl.lit(otherwise))).to_series()


def _expecting(column: Column, expected: Floats, values: Floats) -> pl.Series:
    """Beside a whole number, such as a count, decimals would only distract."""
    shown = np.where(values % 1 == 0, expected.round(), expected) + 0.0
    return " (expected about " + _written(column, pl.Series(shown)).fill_null("?") + ")"


def _written(column: Column, values: pl.Series) -> pl.Series:
    if column.order:
        return pl.Series(column.order).gather(values.round().clip(1, len(column.order)).cast(pl.Int64) - 1)
    if column.kind == "date":
        moments = (values.clip(-700_000, 2_900_000) * 86_400_000).round().cast(pl.Int64).cast(pl.Datetime("ms"))
        return moments.dt.to_string("%Y-%m-%d %H:%M").str.strip_suffix(" 00:00")
    values = values.round(2).zip_with(values.abs() >= 100, values.round_sig_figs(4))
    return values.cast(pl.String).str.strip_suffix(".0")
