"""Learn the encoder. It reads no target, so one serves every fold."""

from collections.abc import Iterator
from itertools import combinations

import msgspec
import numpy as np

from payoff.models.encoder import Block, Encoder, Lookup, Numeric, Part
from payoff.tables.categories import category_keys
from payoff.tables.column import Column, Field
from payoff.tables.table import Table

_MOST_INDICATORS = 60
# Past this many cells, categories give up their 0/1 columns for rates, the widest first.
_MOST_CELLS, _MOST_FEATURES = 60_000_000, 600
_FEWEST_ROWS = 3
_MOST_DATES_PAIRED = 5
_DATE_PARTS: tuple[Part, ...] = ("month", "weekday", "day", "hour")


def fit_encoder(table: Table, predictors: list[Field], clock: Field | None = None) -> Encoder:
    """`clock` is when each row happened; other dates are measured from it."""
    # A kept identifier or text is learned from as a category.
    fields = {
        field.name: field
        if field.is_numeric or field.kind == "category"
        else table.typed_as(Column(field.name, "category"))
        for field in predictors
    }
    most_indicators = _indicator_allowance(list(fields.values()), len(table))
    blocks: list[Block] = []
    for field in fields.values():
        blocks += _numeric_blocks(field) if field.is_numeric else [_lookup(field, most_indicators)]

    dates = [field for field in fields.values() if field.kind == "date"][:_MOST_DATES_PAIRED]
    if dates and clock is not None and clock.kind == "date" and clock.name not in fields:
        fields[clock.name] = clock
        dates.append(clock)
    for one, other in combinations(dates, 2):
        blocks += _with_fill(Numeric(one.name, since=other.name), fields)
    return Encoder(tuple(field.column for field in fields.values()), tuple(blocks))


def _indicator_allowance(fields: list[Field], rows: int) -> int:
    widths = np.array([field.distinct for field in fields if not field.is_numeric], int)
    room = min(_MOST_CELLS / rows, _MOST_FEATURES) - len(fields)
    return next((most for most in range(_MOST_INDICATORS, 2, -1) if widths[widths <= most].sum() <= room), 2)


def _numeric_blocks(field: Field) -> Iterator[Numeric]:
    fields = {field.name: field}
    yield from _with_fill(Numeric(field.name, marks_blanks=field.values.has_nulls()), fields)
    for part in _DATE_PARTS if field.kind == "date" else ():
        yield from _with_fill(Numeric(field.name, part=part), fields)


def _with_fill(block: Numeric, fields: dict[str, Field]) -> Iterator[Numeric]:
    """The block with its median, unless it could tell no two rows apart."""
    values = block.measure(fields)
    values = values[~np.isnan(values)]
    if len(values) and (block.marks_blanks or values.min() < values.max()):
        yield msgspec.structs.replace(block, fill=float(np.median(values)))


def _lookup(field: Field, most_indicators: int) -> Lookup:
    keys = category_keys(field.levels).to_numpy()
    # By key, so that the features do not depend on how a level happens to be spelt.
    order = np.argsort(keys)
    counts = np.bincount(field.codes, minlength=len(keys) + 1)[np.append(order, len(keys))]
    keys, has_blanks = keys[order], bool(counts[-1])
    if len(keys) > most_indicators:
        # Rare levels stay out of the model: they teach nothing, and may name people.
        common = counts[:-1] >= _FEWEST_ROWS
        sizes = np.append(counts[:-1][common], [counts[-1], 1])
        values = np.column_stack([np.arange(len(sizes)), np.log1p(sizes)])
        return Lookup(field.name, tuple(keys[common]), values.astype(np.float32), has_blanks, coded=True)

    common = counts >= _FEWEST_ROWS
    indicators = np.eye(len(counts))[:, common]
    if counts[~common].sum() >= _FEWEST_ROWS:
        indicators = np.column_stack([indicators, ~common])
    if indicators.shape[1] == 2:
        indicators = indicators[:, :1]
    # What is unknown gets each level's share, which makes it an average row.
    average = counts @ indicators / counts.sum()
    indicators[counts == 0] = average
    return Lookup(field.name, tuple(keys), np.vstack([indicators, average]).astype(np.float32), has_blanks)
