"""Where new values differ most from the summary that a model keeps of its history."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from payoff import words
from payoff.arrays import Floats
from payoff.measures import drift
from payoff.measures.bins import BLANK, OTHER, written_value
from payoff.models.profile import Levels, Profile, Quantiles, Summary, as_scores
from payoff.tables.column import Column, Field

_BINS_SHOWN = 6
AFTER = "is after"


@dataclass(frozen=True)
class Difference:
    gap: drift.Gap
    # The part where the gap is, as in "is blank", and the history's share in it.
    where: str
    history_share: float
    is_real: bool
    stability_index: float
    # The history's and the new shares in a few bins, for a chart.
    labels: list[str]
    shares: tuple[Floats, Floats]

    def sentence(self, subject: str) -> str:
        now, then = words.percent(self.gap.second), words.percent(self.history_share)
        return f"{subject} {self.where} in {now} of rows, against {then} in the history."


def column_difference(summary: Summary, field: Field, history_rows: float, false_alarms: float) -> Difference:
    parts, names = _parts(summary, field)
    shares = _part_shares(summary, np.array(summary.shares), getattr(summary, "below", 0))
    low, high = shares.copy(), shares.copy()
    if isinstance(summary, Levels):
        high[-1] += summary.borderline / max(1 - summary.shares[-1], 1e-300)
    return _difference(summary, field, parts, names, (low, shares, high), history_rows, false_alarms)


def score_difference(profile: Profile, predicted: Floats, false_alarms: float) -> Difference:
    """Of many classes, the one whose probability has moved most.

    The history was scored twice, by the saved model and held out, and a fresh sample is quite like neither.
    So their disagreement is allowed for on either side.
    """
    differences = []
    for place, (summary, scores) in enumerate(zip(profile.scores, as_scores(predicted).T, strict=True)):
        field = Field(Column("score", "number"), pl.Series(scores))
        parts, names = _parts(summary, field)
        own = _part_shares(summary, np.array(summary.shares), summary.below)
        held_out = np.array(profile.held_out_shares[place] if profile.held_out_shares else summary.shares)
        other = _part_shares(summary, held_out, summary.below)
        doubt = np.abs(own - other)
        bounds = (np.minimum(own, other) - doubt, own, np.maximum(own, other) + doubt)
        each = false_alarms / len(profile.scores)
        differences.append(_difference(summary, field, parts, names, bounds, profile.effective_scored_rows, each))
    return max(differences, key=lambda each: (each.gap.matters, abs(each.gap.second - each.gap.first)))


def _counts(summary: Summary, field: Field) -> Floats:
    return np.bincount(summary.places(field), minlength=len(summary.shares)).astype(float)


def _split(summary: Summary, counts: Floats, below: float) -> Floats:
    """Blanks among all rows, then the other parts among the filled ones."""
    blank, filled = drift.split_counts(counts[-1:], counts.sum()), counts[:-1]
    if isinstance(summary, Levels):
        return np.vstack([blank, drift.single_parts(filled)])
    under = drift.split_counts(np.array([below] * bool(summary.edges)), filled.sum())
    return np.vstack([blank, drift.cumulative_parts(filled)[:, ::-1], under])


def _part_shares(summary: Summary, shares: Floats, below: float) -> Floats:
    parts = _split(summary, shares, below)
    return parts[:, 0] / np.maximum(parts.sum(axis=1), 1e-300)


def _parts(summary: Summary, field: Field) -> tuple[Floats, list[str]]:
    if isinstance(summary, Levels):
        below, names = 0, [*(f'is "{words.shortened(level)}"' for level in summary.levels), "has a new or rare value"]
    else:
        above, under = (AFTER, "is before") if field.kind == "date" else ("is above", "is below")
        edges = [written_value(field, edge) for edge in summary.edges]
        below = int((field.numbers() < summary.edges[0]).sum()) if edges else 0
        names = [*(f"{above} {edge}" for edge in edges), *(f"{under} {edge}" for edge in edges[:1])]
    return _split(summary, _counts(summary, field), below), ["is blank", *names]


def _difference(
    summary: Summary,
    field: Field,
    parts: Floats,
    names: list[str],
    bounds: tuple[Floats, Floats, Floats],
    rows: float,
    false_alarms: float,
) -> Difference:
    low, shares, high = bounds
    history = drift.nearest_parts(low, high, rows, parts)
    history[1:] *= 1 - summary.shares[-1]
    gap = drift.widest_gap(history, parts, false_alarms)
    labels, starts = _level_bins(summary) if isinstance(summary, Levels) else _number_bins(summary, field)
    then, now = (np.add.reduceat(each, starts) for each in (np.array(summary.shares) * rows, _counts(summary, field)))
    used = then + now > 0
    return Difference(
        gap,
        names[gap.part],
        float(shares[gap.part]),
        gap.p_value <= false_alarms,
        drift.stability_index(then, now),
        [label for label, is_used in zip(labels, used, strict=True) if is_used],
        (then[used] / rows, now[used] / now.sum()),
    )


def _level_bins(summary: Levels) -> tuple[list[str], list[int]]:
    shown = [words.shortened(level) for level in summary.levels[:_BINS_SHOWN]]
    return [*shown, OTHER, BLANK], [*range(len(shown) + 1), len(summary.shares) - 1]


def _number_bins(summary: Quantiles, field: Field) -> tuple[list[str], list[int]]:
    if not summary.edges:
        return ["(filled)", BLANK], [0, 1]
    reached = np.cumsum(summary.shares[:-1])
    cuts = np.searchsorted(reached, reached[-1] * np.arange(1, _BINS_SHOWN) / _BINS_SHOWN)
    cuts = np.unique(cuts.clip(0, len(summary.edges) - 1))
    edges = [written_value(field, summary.edges[cut]) for cut in cuts]
    labels = [*(f"up to {edge}" for edge in edges), f"above {edges[-1]}", BLANK]
    return labels, [0, *(cuts + 1).tolist(), len(summary.shares) - 1]
