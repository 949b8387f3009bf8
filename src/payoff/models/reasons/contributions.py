"""Each column's contribution to a prediction, in the prediction's own units."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from payoff.arrays import Floats, Ints
from payoff.models.model import Model
from payoff.models.outcomes import ManyClasses, Outcome, TwoClasses
from payoff.models.reasons.forms import share_out
from payoff.models.reasons.shares import Setting
from payoff.models.reasons.stand_ins import STAND_INS, stand_in_features, stand_ins

_ROWS_AT_ONCE, _CELLS_AT_ONCE = 2**13, 2**23
_TINY = 1e-9


@dataclass(frozen=True)
class Contributions:
    """A row's score is its `start` plus its column of `shares`. With many classes, it is its likeliest class's."""

    start: Floats
    # [column, row], with the columns in the encoder's order.
    shares: Floats


class Explainer:
    def __init__(self, model: Model) -> None:
        encoder = model.encoder
        self.outcome, self.names = model.outcome, [column.name for column in encoder.columns]
        place = {name: number for number, name in enumerate(self.names)}
        usual = stand_in_features(model, stand_ins(model), STAND_INS)
        self.setting = Setting(np.array([place[name] for name in encoder.sources()], int), len(place), usual)
        self._sharing = share_out(model.predictor, self.setting)
        if isinstance(self.outcome, TwoClasses) and abs(self.outcome.shift) > _TINY:
            # Trees remember the oversampled history, and a typical row is one of the true population.
            self._sharing = self._sharing.centred(self.setting)
        self.raw_start = self._sharing.start

    def in_batches(self, features: Floats) -> Iterator[Contributions]:
        step = int(np.clip(_CELLS_AT_ONCE // max(len(self.names) * len(self.raw_start), 1), 1, _ROWS_AT_ONCE))
        for first in range(0, len(features), step):
            shares = self._sharing.shares(features[first : first + step], len(self.names))
            start, slopes = _mean_slopes(self.outcome, self.raw_start, shares.sum(axis=1).T)
            yield Contributions(start, np.einsum("ocr,ro->cr", shares, slopes))

    def contributions(self, features: Floats) -> Contributions:
        batches = list(self.in_batches(features))
        return Contributions(np.hstack([each.start for each in batches]), np.hstack([each.shares for each in batches]))


def _mean_slopes(outcome: Outcome, start: Floats, moves: Floats) -> tuple[Floats, Floats]:
    """The starting prediction, and its mean slope in each raw score on the straight way from there to the row."""
    if isinstance(outcome, ManyClasses):
        return _class_slopes(outcome, start, moves)
    moves = np.where(np.abs(moves) < _TINY, _TINY, moves)
    first = outcome.predicted(start)
    return np.repeat(first, len(moves)), (outcome.predicted(start + moves) - first) / moves


def _class_slopes(outcome: ManyClasses, start: Floats, moves: Floats) -> tuple[Floats, Floats]:
    rows, final = np.arange(len(moves)), outcome.predicted(start + moves)
    chosen: Ints = final.argmax(axis=1)
    first, slopes = outcome.predicted(start[None])[0, chosen], np.zeros_like(moves)
    for node, weight in zip(*np.polynomial.legendre.leggauss(8), strict=True):
        between = outcome.predicted(start + (node + 1) / 2 * moves)
        own = weight / 2 * between[rows, chosen]
        slopes -= own[:, None] * between
        slopes[rows, chosen] += own
    # What the quadrature misses is put back, so that the sum is exact.
    missed = final[rows, chosen] - first - (slopes * moves).sum(axis=1)
    return first, slopes + (missed / np.maximum((moves**2).sum(axis=1), _TINY))[:, None] * moves
