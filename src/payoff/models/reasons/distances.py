"""Shares for forms that compare a row with stored rows. A squared distance is a sum over the columns."""

import numpy as np

from payoff.arrays import Floats
from payoff.chance import random_stream
from payoff.models.reasons.shares import Setting, Sharing, in_pieces, secant
from payoff.models.stored_rows import Kernel, Neighbours, distances_to

_MOST_VOTERS = 1000
# Midpoints of the steps from a vote of all rows to one of the nearest.
_SHARPNESS = (0.25, 0.75)


def share_kernel(kernel: Kernel, setting: Setting) -> Sharing:
    """A similarity's change from the mean row's is shared as the change in squared distance is."""
    mean, rows = setting.usual.mean(axis=0, dtype=float, keepdims=True), kernel.rows.astype(float)
    origin, weights = kernel.scaling.placed(mean), kernel.weights.reshape(len(rows), -1)
    measure = distances_to(rows)
    far = measure(origin)
    near = np.exp(-kernel.gamma * far)

    def share(features: Floats) -> Floats:
        points = kernel.scaling.placed(features)
        distances = measure(points)
        slopes = secant(np.exp(-kernel.gamma * distances) - near, distances - far, -kernel.gamma * near)
        pulls = ((points + origin) * (slopes @ each)[:, None] - 2 * (slopes * each) @ rows for each in weights.T)
        return np.array([setting.by_column((points - origin) * pull) for pull in pulls])

    return in_pieces(kernel.predict(mean), share, len(rows))


def share_neighbours(form: Neighbours, setting: Setting) -> Sharing:
    """As a vote of all rows sharpens to the nearest, it moves by the covariance of outcome and nearness in each column.

    What the real vote differs from this smooth one is shared in proportion to the sizes of the shares.
    """
    values = form.values.reshape(len(form.rows), -1).astype(float)
    start = np.average(values, axis=0, weights=form.weights)
    some = random_stream(0, "voters").permutation(len(values))[:_MOST_VOTERS]
    rows, values, weights = form.rows[some].astype(float), values[some], form.weights[some]
    squares, measure = setting.by_column(rows**2).T, distances_to(rows)

    def share(features: Floats) -> Floats:
        points, (places, nearest) = form.scaling.placed(features), form.nearest(features)
        distances = measure(points)
        # The sharpness that brings the voters' mean distance down to about the neighbours'.
        full = (distances.mean(axis=1) - nearest.mean(axis=1)).clip(0) / (distances.var(axis=1) + 1e-12)
        distances -= distances.min(axis=1, keepdims=True)
        votes = [weights * np.exp(distances * (-part * full)[:, None]) for part in _SHARPNESS]
        votes = [vote / vote.sum(axis=1, keepdims=True) for vote in votes]
        shares = np.empty((len(start), setting.columns, len(points)))
        for own, outcome in zip(shares, values.T, strict=True):
            pull = np.add.reduce([vote * (outcome - (vote @ outcome)[:, None]) for vote in votes])
            own[:] = (setting.by_column(2 * points * (pull @ rows)) - (pull @ squares).T) * full / len(votes)
        missed = (form.vote(places, nearest).reshape(len(points), -1) - start).T - shares.sum(axis=1)
        sizes = np.abs(shares) + 1e-12
        return shares + missed[:, None] * sizes / sizes.sum(axis=1, keepdims=True)

    return in_pieces(start, share, len(rows))
