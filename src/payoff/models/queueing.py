"""Let rows in, highest first, until the room runs out, without holding them all."""

from collections.abc import Callable, Iterator

import numpy as np

from payoff.arrays import Floats

MOST_SORTED = 1_000_000
_BINS = 2**16

# Some rows' ranks, which are not negative, and a line for each thing that they use up.
Queue = tuple[Floats, Floats]


def first_that_overflows(batches: Callable[[], Iterator[Queue]], room: Floats) -> tuple[float | None, Floats, float]:
    """The highest rank whose rows do not all fit, the room left for them, and the next rank above or infinity.

    Each pass over the batches narrows the range of ranks, until its rows are few enough to sort.
    """
    # Read as whole numbers, the bits of such floats keep their order.
    low, high = 0, 2**63 - 1
    while True:
        step = (high - low) // _BINS + 1
        used, held, count, above = np.zeros((len(room), _BINS)), [], 0, np.inf
        for ranks, uses in batches():
            bits = np.ascontiguousarray(ranks, np.float64).view(np.int64)
            above = min(above, ranks[bits > high].min(initial=np.inf))
            within = (bits >= low) & (bits <= high)
            held.append((bits[within], uses[:, within]))
            count += len(held[-1][0])
            while count > MOST_SORTED and held:
                bits, uses = held.pop()
                used += [np.bincount((bits - low) // step, each, _BINS) for each in uses]
        if count <= MOST_SORTED:
            values, places = np.unique(np.concatenate([bits for bits, _ in held]), return_inverse=True)
            used = np.array([np.bincount(places, each, len(values)) for each in np.hstack([uses for _, uses in held])])
        elif low == high:
            values, used = np.array([low]), used[:, :1]
        else:
            fitting, left = _fitting(used, room)
            if fitting == _BINS:
                # The top of the order is unchanged, and only rounding could have brought a later pass here.
                return (None if not low else _as_rank(low - 1)), left, _as_rank(low)
            low, room = low + (_BINS - 1 - fitting) * step, left
            high = low + step - 1
            continue
        fitting, left = _fitting(used, room)
        if fitting:
            above = _as_rank(values[-fitting])
        if fitting == len(values):
            return (None if not low else _as_rank(low - 1)), left, float(above)
        return _as_rank(values[-fitting - 1]), left, float(above)


def _fitting(used: Floats, room: Floats) -> tuple[int, Floats]:
    """How many columns fit, counted from the last, and the room that they leave."""
    totals = np.cumsum(used[:, ::-1], axis=1)
    fitting = int(np.count_nonzero((totals <= room[:, None]).all(axis=0)))
    return fitting, room - totals[:, fitting - 1] if fitting else room


def _as_rank(bits: int) -> float:
    return float(np.int64(bits).view(np.float64))
