"""Turn a column of cells into a typed field: guess its kind, or read it as a given one."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

import msgspec
import numpy as np
import polars as pl

from payoff import words
from payoff.findings import Finding
from payoff.tables import dates
from payoff.tables.categories import BLANK_IN_TEXT, MAY_BE_ANSWERS, category_keys, is_blank_mark, merge_spellings
from payoff.tables.column import FEW_CELLS, Column, Field, looked_up
from payoff.tables.few_dates import few_plain_days
from payoff.tables.identifiers import (
    FEWEST_ENTITIES,
    is_named_as_code,
    is_named_as_date,
    names_an_entity,
    why_identifier,
)
from payoff.tables.numbers import THOUSANDS_LIKE, spell_numbers
from payoff.tables.ranks import ranked_field
from payoff.tables.samples import Sample, sample_of
from payoff.tables.summing import Count, Examples, Phrase, counted

# A column is of numbers or dates when this share of its filled cells are.
_NEARLY_ALL = 0.9
_GLANCE = 400
_FEW_NUMBERS = 20
_WORDS_IN_FREE_TEXT = 5
SENTENCES = "sentences, mostly different"
_STARTS_AS_NUMBER = re.compile(r"[^a-z\d]*\d")
_WHOLE = re.compile(r"\s*[0-9]+([.,]0)?\s*$")
_PADDED = re.compile(r"\s*0[0-9]{2}")
_LONG = re.compile(r"(?s).*[0-9]{16}")
_DIGITS_OF_DAY = re.compile(r"(19|20)\d\d[01]\d[0-3]\d$")


@dataclass(frozen=True)
class Habits:
    """How a table spells things: what the user said, then what the rest of the table shows."""

    decimal: str | None
    day_first: bool | None
    missing: tuple[str, ...]
    decimal_elsewhere: Callable[[], str | None]
    day_first_elsewhere: Callable[[], bool | None]
    comma_separated: bool


def glance(cells: pl.Series, most: int = _GLANCE) -> pl.Series:
    """Filled cells from all along the column."""
    filled = cells.drop_nulls() if cells.has_nulls() else cells
    return filled.gather_every(step) if (step := len(filled) // most) > 1 else filled


def guess_field(name: str, cells: pl.Series, habits: Habits) -> Field:
    return _remembering(_guess(name, _without_missing(cells, habits.missing), habits), habits.missing)


def _remembering(field: Field, missing: tuple[str, ...]) -> Field:
    if field.column.missing == missing:
        return field
    return replace(field, column=msgspec.structs.replace(field.column, missing=missing))


def _guess(name: str, cells: pl.Series, habits: Habits) -> Field:
    if cells.dtype in (pl.Date, pl.Datetime):
        return _date_field(Column(name, "date"), cells, habits)
    sample = sample_of(glance(cells))
    like_dates = _like_dates(sample)
    if like_dates and _fits(found := _date_field(Column(name, "date"), cells, habits), cells):
        return found
    if _like_numbers(sample) and _fits(found := _number_field(Column(name, "number"), cells, habits), cells):
        if is_named_as_date(name) and found.values.is_between(*dates.LIKELY_SERIALS).all() and found.distinct:
            days = dates.serial_days(found.values)
            return Field(Column(name, "date"), days, "holds a spreadsheet's day numbers", found.findings)
        return _number_or_code(found, cells, sample)
    message = (
        f"{name} looks like dates, but too many fit no one format, so it was read as text. "
        f"Write them one way, or pass {words.flag('kind', name + '=date')} to read the others as blank."
    )
    notes = (Finding("mixed-dates", message, (name,)),) if like_dates else ()
    return replace(_text_field(name, cells), findings=notes)


def _fits(field: Field, cells: pl.Series) -> bool:
    """Whether the cells that failed to parse are few enough to be slips."""
    strays = _strays(cells, field.values)
    if strays.is_empty():
        return True
    if not field.values.count() and category_keys(strays.unique()).is_in(MAY_BE_ANSWERS).any():
        return False
    words_among = int((~is_blank_mark(strays)).sum())
    share = words_among / max(field.values.count() + words_among, 1)
    # Among a handful of numbers, a common "4 or more" is one more answer.
    is_scale = words_among > 2 and share > 0.01 and field.distinct <= _FEW_NUMBERS
    return share <= 1 - _NEARLY_ALL and not is_scale


def read_field(column: Column, cells: pl.Series, habits: Habits) -> Field:
    """Read the cells as the column's kind, whatever they look like."""
    missing = tuple(dict.fromkeys(column.missing + habits.missing))
    return _remembering(_read(column, _without_missing(cells, missing), habits), missing)


def _read(column: Column, cells: pl.Series, habits: Habits) -> Field:
    if column.order:
        return ranked_field(column, cells)
    if column.kind == "number":
        return _number_field(column, cells, habits)
    if column.kind == "date":
        return _date_field(column, cells, habits)
    text = cells.cast(pl.String)
    return Field(column, merge_spellings(text) if column.kind == "category" else _tidy(text))


def _like_numbers(sample: Sample) -> bool:
    if sample.is_plain:
        return True
    if sample.matching(_STARTS_AS_NUMBER) < len(sample) / 2:
        return False
    return min(values.null_count() for values in spell_numbers(sample.cells).by_mark.values()) <= len(sample) / 2


def _like_dates(sample: Sample) -> bool:
    if sample.matching(_DIGITS_OF_DAY if sample.is_plain else dates.LIKE_DATE) <= len(sample) / 2:
        return False
    if sample.is_plain:
        return True
    plain = dates.plain_moments(sample.cells)
    readings = dates.spell_dates(sample.cells).by_order.values() if plain is None or plain.has_nulls() else [plain]
    return min(days.null_count() for days in readings) <= len(sample) / 2


def _without_missing(cells: pl.Series, marks: tuple[str, ...]) -> pl.Series:
    if cells.dtype.is_float() and np.isnan(float(cells.sum())):
        cells = cells.fill_nan(None)
    if not marks:
        return cells
    distinct = cells.drop_nulls().unique()
    marked = category_keys(distinct.cast(pl.String)).is_in(category_keys(pl.Series(marks)).implode())
    return cells.set(cells.is_in(distinct.filter(marked).implode()).fill_null(False), None)


def _number_field(column: Column, cells: pl.Series, habits: Habits) -> Field:
    if cells.dtype.is_numeric():
        # By way of its digits, a 32-bit 0.1 becomes the 0.1 that a text file would hold.
        exact = cells.cast(pl.String) if cells.dtype == pl.Float32 else cells
        return _parsed(column, cells, exact.cast(pl.Float64), "stored as numbers")
    cells = cells.cast(pl.String)
    if habits.decimal != "," and (values := _plainly_spelt(cells)) is not None:
        return _parsed(Column(column.name, "number", column.decimal), cells, values, "holds numbers")

    distinct = cells.drop_nulls().unique()
    spelt = spell_numbers(distinct)
    mark = habits.decimal or spelt.evident_mark()
    doubts = []
    if mark is None and (open_cells := distinct.filter(spelt.depends_on_mark())).len():
        mark = habits.decimal_elsewhere() or ("." if habits.comma_separated else column.decimal)
        if mark is None:
            example = open_cells.sort()[0]
            message = (
                f'{column.name} has numbers such as "{example}", whose mark could be decimal or for thousands. '
                "A point was read as decimal and a comma as thousands; if it is the reverse, pass --decimal ,"
            )
            doubts.append(Finding("ambiguous-number", message, (column.name,)))
    values = looked_up(cells, distinct, spelt.by_mark[mark or "."])
    return _parsed(Column(column.name, "number", mark), cells, values, "holds numbers", *doubts)


def _plainly_spelt(cells: pl.Series) -> pl.Series | None:
    """The numbers by a quick cast, if that misses only blanks, and no 1.200 may mean twelve hundred."""
    head = cells.head(_GLANCE)
    may_be_whole = head.cast(pl.Int64, strict=False).count() == head.count()
    for dtype in (pl.Int64, pl.Float64) if may_be_whole else (pl.Float64,):
        values = cells.cast(dtype, strict=False)
        missed = _strays(cells, values)
        if missed.is_empty() or all(is_blank_mark(part.unique()).all() for part in (missed.head(FEW_CELLS), missed)):
            break
    else:
        return None
    if dtype == pl.Int64 or any("." in cell and not re.match(THOUSANDS_LIKE, cell) for cell in head.to_list() if cell):
        return values.cast(pl.Float64)
    pointed = cells.filter(cells.str.contains(".", literal=True))
    return values if pointed.is_empty() or not pointed.str.contains(THOUSANDS_LIKE).all() else None


def _date_field(column: Column, cells: pl.Series, habits: Habits) -> Field:
    if cells.dtype in (pl.Date, pl.Datetime):
        return Field(column, dates.native_days(cells), "stored as dates")
    cells = cells.cast(pl.String)
    if (moments := few_plain_days(cells)) is not None or (moments := dates.plain_moments(cells)) is not None:
        return _parsed(Column(column.name, "date", day_first=habits.day_first), cells, moments, "holds dates")
    distinct = cells.drop_nulls().unique()
    spelt = dates.spell_dates(distinct)
    day_first = spelt.evident_order() if habits.day_first is None else habits.day_first
    doubts = []
    if day_first is None and (open_cells := distinct.filter(spelt.depends_on_order())).len():
        example = open_cells.sort()[0]
        known = (habits.day_first_elsewhere(), column.day_first, True if "." in example[:3] else None)
        day_first = next((order for order in known if order is not None), None)
        if day_first is None:
            day_first = spelt.likelier_order()
            first, other = ("day", "--no-day-first") if day_first else ("month", "--day-first")
            message = (
                f'In {column.name}, day and month cannot be told apart ("{example}"). '
                f"The {first} was taken to come first; if it does not, pass {other}."
            )
            doubts.append(Finding("ambiguous-date", message, (column.name,)))
    days = spelt.by_order[bool(day_first)].fill_null(dates.serial_days(distinct.cast(pl.Float64, strict=False)))
    values = looked_up(cells, distinct, days)
    return _parsed(Column(column.name, "date", day_first=day_first), cells, values, "holds dates", *doubts)


def _parsed(column: Column, cells: pl.Series, values: pl.Series, why: str, *findings: Finding) -> Field:
    """The field, with a note of the cells that were filled and are now blank."""
    if not np.isfinite(float(values.sum())):
        values = values.set(~values.is_finite().fill_null(True), None)
    strays = _strays(cells, values)
    if len(strays):
        cells_were = f" with no {column.kind} read as blank: "
        said: list[Phrase] = [f"In {column.name}, ", Count(len(strays), "cell"), cells_were, Examples.of(strays), "."]
        only_marks = bool(is_blank_mark(strays.unique()).all())
        findings = (*findings, counted("read-as-blank", said, (column.name,), routine=only_marks))
    return Field(column, values, why, findings)


def _strays(cells: pl.Series, values: pl.Series) -> pl.Series:
    if values.null_count() == cells.null_count():
        return pl.Series(dtype=pl.String)
    return cells.filter(values.is_null() & cells.is_not_null()).cast(pl.String)


def _number_or_code(field: Field, cells: pl.Series, sample: Sample) -> Field:
    """Digits that label rather than measure are an identifier or a category."""
    if not len(sample) or sample.matching(_WHOLE) < _NEARLY_ALL * len(sample):
        return field
    # 007 and 0526301100 are codes; 01 to 31 are more often days and months.
    padded = sample.matching(_PADDED) > 0
    named = is_named_as_code(field.name)
    long = all(map(_LONG.match, sample.counts))
    if padded or named or long:
        labels = _text_field(field.name, cells)
        if labels.kind == "id" or labels.distinct > 2:
            why = "its digits have leading zeros" if padded else "its name or length says that the digits are labels"
            return labels if labels.kind == "id" else replace(labels, why=why)
    if why_id := why_identifier(field.name, field.values, field.distinct):
        return Field(Column(field.name, "id"), _tidy(cells.cast(pl.String)), why_id)
    return field


def _text_field(name: str, cells: pl.Series) -> Field:
    text = cells.cast(pl.String)
    sample = glance(text)
    varied = sample.n_unique() > max(len(sample) / 2, 20)
    if varied and sample.str.count_matches(r"\S+").sum() >= _WORDS_IN_FREE_TEXT * len(sample):
        return Field(Column(name, "text"), _tidy(text), SENTENCES)
    if sample.n_unique() >= min(len(sample), 20) and (
        varied or len(text) < 1000 or names_an_entity(name, is_text=True)
    ):
        tidy = _tidy(text)
        # Where the name says whom rows are about, a glance shows enough different values.
        seen = glance(tidy).n_unique() if names_an_entity(name, is_text=True) else 0
        if why := why_identifier(name, tidy, seen if seen >= FEWEST_ENTITIES else tidy.n_unique() - tidy.has_nulls()):
            return Field(Column(name, "id"), tidy, why)
    return Field(Column(name, "category"), merge_spellings(text), "text that repeats")


def _tidy(text: pl.Series) -> pl.Series:
    stripped = text.str.strip_chars()
    blank = stripped.is_in([*BLANK_IN_TEXT, *map(str.upper, BLANK_IN_TEXT)])
    if blank.any():
        return stripped.set(blank.fill_null(False), None)
    # The cells themselves take no more memory.
    return text if stripped.equals(text) else stripped
