"""Decide from a history too large to hold: learn from a sample, and measure on rows outside it."""

from collections import Counter
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from typing import Any, TypeVar, cast

import numpy as np
import polars as pl

from payoff import words
from payoff.arrays import Floats
from payoff.chance import random_stream
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.learning.executors import in_order
from payoff.learning.target import MOST_CLASSES
from payoff.options import Source, seed_of
from payoff.tables.categories import category_keys, is_blank_mark
from payoff.tables.column import Column
from payoff.tables.pieces import Piece, Pieces, read_pieces, text_size
from payoff.tables.read import as_told, read_history_and_new, read_like
from payoff.tables.stacking import stack_tables
from payoff.tables.summing import summed
from payoff.tables.table import Table

# A history of up to this many bytes as text is held whole. A sample is smaller, to leave room for the rows outside it.
MOST_BYTES = 512 * 2**20
SAMPLE_ROWS, SAMPLE_CELLS = 1_000_000, 30_000_000
_OUTSIDE_SHARE = 0.25
# Short of a tie, so that the rare class is still the rarer in the sample.
_RARE_SHARE = 0.4
_MOST_STRAY_BLANKS, _MOST_STRAY_SHARE = 9, 0.01
# Stand for a blank target, and for any value of a target that has many.
_BLANK, _ANY = "\0blank", "\0any"

_Options = TypeVar("_Options")


@dataclass(frozen=True)
class Sample:
    # Rows drawn at an even rate, of which none is learned from.
    outside: Table
    outside_weights: Floats
    # Whether the history itself was oversampled.
    is_biased: bool
    has_groups: bool
    rows: int
    # For each value of the target, its rows' total weight in the whole, and the share of them that was drawn.
    weights: dict[str, float]
    rates: dict[str, float]


@dataclass(frozen=True)
class _Draw:
    target: str
    weight: str | None
    by_value: bool
    seed: int
    outside_rate: float = 0
    rates: dict[str, float] | None = None

    def strata(self, table: Table) -> pl.Series:
        field = table.typed_as(Column(self.target, "category" if self.by_value else "number"))
        if not self.by_value:
            return pl.Series([_ANY, _BLANK]).gather(field.blanks().astype(int))
        keys = category_keys(field.levels)
        keys = keys.set(is_blank_mark(keys) & ~keys.is_in(["none", "-", "+"]), _BLANK)
        return keys.extend_constant(_BLANK, 1).gather(field.codes)

    def weights(self, table: Table) -> Floats:
        if self.weight is None:
            return np.ones(len(table))
        return np.nan_to_num(table.typed_as(Column(self.weight, "number")).numbers()).clip(0)


def read_or_sample(source: Source, options: Any, executor: Executor) -> tuple[Table, Table | None, Sample | None]:
    """The history or a sample of it, the table to decide, and how any sample was drawn."""
    if text_size(options.get("apply")) > MOST_BYTES:
        raise InputError(
            "the --apply table is too large to hold. Give its size with --population in its place, then run "
            "`payoff score` on it with the saved model and the same limits."
        )
    is_large = "target" in options and text_size(source) > MOST_BYTES
    if not is_large or (pieces := read_pieces(source, options)) is None:
        return *read_history_and_new(source, options.get("apply"), options), None
    if "like" in options:
        # Leaving out the rows acted on would undo the sample's correction.
        raise InputError(f"{pieces.survey.name} is too large for --like to hold. Give its latest rows, or drop --like.")
    history, sample = _sampled(pieces, options, executor)
    return history, read_like(history, options["apply"], options) if "apply" in options else None, sample


def corrected(options: _Options, sample: Sample | None, labels: tuple[str, ...]) -> _Options:
    """The options that make the sample stand for the whole. `labels` are the negative and the positive."""
    if sample is None:
        return options
    given = dict(cast(dict[str, Any], options))
    rates = {key: rate for key, rate in sample.rates.items() if key != _BLANK}
    if len(set(rates.values())) > 1:
        if not labels:
            remedy = words.flag("kind", f"{given['target']}=number")
            raise InputError(f"the target has few values. To read it as a number, add {remedy}.")
        keys = category_keys(pl.Series(labels)).to_list()
        known = sum(sample.weights[key] for key in (keys if labels[0] else rates))
        given.setdefault("base_rate", sample.weights[keys[1]] / known)
    if "apply" not in given and not sample.rates.get(_BLANK):
        given.setdefault("population", sample.rows)
    return cast(_Options, given)


def _sampled(pieces: Pieces, options: Any, executor: Executor) -> tuple[Table, Sample]:
    survey = pieces.survey
    target = survey.resolve(options["target"], "--target")
    weight = survey.resolve(options["weight"], "--weight") if "weight" in options else None
    field = survey.typed(target)
    is_number = (
        field.kind == "number"
        and "positive" not in options
        and (field.distinct > 2 or "value" in options or target in survey.overrules.kinds)
    )
    draw = _Draw(target, weight, not is_number, seed_of(options))
    counts, weights, ends = Counter[str](), Counter[str](), []
    for census in in_order(executor, _counted, draw, pieces):
        counts.update(census[0])
        weights.update(census[1])
        ends += census[2]
        if len(counts) > MOST_CLASSES:
            raise InputError(
                f"{target} has over {MOST_CLASSES} different values, too many to learn as classes. Check --target."
            )
    rows, blanks = counts.total(), counts.pop(_BLANK, 0)
    if not counts:
        raise InputError(f"no row of {survey.name} has a {target}. Check --target and any --where.")
    room = min(SAMPLE_ROWS, SAMPLE_CELLS // len(survey.names))
    outside_rate = _OUTSIDE_SHARE * min(room / counts.total(), 0.5)
    rates = _rates(counts, room / (1 - outside_rate), options.get("positive"))
    is_at_an_end = _BLANK in (ends[0], ends[-1])
    are_new = (
        "apply" not in options and blanks > _MOST_STRAY_BLANKS and (is_at_an_end or blanks > _MOST_STRAY_SHARE * rows)
    )
    if are_new and blanks > room:
        raise InputError(
            f"{target} is blank in {blanks:,} rows, too many to decide here. Leave them out with --where, then run "
            "`payoff score` on them with the saved model."
        )
    rates[_BLANK] = float(are_new)
    drawn = list(in_order(executor, _drawn, replace(draw, outside_rate=outside_rate, rates=rates), enumerate(pieces)))
    notes = [*pieces.findings, *summed(note for inside, _ in drawn for note in inside.findings)]
    if blanks and not are_new:
        message = f"{target} is blank in {words.count(blanks, 'row')}. They are not learned from."
        notes.append(Finding("blank-target", message, (target,)))
    inside, outside = (_stacked(pieces, list(each), options) for each in zip(*drawn, strict=True))
    inside = replace(inside, findings=tuple(notes), source={**survey.source, "rows": rows})
    return inside, Sample(
        outside, draw.weights(outside), "base_rate" in options, "group" in options, rows, dict(weights), rates
    )


def _rates(counts: Counter[str], room: float, positive: object) -> dict[str, float]:
    """The rare side keeps every row, or as many as fill its share of the room. The other side has one rate."""
    named = None if positive is None else category_keys(pl.Series([str(positive)]))[0]
    if named not in counts:
        named = counts.most_common(2)[-1][0] if positive is None or len(counts) == 2 else None
    if named is None or len(counts) == 1:
        return dict.fromkeys(counts, min(room / counts.total(), 1))
    few, many = sorted((counts[named], counts.total() - counts[named]))
    rare = min(max(_RARE_SHARE * room / few, room / counts.total()), 1)
    common = min((room - rare * few) / many, rare)
    return {key: rare if (key == named) == (counts[named] == few) else common for key in counts}


def _counted(draw: _Draw, piece: Piece) -> tuple[dict[str, int], dict[str, float], list[str]]:
    if not len(table := piece.read()):
        return {}, {}, []
    strata = draw.strata(table)
    frame = pl.DataFrame({"key": strata, "weight": draw.weights(table)}).group_by("key").agg(pl.len(), pl.sum("weight"))
    totals = frame.sort("key").rows()
    return {key: rows for key, rows, _ in totals}, {key: weight for key, _, weight in totals}, [strata[0], strata[-1]]


def _drawn(draw: _Draw, numbered: tuple[int, Piece]) -> tuple[Table, ...]:
    place, piece = numbered
    table = piece.read()
    strata = draw.strata(table)
    first, second = random_stream(draw.seed, f"history {place}").random((2, len(table)))
    outside = (first < draw.outside_rate) & (strata != _BLANK).to_numpy()
    inside = ~outside & (second < strata.replace_strict(draw.rates or {}, return_dtype=pl.Float64).to_numpy())
    return tuple(_copied(piece, table, np.flatnonzero(rows)) for rows in (inside, outside))


def _copied(piece: Piece, table: Table, rows: np.ndarray) -> Table:
    """By way of bytes, as text that is merely gathered keeps its whole piece in memory."""
    whole, places = (table, rows) if table.origin is None else (table.origin[0], table.origin[1][rows])
    cells = pl.DataFrame(whole.stored.get_columns()[: len(piece.names)])[places]
    cells = pl.read_ipc(cells.write_ipc(None, compat_level=pl.CompatLevel.oldest()).getvalue())
    lines = None if whole.lines is None else whole.lines[places]
    return Table(piece.file.name, cells, piece.form.headers, lines, ~whole.sound_rows()[places], table.findings)


def _stacked(pieces: Pieces, parts: list[Table], options: Any) -> Table:
    """A file's pieces are joined first, so that each file is read by one spelling."""
    files = []
    for name in dict.fromkeys(part.name for part in parts):
        own = [part for part in parts if part.name == name]
        lines = np.concatenate([part.lines for part in own if part.lines is not None])
        damaged = np.concatenate([~part.sound_rows() for part in own])
        files.append(replace(own[0], stored=pl.concat([part.stored for part in own]), lines=lines, damaged=damaged))
    table = files[0] if len(files) == 1 else stack_tables(pieces.survey.name, files)
    return as_told(replace(table, source=pieces.survey.source, findings=()), options)
