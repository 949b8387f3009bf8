"""The list in a few hundred bands: enough to draw the profit curve and redraw it for other stakes, and no row."""

from dataclasses import dataclass

import numpy as np

from payoff.arrays import Floats, Ints
from payoff.methods.deciding.ledger import Choice, Ledger, exposure

_BANDS, _FEWEST_ROWS = 200, 5


@dataclass(frozen=True)
class Bands:
    """Totals for each band, best first. The first `chosen` bands are acted on.

    `gain` is what the positives bring and `loss` what the negatives and the cost take. The `expected` pair is
    what the model foresaw, and ranks the bands; the plain pair is measured, and draws the curve.
    """

    rows: Floats
    spend: Floats
    gain: Floats
    loss: Floats
    expected_gain: Floats
    expected_loss: Floats
    chosen: int

    def margin(self) -> tuple[float, float]:
        """The chosen rows' total gain and loss, which say how wrong the stakes can be."""
        return float(self.gain[: self.chosen].sum()), float(self.loss[: self.chosen].sum())


def in_bands(ledger: Ledger, ours: Choice, order: Ints, priority: Floats) -> Bands:
    rows = ledger.decided
    probability = np.nan_to_num(rows.predicted)
    expected_gain = probability * rows.payoffs.upside
    expected_loss = (1 - probability) * rows.payoffs.downside + rows.payoffs.cost
    gain, loss = expected_gain.copy(), expected_loss.copy()
    if ledger.places is not None:
        gain[ledger.places] = ledger.truth * ledger.realised.upside
        loss[ledger.places] = (1 - ledger.truth) * ledger.realised.downside + ledger.realised.cost
    else:
        gain += _corrections(ledger, ours)

    order = order[rows.eligible[order]]
    chosen = int(ours.decided.sum())
    amounts = [np.ones(len(rows)), rows.payoffs.cost, gain, loss, expected_gain, expected_loss]
    running = [np.append(0, np.cumsum((rows.weights * amount)[order])) for amount in amounts]
    # Within a run of ties the order is a lottery, so the curve goes straight across it.
    steps = np.flatnonzero(np.diff(priority[order], prepend=np.nan, append=np.nan) != 0)
    corners = np.union1d(steps, [0, chosen])
    size = max(len(order) / _BANDS, _FEWEST_ROWS)
    edges = np.concatenate(
        [
            np.linspace(start, end, int(max((end - start) // size, end > start)) + 1)[1:]
            for start, end in ((0, chosen), (chosen, len(order)))
        ]
    ).round()
    totals = [np.diff(np.interp(edges, corners, total[corners]), prepend=0) for total in running]
    return Bands(*totals, chosen=int(np.count_nonzero(edges <= chosen)))  # type: ignore[misc]


def _corrections(ledger: Ledger, ours: Choice) -> Floats:
    """Spread what the past says of the model's optimism over the rows, so that the curve meets the figures."""
    rows = ledger.decided
    everybody = ledger.choose(lambda prospects: prospects.eligible)
    chosen, whole = (
        ledger.earnings(choice).value - rows.weights @ (choice.decided * rows.expected_value)
        for choice in (ours, everybody)
    )
    corrections = np.zeros(len(rows))
    for part, total in ((ours.decided, chosen), (everybody.decided - ours.decided, whole - chosen)):
        at_stake = part * exposure(rows)
        if at_stake.any():
            corrections += total * at_stake / (rows.weights @ at_stake)
    return corrections
