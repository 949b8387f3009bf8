"""Which of the user's columns a model leans on."""

from collections.abc import Callable

import numpy as np

from payoff.arrays import Floats
from payoff.chance import random_stream
from payoff.models.encoder import take_rows

_MOST_ROWS, _FEWEST_ROWS, _MOST_CELLS = 400, 30, 10_000_000


def column_reliance(
    predict: Callable[[Floats], Floats], features: Floats, sources: list[str], seed: int
) -> dict[str, float]:
    """How far a prediction moves, on average, when one column's value is swapped for another row's. Largest first."""
    columns = list(dict.fromkeys(sources))
    if not columns:
        return {}
    generator = random_stream(seed, "reliance")
    size = int(np.clip(_MOST_CELLS // (len(columns) * len(sources)), _FEWEST_ROWS, _MOST_ROWS))
    sample = take_rows(features, generator.permutation(len(features))[:size])
    others, usual, source_of = np.roll(sample, 1, axis=0), predict(sample), np.array(sources)
    moves: list[float] = []
    at_once = max(_MOST_CELLS // sample.size, 1)
    for start in range(0, len(columns), at_once):
        swapped = [np.where(source_of == column, others, sample).T for column in columns[start : start + at_once]]
        moved = predict(np.hstack(swapped).T).reshape(len(swapped), *usual.shape)
        # With many classes, the probability that leaves some classes is half of all that moves.
        moves += (np.abs(moved - usual).reshape(len(swapped), -1).sum(axis=1) / len(sample) / usual.ndim).tolist()
    return dict(sorted(zip(columns, moves, strict=True), key=lambda pair: -pair[1]))
