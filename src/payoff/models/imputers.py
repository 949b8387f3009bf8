"""Fill a number's blanks from the rest of its row."""

import msgspec
import numpy as np

from payoff.arrays import Floats
from payoff.models.batches import product

_ROWS_AT_ONCE = 2048


class LinearImputer(msgspec.Struct, frozen=True, tag="linear"):
    """Feature `features[i]` becomes `weights[i] . (row - centre) + centre` where the next feature marks a blank."""

    features: np.ndarray
    centre: np.ndarray
    weights: np.ndarray
    low: np.ndarray
    high: np.ndarray

    def guesses(self, rows: Floats) -> Floats:
        return (product(rows - self.centre, self.weights.T) + self.centre[self.features]).clip(self.low, self.high)


class NeighbourImputer(msgspec.Struct, frozen=True, tag="neighbours"):
    """A blank becomes the mean over the nearest stored rows that have the value. It holds rows of the history."""

    features: np.ndarray
    scale: np.ndarray
    rows: np.ndarray
    neighbours: int

    def guesses(self, rows: Floats) -> Floats:
        stored, scaled = self.rows * self.scale, rows * self.scale
        # A row's own blanks say nothing of who is near it.
        counts = np.ones_like(scaled)
        counts[:, self.features] = rows[:, self.features + 1] == 0
        distance = product(counts, (stored**2).T) - 2 * product(scaled * counts, stored.T)
        guesses = np.empty((len(rows), len(self.features)))
        for place, feature in enumerate(self.features):
            donors = np.flatnonzero(self.rows[:, feature + 1] == 0)
            nearest = np.argsort(distance[:, donors].round(9), axis=1, kind="stable")[:, : self.neighbours]
            guesses[:, place] = self.rows[donors, feature][nearest].mean(axis=1)
        return guesses


Imputer = LinearImputer | NeighbourImputer


def impute(imputer: Imputer, features: Floats) -> None:
    """In place. Each imputed feature is followed by its marker of blanks."""
    incomplete = np.flatnonzero(features[:, imputer.features + 1].any(axis=1))
    for start in range(0, len(incomplete), _ROWS_AT_ONCE):
        rows = incomplete[start : start + _ROWS_AT_ONCE]
        some = features[rows].astype(np.float64)
        filled = np.where(some[:, imputer.features + 1] == 1, imputer.guesses(some), some[:, imputer.features])
        features[rows[:, None], imputer.features] = filled
