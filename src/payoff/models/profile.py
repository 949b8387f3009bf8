"""A summary of the rows that a model learned from, column by column. It holds no row and no rare value."""

from collections.abc import Sequence

import msgspec
import numpy as np
import polars as pl

from payoff.arrays import Floats, Ints
from payoff.chance import random_stream
from payoff.tables.categories import category_keys
from payoff.tables.column import Field, looked_up

# A level needs this many rows to be named, and a quantile this many at or beyond it.
FEWEST_ROWS = 5
_MOST_ROWS, _MOST_LEVELS = 50_000, 200
_QUANTILES = np.concatenate([[0.001, 0.01], np.arange(1, 50) / 50, [0.99, 0.999]])


class Quantiles(msgspec.Struct, frozen=True, tag="quantiles"):
    """A number, a date or a score. `shares` has the rows up to each edge from the last, then above all, then blank."""

    name: str
    edges: tuple[float, ...]
    shares: tuple[float, ...]

    def places(self, field: Field) -> Ints:
        """Each row's place in `shares`."""
        return _bins(np.array(self.edges), field.numbers())

    def values(self) -> pl.Series:
        """A value to stand for each of `shares`."""
        return pl.Series([*self.edges, self.edges[-1] if self.edges else None, None], dtype=pl.Float64)


class Levels(msgspec.Struct, frozen=True, tag="levels"):
    """A category. `shares` has each level, commonest first, then all the others, then blank."""

    name: str
    levels: tuple[str, ...]
    shares: tuple[float, ...]

    def places(self, field: Field) -> Ints:
        known = category_keys(pl.Series(self.levels, dtype=pl.String))
        of_level = looked_up(category_keys(field.levels), known, pl.Series(np.arange(len(known))))
        return np.append(of_level.fill_null(len(known)).to_numpy(), len(known) + 1)[field.codes]

    def values(self) -> pl.Series:
        return pl.Series([*self.levels, "(other)", None], dtype=pl.String)


Summary = Quantiles | Levels


class Profile(msgspec.Struct, frozen=True):
    """Shares are weighted to the true population."""

    rows: int
    # How many unweighted rows would give shares as exact as these: the size to use in a test of drift.
    effective_rows: float
    # In the order of the encoder's columns.
    columns: tuple[Summary, ...]
    # Of the held-out predictions: one, or one for each of many classes.
    scores: tuple[Quantiles, ...]
    effective_scored_rows: float


def make_profile(fields: Sequence[Field], weights: Floats, scores: Floats, seed: int) -> Profile:
    """`scores` is NaN for a row with no held-out prediction."""
    rows = len(weights)
    if rows > _MOST_ROWS:
        some = np.sort(random_stream(seed, "profile").choice(rows, _MOST_ROWS, replace=False))
        fields, weights, scores = [field.take(some) for field in fields], weights[some], scores[some]
    columns = tuple(
        _quantiles(field.name, field.numbers(), weights) if field.is_numeric else _levels(field, weights)
        for field in fields
    )
    scores = scores.reshape(len(weights), -1)
    scored = ~np.isnan(scores[:, 0])
    of_scores = tuple(_quantiles("score", each, weights[scored]) for each in scores[scored].T)
    return Profile(rows, _effective_rows(weights), columns, of_scores, _effective_rows(weights[scored]))


def _effective_rows(weights: Floats) -> float:
    return float(weights.sum() ** 2 / max(weights @ weights, 1e-300))


def _quantiles(name: str, values: Floats, weights: Floats) -> Quantiles:
    known = np.flatnonzero(~np.isnan(values))
    order = known[np.argsort(values[known])]
    ordered, reached = values[order], np.append(0, np.cumsum(weights[order]))
    edges = np.empty(0)
    if len(order) >= 2 * FEWEST_ROWS:
        places = np.searchsorted(reached[1:], _QUANTILES * reached[-1]).clip(FEWEST_ROWS - 1, len(order) - FEWEST_ROWS)
        edges = _blurred(np.unique(ordered[places]), ordered)
    up_to = reached[np.searchsorted(ordered, edges, side="right")]
    totals = np.append(np.diff([0, *up_to, reached[-1]]), weights[np.isnan(values)].sum())
    return Quantiles(name, tuple(edges.tolist()), _shares(totals))


def _blurred(edges: Floats, ordered: Floats) -> Floats:
    """A value that few rows share is rounded, as far as the gaps to the edges beside it allow."""
    is_common = np.searchsorted(ordered, edges, side="right") - np.searchsorted(ordered, edges) >= FEWEST_ROWS
    if is_common.all() or len(edges) < 2:
        return edges
    gaps = np.diff(edges)
    digits = -np.floor(np.log10(np.minimum(np.append(gaps[0], gaps), np.append(gaps, gaps[-1])))).clip(-30, 30)
    rounded = [round(edge, digit) for edge, digit in zip(edges.tolist(), digits.astype(int).tolist(), strict=True)]
    return np.unique(np.where(is_common, edges, rounded))


def _bins(edges: Floats, values: Floats) -> Ints:
    return np.where(np.isnan(values), len(edges) + 1, np.searchsorted(edges, values))


def _levels(field: Field, weights: Floats) -> Levels:
    size = len(field.levels) + 1
    counts, totals = np.bincount(field.codes, minlength=size)[:-1], np.bincount(field.codes, weights, size)
    order = np.argsort(-totals[:-1], kind="stable")
    named = order[counts[order] >= FEWEST_ROWS][:_MOST_LEVELS]
    totals = np.append(totals[named], [np.delete(totals[:-1], named).sum(), totals[-1]])
    return Levels(field.name, tuple(field.levels.gather(named)), _shares(totals))


def _shares(totals: Floats) -> tuple[float, ...]:
    return tuple((totals / max(totals.sum(), 1e-300)).round(9).tolist())
