"""When a forest joins the race, and when it stays in the model. Most business tables have no use for one."""

from collections.abc import Sequence

import numpy as np

from payoff.arrays import Floats
from payoff.learning.blend import fit_blend
from payoff.learning.tasks import Task

_LONG_RACE, _LEAST_GAIN = 120, 0.005
# Up to so many rows, the share of the lines' loss that boosting must beat. A larger forest costs more to try.
_LEADS = {10_000: 0.98, 20_000: 0.9}


def has_fine_detail(trees: Floats, lines: Floats, rows: int) -> bool:
    """Whether boosting kept gaining, and left the lines behind. Each comes as its held-out loss at every step."""
    lead = next((share for most, share in _LEADS.items() if rows <= most), 0)
    return bool(len(trees) and len(lines) and trees.argmin() >= _LONG_RACE and trees.min() < lead * lines.min())


def blend_with_reserve(
    raw: Floats, truth: Floats, weights: Floats, task: Task, priors: Sequence[float], *, is_called: bool
) -> tuple[Floats, Floats | float]:
    """The last racer makes the model far larger, so it gets a weight only if it clearly lowers the loss."""
    mix, intercept = fit_blend(raw[..., :-1], truth, weights, task, priors[:-1])
    blends = [(np.append(mix, 0), intercept)]
    if not is_called:
        return blends[0]
    blends.append(fit_blend(raw, truth, weights, task, priors))
    without, with_it = (weights @ task.losses(truth, raw @ mix + intercept) for mix, intercept in blends)
    return blends[1] if with_it < (1 - _LEAST_GAIN) * without else blends[0]
