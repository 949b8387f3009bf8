"""Learn the encoder. It reads no target, so one serves every fold."""

from collections.abc import Iterator
from itertools import combinations

import msgspec
import numpy as np

from payoff.learning.imputing import Imputation, fit_imputer, typical_value
from payoff.models.encoder import Block, Encoder, Lookup, Numeric, Part
from payoff.models.text.block import Text
from payoff.tables.categories import category_keys
from payoff.tables.column import Column, Field
from payoff.tables.table import Table

_MOST_INDICATORS = 60
# Past this many cells, categories give up their 0/1 columns for rates, the widest first.
_MOST_CELLS, _MOST_FEATURES = 60_000_000, 600
_FEWEST_ROWS = 3
_MOST_DATES_PAIRED = 5
_LONG_TAIL = 2
_DATE_PARTS: tuple[Part, ...] = ("month", "weekday", "day", "hour")


def fit_encoder(
    table: Table,
    predictors: list[Field],
    clock: Field | None = None,
    impute: Imputation = "median",
    *,
    logs: bool = True,
) -> Encoder:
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
        blocks += _numeric_blocks(field, impute, logs) if field.is_numeric else [_lookup(field, most_indicators)]

    dates = [field for field in fields.values() if field.kind == "date"][:_MOST_DATES_PAIRED]
    if dates and clock is not None and clock.kind == "date" and clock.name not in fields:
        fields[clock.name] = clock
        dates.append(clock)
    for one, other in combinations(dates, 2):
        blocks += _with_fill(Numeric(one.name, since=other.name), fields)
    encoder = Encoder(tuple(field.column for field in fields.values()), tuple(blocks))
    return _with_imputer(encoder, table, impute) if impute in ("neighbours", "model") else encoder


def _with_imputer(encoder: Encoder, table: Table, method: Imputation) -> Encoder:
    incomplete, measures = [], []
    for block, span in encoder.spans():
        if isinstance(block, Numeric):
            measures.append(span.start)
            incomplete += [span.start] * block.marks_blanks
        elif isinstance(block, Lookup):
            measures += range(span.start + block.coded, span.stop)
    imputer = fit_imputer(encoder.encode(table), np.array(incomplete, int), np.array(measures, int), method)
    return msgspec.structs.replace(encoder, imputer=imputer)


def preparation(encoder: Encoder, impute: Imputation) -> dict[str, str]:
    """What is done to each of the user's columns, in words."""
    steps: dict[str, list[str]] = {}
    for block in encoder.blocks:
        done = steps.setdefault(block.column, [])
        if isinstance(block, Lookup):
            pooled = not block.coded and max(block.width, 2) < len(block.levels)
            done += [
                "outcome rate and frequency by level" if block.coded else "0/1 columns",
                *["rare levels pooled"] * pooled,
            ]
        elif isinstance(block, Text):
            terms, pieces = len(block.vocabulary.terms), len(block.vocabulary.pieces)
            done += [f"weights for {terms:,} words and phrases", *[f"{pieces:,} runs of characters"] * bool(pieces)]
        elif block.since or block.part != "value":
            done.append(f"days from {block.since}" if block.since else block.part)
        else:
            done += ["logarithm"] * (block.log_unit is not None)
            done += [f"blanks marked and filled ({impute})"] * block.marks_blanks
    return {column: ", ".join(done) for column, done in steps.items()}


def _indicator_allowance(fields: list[Field], rows: int) -> int:
    widths = np.array([field.distinct for field in fields if not field.is_numeric], int)
    room = min(_MOST_CELLS / rows, _MOST_FEATURES) - len(fields)
    return next((most for most in range(_MOST_INDICATORS, 2, -1) if widths[widths <= most].sum() <= room), 2)


def _numeric_blocks(field: Field, impute: Imputation, logs: bool) -> Iterator[Numeric]:
    fields = {field.name: field}
    log_unit = _log_unit(field) if logs and field.kind == "number" else None
    yield from _with_fill(Numeric(field.name, marks_blanks=field.values.has_nulls(), log_unit=log_unit), fields, impute)
    for part in _DATE_PARTS if field.kind == "date" else ():
        yield from _with_fill(Numeric(field.name, part=part), fields)


def _log_unit(field: Field) -> float | None:
    """For a long right tail, the size below which the logarithm turns into a straight line."""
    values = field.values.drop_nulls()
    if field.distinct < 20 or not (values.skew() or 0) > _LONG_TAIL:
        return None
    return values.filter(values != 0).abs().quantile(0.25)


def _with_fill(block: Numeric, fields: dict[str, Field], impute: Imputation = "median") -> Iterator[Numeric]:
    """The block with its value for a blank, unless it could tell no two rows apart."""
    values = block.measure(fields)
    values = values[~np.isnan(values)]
    if len(values) and (block.marks_blanks or values.min() < values.max()):
        yield msgspec.structs.replace(block, fill=typical_value(values, impute))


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
