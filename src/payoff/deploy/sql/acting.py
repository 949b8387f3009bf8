"""The stored cut-off in SQL."""

from collections.abc import Sequence

from payoff.deploy.sql.cells import Cells
from payoff.deploy.sql.steps import case, number, weighted
from payoff.deploy.sql.ties import draw
from payoff.models.limits import Cutoff
from payoff.models.model import Model
from payoff.models.uplift import UpliftModel

# Engines round their last digits differently, so a priority this near the threshold, as a share of it, is on it.
_TIED_WITHIN = 1e-10


def act(
    cells: Cells, model: Model | UpliftModel, cutoff: Cutoff, worth: str, cost: str, features: Sequence[str]
) -> str:
    """1 or 0. `worth` is 0 for a row that cannot be valued."""
    steps, margin = cells.steps, _TIED_WITHIN * abs(cutoff.threshold)
    pays = f"{worth} > 0" + ("" if cutoff.most_cost is None else f" AND {cost} <= {number(cutoff.most_cost)}")
    use = steps.at_least(weighted([cost], [cutoff.cost_share], cutoff.row_share), 1e-12)
    priority = steps.real(case([(pays, f"{worth} / {use}")]))
    low, high = number(cutoff.threshold - margin), number(cutoff.threshold + margin)
    passes = f"{priority} > {high}"
    if cutoff.tie_share >= 0:
        drawn = draw(cells, f"{priority} BETWEEN {low} AND {high}", features, model.identifier, model.seed)
        # Draws are multiples of 2^-31, so the half step only guards against the reading of digits.
        passes += f" OR {drawn} <= {number(cutoff.tie_share + 2**-32)}"
    return steps.let(case([(passes, 1)], 0))
