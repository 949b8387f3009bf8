"""A summary of the rows that a model learned from, column by column. It holds no row and no rare value."""

from collections.abc import Callable, Sequence

import msgspec
import numpy as np
import polars as pl

from payoff.arrays import Floats, Ints
from payoff.chance import random_stream
from payoff.measures.curves import calibration
from payoff.tables.categories import category_keys
from payoff.tables.column import Field, looked_up

# A level needs this many rows to be named, and a quantile this many at or beyond it.
FEWEST_ROWS = 5
BANDS = 5
_MOST_ROWS, _MOST_SCORED, _MOST_LEVELS = 50_000, 5_000, 200
_QUANTILES = np.concatenate([[0.001, 0.01], np.arange(1, 50) / 50, [0.99, 0.999]])


class Quantiles(msgspec.Struct, frozen=True, tag="quantiles"):
    """A number, a date or a score. `shares` has the rows up to each edge from the last, then above all, then blank."""

    name: str
    edges: tuple[float, ...]
    shares: tuple[float, ...]
    # The part of the first share that lies under the first edge, not on it.
    below: float = 0

    def places(self, field: Field) -> Ints:
        """Each row's place in `shares`."""
        return _bins(np.array(self.edges), field.numbers())

    def values(self) -> pl.Series:
        """A value to stand for each of `shares`."""
        return pl.Series([*self.edges, self.edges[-1] if self.edges else None, None], dtype=pl.Float64)

    def middle(self) -> int:
        """The median's place in `shares`."""
        reached = np.cumsum(self.shares[:-1])
        return int(np.searchsorted(reached, reached[-1] / 2))


class Levels(msgspec.Struct, frozen=True, tag="levels"):
    """A category. `shares` has each level, commonest first, then all the others, then blank. Free text names none."""

    name: str
    levels: tuple[str, ...]
    shares: tuple[float, ...]
    # The share in levels that were only just named. Luck named some, so a fresh sample has more among the others.
    borderline: float = 0

    def places(self, field: Field) -> Ints:
        if not self.levels:
            return field.blanks().astype(np.intp)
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
    # Of the saved model's predictions for these rows: one, or one for each of many classes.
    scores: tuple[Quantiles, ...]
    effective_scored_rows: float
    # The held-out predictions' shares in the same bins. The two differ by what the model has memorised.
    held_out_shares: tuple[tuple[float, ...], ...] = ()
    # How far held-out predictions missed the outcome on average: over all rows, and in their worst band.
    usual_misses: tuple[float, float] = (0, 0)
    # The columns that only the money reads.
    money_columns: tuple[Summary, ...] = ()


def make_profile(
    fields: Sequence[Field],
    weights: Floats,
    held_out: Floats,
    seed: int,
    predict: Callable[[Ints], Floats] | None = None,
) -> Profile:
    """`held_out` is NaN for a row with no such prediction. `predict` gives the saved model's for some rows."""
    held_out = held_out.reshape(len(weights), -1)
    scored = _some_rows(len(weights), _MOST_SCORED, seed)
    own = as_scores(held_out[scored] if predict is None else predict(scored))
    scores = tuple(_quantiles("score", each, weights[scored]) for each in own.T)
    measured = scored[~np.isnan(held_out[scored, 0])]
    held_out_shares = tuple(
        _shares(np.bincount(_bins(np.array(summary.edges), each), weights[measured], len(summary.shares)))
        for summary, each in zip(scores, as_scores(held_out)[measured].T, strict=True)
    )
    return Profile(
        len(weights),
        _effective_rows(weights[_some_rows(len(weights), _MOST_ROWS, seed)]),
        summaries(fields, weights, seed),
        scores,
        _effective_rows(weights[scored]),
        held_out_shares,
    )


def summaries(fields: Sequence[Field], weights: Floats, seed: int) -> tuple[Summary, ...]:
    if len(weights) > _MOST_ROWS:
        some = _some_rows(len(weights), _MOST_ROWS, seed)
        fields, weights = [field.take(some) for field in fields], weights[some]
    return tuple(
        _quantiles(field.name, field.numbers(), weights) if field.is_numeric else _levels(field, weights)
        for field in fields
    )


def as_scores(predicted: Floats) -> Floats:
    """A column for each score, cut so that a last bit cannot carry a common value across its own edge."""
    return predicted.reshape(len(predicted), -1).astype(np.float32).astype(float)


def as_one_prediction(truth: Floats, predicted: Floats) -> tuple[Floats, Floats]:
    """Of many classes: whether the likeliest came, and its probability."""
    if predicted.ndim == 1:
        return truth, predicted
    return np.where(np.isnan(truth), np.nan, predicted.argmax(axis=1) == truth), predicted.max(axis=1)


def usual_misses(truth: Floats, held_out: Floats, weights: Floats) -> tuple[float, float]:
    said, seen, sizes = calibration(*as_one_prediction(truth, held_out), weights, BANDS)
    return abs(float(np.average(seen - said, weights=sizes))), float(np.abs(seen - said).max())


def _some_rows(rows: int, most: int, seed: int) -> Ints:
    return (
        np.arange(rows) if rows <= most else np.sort(random_stream(seed, "profile").choice(rows, most, replace=False))
    )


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
    below = reached[np.searchsorted(ordered, edges[:1])].sum() / max(totals.sum(), 1e-300)
    return Quantiles(name, tuple(edges.tolist()), _shares(totals), round(float(below), 9))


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
    if field.kind == "text":
        return Levels(field.name, (), _shares(np.bincount(field.blanks(), weights, 2)))
    size = len(field.levels) + 1
    counts, totals = np.bincount(field.codes, minlength=size)[:-1], np.bincount(field.codes, weights, size)
    order = np.argsort(-totals[:-1], kind="stable")
    named = order[counts[order] >= FEWEST_ROWS][:_MOST_LEVELS]
    borderline = totals[named[counts[named] <= np.delete(counts, named).max(initial=0) + 2]].sum() / totals.sum()
    totals = np.append(totals[named], [np.delete(totals[:-1], named).sum(), totals[-1]])
    return Levels(field.name, tuple(field.levels.gather(named)), _shares(totals), round(float(borderline), 9))


def _shares(totals: Floats) -> tuple[float, ...]:
    return tuple((totals / max(totals.sum(), 1e-300)).round(9).tolist())
