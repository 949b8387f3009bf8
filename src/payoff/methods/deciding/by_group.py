"""How one choice of rows falls on each group, so that unequal treatment is seen."""

from dataclasses import dataclass

import numpy as np

from payoff.arrays import Floats
from payoff.measures.bins import bin_field
from payoff.measures.intervals import Estimate, Sampling
from payoff.measures.rates import rate
from payoff.methods.deciding.ledger import Earnings, Ledger

MOST_GROUPS, _BANDS = 20, 5
_FOUR_FIFTHS = 0.8


@dataclass(frozen=True)
class Group:
    label: str
    rows: float
    # A measure with no row to stand on is absent.
    measures: dict[str, Estimate]


@dataclass(frozen=True)
class Treatment:
    column: str
    groups: list[Group]

    def widest_gap(self, measure: str) -> tuple[Group, Group] | None:
        """The lowest and highest groups, among pairs that are clearly apart and under four fifths of each other."""
        rated = [(group, group.measures[measure]) for group in self.groups if measure in group.measures]
        pairs = [
            (low.value / high.value, one, other)
            for one, low in rated
            for other, high in rated
            if (low.high or 0) < (high.low or 0) and low.value < _FOUR_FIFTHS * high.value
        ]
        return min(pairs, key=lambda pair: pair[0])[1:] if pairs else None


def treatment(ledger: Ledger, column: str, predicted: Floats, act: Floats | None) -> Treatment:
    """On the ledger's past rows. `act` is None where nothing is chosen."""
    field, weights = ledger.past.table.typed(column), ledger.sampling.weights
    bins = bin_field(field, _BANDS if field.is_numeric and field.distinct > MOST_GROUPS else MOST_GROUPS)
    groups = []
    for place, label in enumerate(bins.labels):
        if (inside := bins.places == place).any():
            measures = _errors(ledger, inside, predicted) if ledger.past.is_quantity else {}
            measures |= _rates(ledger, inside, act)
            size = float(weights @ inside)
            if act is not None and ledger.past.has_returns:
                terms = inside * act * ledger.gains
                profit = ledger.estimate(Earnings(float(weights @ terms), terms))
                measures |= {"profit": profit, "profit_per_row": profit.times(1 / size)}
            groups.append(Group(label, size, measures))
    return Treatment(column, groups)


def _rates(ledger: Ledger, inside: Floats, act: Floats | None) -> dict[str, Estimate]:
    truth, whole = ledger.truth, 1.0 * inside
    parts = {} if act is None else {"selection_rate": (act, whole)}
    if not ledger.past.is_quantity:
        parts["base_rate"] = (truth, whole)
        if act is not None:
            parts["precision"] = (truth, inside * act)
            parts["false_negative_rate"] = (1 - act, inside * truth)
            parts["false_positive_rate"] = (act, inside * (1 - truth))
            parts["error_rate"] = (np.abs(act - truth), whole)
    rates = {name: rate(hit * among, among, ledger.sampling) for name, (hit, among) in parts.items()}
    return {name: value for name, value in rates.items() if value}


def _errors(ledger: Ledger, inside: Floats, predicted: Floats) -> dict[str, Estimate]:
    whole, truth = ledger.sampling, ledger.truth[inside]
    groups = None if whole.groups is None else whole.groups[inside]
    sampling, errors = Sampling(whole.weights[inside], groups, groups_only_widen=True), predicted[inside] - truth
    return {
        "mean": sampling.mean_interval(truth),
        "bias": sampling.mean_interval(errors),
        "mae": sampling.mean_interval(np.abs(errors)).within(0),
        "rmse": sampling.mean_interval(errors**2).within(0).mapped(lambda squared: squared**0.5),
    }
