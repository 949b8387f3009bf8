"""Learn how far off a numeric prediction may be, row by row."""

from concurrent.futures import Executor
from dataclasses import replace

import numpy as np

from payoff.arrays import Floats
from payoff.learning.learned import Learned
from payoff.learning.learners.blends import ERROR_SCALE
from payoff.learning.lessons import Examples
from payoff.learning.race import constant_entry, run_race
from payoff.models.outcomes import Spread, with_prediction

_TAILS = (0.025, 0.975)
_MOST_ROWS = 30_000


def learn_spread(learned: Learned, executor: Executor) -> tuple[Spread, Floats, Floats]:
    """The spread for new rows, and each history row's low and high from the other folds (NaN if not measured).

    A second model predicts the size of the held-out errors. The errors' quantiles, in units of that size, give
    the interval, so its coverage holds on average whatever the errors' shape.
    """
    course, predicted = learned.course, learned.held_out()
    features, known = course.examples.features, ~np.isnan(predicted)
    errors = np.nan_to_num(course.examples.truth - predicted)
    teaches = known & (np.arange(len(known)) % (known.sum() // _MOST_ROWS + 1) == 0)
    examples = Examples(
        with_prediction(features, np.nan_to_num(predicted)), np.sqrt(np.abs(errors)), course.examples.weights * teaches
    )
    sizes = replace(course, examples=examples)
    entry, constant = run_race(sizes, ERROR_SCALE, executor), constant_entry(sizes)
    entry = entry if sizes.beats(entry, constant) else constant
    least_root = float(0.25 * examples.truth[known].mean()) or 1e-12
    scale = np.maximum(np.nan_to_num(entry.held_out), least_root) ** 2
    # A period with no earlier errors to learn from gets the usual size.
    scale[entry.held_out == 0] = (4 * least_root) ** 2

    def tails(rows: np.ndarray) -> Floats:
        rows = rows[known[rows]] if known[rows].any() else np.flatnonzero(known)
        # A new error is one more draw, so with few rows the quantiles move outward.
        shares = np.clip(0.5 + (np.array(_TAILS) - 0.5) * (1 + 1 / len(rows)), 0, 1)
        return np.quantile(
            errors[rows] / scale[rows], shares, weights=course.examples.weights[rows], method="inverted_cdf"
        )

    low, high = np.full((2, len(known)), np.nan)
    for place in course.splits.measured:
        rows = course.splits.folds[place].test
        below, above = tails(course.splits.rows_of(course.splits.advisers[place]))
        low[rows], high[rows] = (predicted[rows] + reach * scale[rows] for reach in (min(below, 0), max(above, 0)))
    below, above = tails(np.flatnonzero(known))
    spread = Spread(
        entry.predictor,
        least_root,
        float(min(below, 0)),
        float(max(above, 0)),
        features.min(axis=0),
        features.max(axis=0),
    )
    return spread, learned.problem.outcome.predicted(low), learned.problem.outcome.predicted(high)
