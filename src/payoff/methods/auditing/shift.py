"""Whether a history looks like the population that it will be used on, column by column."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from payoff import words
from payoff.arrays import Floats, Ints, Mask
from payoff.chance import random_stream
from payoff.findings import Finding
from payoff.measures import drift
from payoff.measures.bins import BLANK, OTHER, bin_field, quantile_edges, written_value
from payoff.methods.auditing.sampling import FEWEST_ROWS_SHOWN, some_rows
from payoff.tables.categories import merge_spellings
from payoff.tables.column import Column, Field
from payoff.tables.table import Table

# Enough to measure a share to about a point, which is finer than any gap that matters.
_MOST_ROWS = 10_000
_CUTS, _LEVELS, _BINS_SHOWN = 20, 20, 8
_MOST_FINDINGS = 5


@dataclass(frozen=True)
class ColumnShift:
    column: Column
    gap: drift.Gap
    # The part of the column where the gap is, as in "is blank".
    where: str
    stability_index: float
    # Each table's shares by bin, for a chart.
    labels: list[str]
    shares: tuple[Floats, Floats]

    def sentence(self, history: str, other: str) -> str:
        return (
            f"{self.column.name} {self.where} in {words.percent(self.gap.second)} of {other}, "
            f"against {words.percent(self.gap.first)} of {history}."
        )

    def record(self) -> dict[str, Any]:
        return {
            "name": self.column.name,
            "kind": self.column.kind,
            "drift": self.gap.matters,
            "gap": abs(self.gap.second - self.gap.first),
            "where": self.where,
            "history_share": self.gap.first,
            "other_share": self.gap.second,
            "p_value": self.gap.p_value,
            "psi": self.stability_index,
        }


@dataclass(frozen=True)
class Shift:
    """`columns` has those that differ first, widest gap first. `absent` were not in the other table to compare."""

    columns: list[ColumnShift]
    absent: list[str]
    findings: list[Finding]

    @property
    def drifted(self) -> list[ColumnShift]:
        return [column for column in self.columns if column.gap.matters]

    @property
    def records(self) -> list[dict[str, Any]]:
        return [column.record() for column in self.columns]


@dataclass(frozen=True)
class _Pool:
    """The rows drawn from both tables, the history's first. Parts are cut on the pool, so they favour neither."""

    is_other: Mask
    weights: Floats
    # A random half of the rows, on which a part may be chosen for the rest to test.
    chooses: Mask

    def counts(self, places: Ints, size: int, rows: Mask | bool = True) -> Floats:
        """A row of weighted counts for each table."""
        return np.bincount(places + size * self.is_other, self.weights * rows, 2 * size).reshape(2, size)


def population_shift(
    history: Table, other: Table, columns: Sequence[Column], seed: int, weights: Floats | None = None
) -> Shift:
    """Compare the columns. `weights`, one for each row of the history, make it stand for its true population.

    Fresh samples of one population raise a `drift` finding at most 5% of the time, over all the columns together.
    """
    random = random_stream(seed, "population shift")
    ours, theirs = (some_rows(len(table), _MOST_ROWS, random) for table in (history, other))
    # With the heaviest row counted as one, no weighted count claims more evidence than there is.
    scaled = np.ones(len(ours)) if weights is None else weights[ours] / weights[ours].max(initial=1e-300)
    size = len(ours) + len(theirs)
    pool = _Pool(np.arange(size) >= len(ours), np.append(scaled, np.ones(len(theirs))), random.random(size) < 0.5)

    absent = [column.name for column in columns if other.find(column.name) is None]
    present = [column for column in columns if column.name not in absent]
    shifts = []
    for column in present:
        if column.kind in ("number", "date") and not history.typed_as(column).values.count():
            # An empty column has no kind, and whatever fills it in the other table is a change.
            column = Column(column.name, "id")
        field = _pooled(history.typed_as(column).take(ours), other.typed_as(column).take(theirs))
        shifts.append(_compare(field, pool, drift.FALSE_ALARMS / len(present)))
    shifts.sort(key=lambda shift: (not shift.gap.matters, -abs(shift.gap.second - shift.gap.first)))
    return Shift(shifts, absent, list(_findings([shift for shift in shifts if shift.gap.matters], other.name)))


def _pooled(ours: Field, theirs: Field) -> Field:
    values = pl.concat([ours.values, theirs.values])
    # One table's "Yes" is the other's "YES".
    return Field(ours.column, merge_spellings(values) if ours.kind == "category" else values)


def _compare(field: Field, pool: _Pool, false_alarms: float) -> ColumnShift:
    blanks = pool.counts(field.blanks().astype(int), 2)
    parts, names = [blanks[:, None, ::-1]], ["is blank"]
    labels, counts = ["(filled)", BLANK], blanks
    # The values of identifiers and free text are always new, so only their blanks are compared.
    if field.kind not in ("id", "text") and field.values.count():
        for part, described in (_number_parts if field.is_numeric else _level_parts)(field, pool):
            parts.append(part)
            names += described
        bins = bin_field(field, _BINS_SHOWN, FEWEST_ROWS_SHOWN)
        labels, counts = bins.labels, pool.counts(bins.places, len(bins.labels))
    first, second = np.concatenate(parts, axis=1)
    gap = drift.widest_gap(first, second, false_alarms)
    used = counts.sum(axis=0) > 0
    ours, theirs = counts[:, used] / np.maximum(counts.sum(axis=1, keepdims=True), 1e-300)
    labels = [label for label, is_used in zip(labels, used, strict=True) if is_used]
    return ColumnShift(field.column, gap, names[gap.part], drift.stability_index(*counts), labels, (ours, theirs))


def _number_parts(field: Field, pool: _Pool) -> Iterator[tuple[Floats, list[str]]]:
    values = field.numbers()
    edges = quantile_edges(values, _CUTS)
    counts = pool.counts(np.searchsorted(edges, values), len(edges) + 1, ~np.isnan(values))
    above = np.stack([drift.cumulative_parts(side)[:, ::-1] for side in counts])
    yield above, [f"is {'after' if field.kind == 'date' else 'above'} {written_value(field, edge)}" for edge in edges]


def _level_parts(field: Field, pool: _Pool) -> Iterator[tuple[Floats, list[str]]]:
    bins, filled = bin_field(field, _LEVELS, FEWEST_ROWS_SHOWN), ~field.blanks()
    counts = pool.counts(bins.places, len(bins.labels))[:, :-1]
    names = ["has a rarer value" if label == OTHER else f'is "{words.shortened(label)}"' for label in bins.labels[:-1]]
    yield np.stack([drift.single_parts(side) for side in counts]), names

    # Many levels may each move a little. Half the rows pick those that grew, and the other half measure them.
    if field.distinct > 3:
        grown = drift.grown_levels(*pool.counts(field.codes, field.distinct + 1, filled & pool.chooses))
        tested = pool.counts(grown[field.codes].astype(int), 2, filled & ~pool.chooses)
        yield tested[:, None, ::-1], [_grown_part(field, grown, pool)]


def _grown_part(field: Field, grown: Mask, pool: _Pool) -> str:
    rows = pool.counts(field.codes, len(grown))[1, :-1] * grown[:-1]
    named = [int(at) for at in np.argsort(-rows, kind="stable")[:3] if rows[at] >= FEWEST_ROWS_SHOWN]
    labels = [f'"{words.shortened(field.levels[at])}"' for at in named]
    if not labels:
        return "has a rare value that is new or has grown"
    return f"is {words.listed(labels, 3, int(grown[:-1].sum()), 'or')}"


def _findings(drifted: list[ColumnShift], other: str) -> Iterator[Finding]:
    for shift in drifted[:_MOST_FINDINGS]:
        yield Finding("drift", shift.sentence("the history", other), (shift.column.name,))
    if rest := [shift.column.name for shift in drifted[_MOST_FINDINGS:]]:
        yield Finding("drift", f"{other} also differs from the history in {words.listed(rest, 12)}.", tuple(rest))
