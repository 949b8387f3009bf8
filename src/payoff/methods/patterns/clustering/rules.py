"""A short rule for each cluster: the best branch of a tree that tells it from the rest."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from payoff.arrays import Mask
from payoff.methods.segmenting.conditions import Condition
from payoff.methods.segmenting.scales import Scale
from payoff.methods.segmenting.tree import Grower
from payoff.tables.column import Column, Field

_LEAVES, _MOST_CONDITIONS = 6, 3
# What a further condition must add to the F1 score.
_PRICE, _LEAST_MERIT = 0.02, 0.4
_MOST_OTHERS, _ENOUGH_ROWS = 30, 30


@dataclass(frozen=True)
class Rule:
    text: str
    # On held-out rows: the share of those that meet it that are in the cluster, and the other way round.
    precision: float | None
    recall: float | None


class WordScale(Scale):
    """Whether a text has any of some words. Each level is the whole of its condition."""

    @classmethod
    def of(cls, column: str, listed: str, has_any: Mask) -> "WordScale":
        levels, bins = (f"{column} does not have {listed}", f"{column} has {listed}"), has_any.astype(np.uint8)
        return cls(Field(Column(column, "category"), pl.Series(levels)[bins]), bins, levels=levels)


def held_out(rows: int) -> Mask:
    return np.arange(rows) % 3 == 0


def _written(scale: Scale, allowed: Mask) -> str:
    return scale.levels[int(allowed[1])] if isinstance(scale, WordScale) else str(Condition(scale, allowed))


def short_rule(scales: Sequence[Scale], members: Mask, seed: int) -> Rule | None:
    """The rows are in random order, and every third is held out."""
    is_held = held_out(len(members))
    inside, others = np.flatnonzero(members & ~is_held), np.flatnonzero(~members & ~is_held)
    if len(inside) < 2 or not scales:
        return None
    # The tree allows no small leaf, so a small cluster faces fewer others, and its rows count several times.
    taught = np.tile(np.append(inside, others[: _MOST_OTHERS * len(inside)]), -(-_ENOUGH_ROWS // len(inside)))
    splits = Grower(scales, 1.0 * members, np.ones(len(members)), 2, seed).grow(taught, _LEAVES)
    nodes: list[dict[Scale, Mask]] = [{}]
    for split in splits:
        asked = nodes[split.node]
        nodes += [asked | {split.scale: side & asked.get(split.scale, side)} for side in (split.left, ~split.left)]

    def meeting(asked: dict[Scale, Mask]) -> Mask:
        return np.all([allowed[scale.bins] for scale, allowed in asked.items()], axis=0)

    def merit(asked: dict[Scale, Mask]) -> float:
        met, own = meeting(asked)[~is_held], members[~is_held]
        return float(2 * (met & own).sum() / (met.sum() + own.sum())) - _PRICE * len(asked)

    best = max((asked for asked in nodes if 0 < len(asked) <= _MOST_CONDITIONS), key=merit, default=None)
    if best is None or merit(best) < _LEAST_MERIT:
        return None
    met, own = meeting(best)[is_held], members[is_held]
    return Rule(
        " and ".join(_written(scale, allowed) for scale, allowed in best.items()),
        float(own[met].mean()) if met.any() else None,
        float(met[own].mean()) if own.any() else None,
    )
