"""Who took which item, and how long ago."""

from typing import Any

import msgspec
import numpy as np
from scipy.sparse import csr_array

from payoff.arrays import Floats, Ints, Mask
from payoff.models.patterns.runs import ranges, rising_order

# SciPy's sparse rows, which have no type annotations.
Sparse = Any


class Histories(msgspec.Struct, frozen=True):
    """One event for each user and item, sorted by user and then latest first."""

    users: int
    items: int
    user: np.ndarray
    item: np.ndarray
    # How many of the user's events came later. Events of one moment share an age, and all are 0 without a time.
    age: np.ndarray
    rating: np.ndarray | None = None
    # A rating below this is a dislike.
    liked_from: float = 0.0

    def lengths(self) -> Ints:
        return np.bincount(self.user, minlength=self.users)

    def places(self) -> Ints:
        """Each event's place in its user's history, from 0 for the latest."""
        return ranges(0, self.lengths())

    def liked(self) -> Mask:
        return np.ones(len(self.user), bool) if self.rating is None else self.rating >= self.liked_from

    def popularity(self) -> Ints:
        return np.bincount(self.item[self.liked()], minlength=self.items)

    def take(self, events: Mask | Ints) -> "Histories":
        rating = None if self.rating is None else self.rating[events]
        return msgspec.structs.replace(
            self, user=self.user[events], item=self.item[events], age=self.age[events], rating=rating
        )

    def of(self, users: Ints) -> "Histories":
        """The histories of these users, numbered in this order. An unknown user, -1, has none."""
        first, end = (self.user.searchsorted((users + step).astype(self.user.dtype)) for step in (0, 1))
        taken = self.take(ranges(first, end - first))
        return msgspec.structs.replace(taken, users=len(users), user=np.repeat(np.arange(len(users)), end - first))

    def matrix(self, values: Floats) -> Sparse:
        """Users by items, with a value for each event."""
        return sparse_rows(values, self.item, self.lengths(), self.items)


def sparse_rows(values: Floats, columns: Ints, lengths: Ints, width: int) -> Sparse:
    starts = np.append(0, np.cumsum(lengths)).astype(np.int32)
    return csr_array((values, columns.astype(np.int32, copy=False), starts), shape=(len(lengths), width))


def gather(
    shape: tuple[int, int], user: Ints, item: Ints, time: Floats, rating: Floats | None, ties: Floats | None = None
) -> Histories:
    """An item taken again keeps its first time and its last rating. `ties` orders a user's events of one moment."""
    user, item = user.astype(np.int32), item.astype(np.int32)
    time = np.unique(time, return_inverse=True)[1].astype(np.int32)
    events = rising_order(time, item, user)
    is_first = (np.diff(user[events], prepend=-1) | np.diff(item[events], prepend=-1)) != 0
    firsts, lasts = events[is_first], events[np.roll(is_first, -1)]
    user, item, time = user[firsts], item[firsts], time[firsts]
    order = np.arange(len(item)) if ties is None else np.argsort(ties[: len(item)])
    order = order[rising_order(-time[order], user[order])]
    time, place = time[order], ranges(0, np.bincount(user)).astype(np.int32)
    opens_moment = (place == 0) | (time != np.roll(time, 1))
    age = place[opens_moment][opens_moment.cumsum(dtype=np.int32) - 1]
    return Histories(*shape, user, item[order], age, None if rating is None else rating[lasts[order]])
