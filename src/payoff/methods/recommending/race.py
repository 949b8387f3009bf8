"""The race. Half of the tested users choose the winner, and the other half give every figure that is shown."""

from dataclasses import dataclass

import msgspec
import numpy as np

from payoff.arrays import Ints, Mask
from payoff.chance import random_stream
from payoff.errors import InputError
from payoff.measures.intervals import Estimate, Sampling, interval
from payoff.measures.ranked_lists import ndcg, recall, tail_coverage
from payoff.methods.recommending.linking import POPULARITY, Linker
from payoff.methods.recommending.rating import RATING_METHODS, fit_ratings
from payoff.models.patterns.histories import Histories, Sparse
from payoff.models.patterns.item_lists import best_items
from payoff.models.patterns.products import NONE
from payoff.progress import Progress

FEWEST_TESTED, MOST_TESTED = 20, 2_000
_HELD_OUT = 5


@dataclass(frozen=True)
class Trial:
    earlier: Histories
    # The tested users' events, kept and held out, with those users numbered from 0.
    known: Histories
    held: Histories
    is_by_time: bool

    @property
    def judges(self) -> Mask:
        return np.arange(self.held.users) % 2 == 1


@dataclass(frozen=True)
class Standing:
    ndcg: Estimate
    recall: Estimate
    hit_rate: Estimate
    # In NDCG, over popularity, user by user.
    gain: Estimate
    tail_coverage: float


@dataclass(frozen=True)
class Race:
    winner: str
    standings: dict[str, Standing]
    judges: int
    is_by_time: bool


@dataclass(frozen=True)
class RatingRace:
    winner: str
    rmse: dict[str, Estimate]


def hold_out(histories: Histories, seed: int) -> Trial:
    """Each tested user's latest fifth, with no moment cut in two; a random fifth where times cannot order them."""
    user, lengths = histories.user, histories.lengths()
    fifth, random = -(-lengths // _HELD_OUT), random_stream(seed, "tested users")
    # Events of one moment are already in random order.
    for is_by_time, age in ((True, histories.age), (False, histories.places())):  # noqa: B007
        is_late = (age < fifth[user]) & (age < age[np.cumsum(lengths)[user] - 1])
        if len(able := np.flatnonzero(np.bincount(user[is_late & histories.liked()]))) >= FEWEST_TESTED:
            break
    else:
        raise InputError(
            f"recommend needs {FEWEST_TESTED} users with two or more different items, and found {len(able)}. "
            "Check --user and --item, or give a longer history."
        )
    tested = random.permutation(able)[:MOST_TESTED]
    is_held = is_late & np.isin(user, tested)
    earlier = histories.take(~is_held)
    if not earlier.liked().any():
        raise InputError("all but the latest ratings are dislikes, so there is nothing to learn from. Drop --rating.")
    if is_by_time:
        earlier = msgspec.structs.replace(
            earlier, age=earlier.age - np.bincount(user[is_held], minlength=len(lengths))[earlier.user]
        )
    return Trial(earlier, earlier.of(tested), histories.take(is_held).of(tested), is_by_time)


def race_lists(trial: Trial, content: Sparse | None, top: int, seed: int, progress: Progress) -> Race:
    linker, judges = Linker(trial.earlier, content, seed), trial.judges
    liked, by_user = trial.held.take(trial.held.liked()), Sampling(np.ones(judges.sum()))
    wanted, gains, standings = liked.lengths(), {}, {}
    for done, method in enumerate(methods := linker.methods()):
        progress(f"Trying {method}", done / len(methods))
        lists = best_items(trial.known, linker.links(method), linker.popularity, min(top, liked.items))
        hits = _hits(lists, liked)
        gains[method] = ndcg(hits, wanted)
        measures = gains[method], recall(hits, wanted), np.asarray(hits.any(axis=1)), gains[method] - gains[POPULARITY]
        *shares, gain = (by_user.mean_interval(each[judges]) for each in measures)
        quality, found, hit = (share.within(0, 1) for share in shares)
        standings[method] = Standing(quality, found, hit, gain, tail_coverage(lists[judges], linker.popularity))
    winner = max(gains, key=lambda method: gains[method][~judges].mean())
    return Race(winner, standings, int(judges.sum()), trial.is_by_time)


def _hits(lists: Ints, wanted: Histories) -> Mask:
    pairs = np.arange(len(lists))[:, None] * wanted.items + lists
    return np.isin(pairs, wanted.user * wanted.items + wanted.item) & (lists != NONE)


def race_ratings(trial: Trial, seed: int) -> RatingRace:
    held, judges, choosing, rmse = trial.held, trial.judges, {}, {}
    counts = held.lengths()[judges]
    for method in RATING_METHODS:
        predicted = fit_ratings(trial.earlier, method, seed).predicted(trial.known, held.user, held.item)
        squares = np.bincount(held.user, (predicted - held.rating) ** 2)
        choosing[method], mean = squares[~judges].sum(), float(squares[judges].sum() / counts.sum())
        # A user's errors go together, so the interval counts users.
        spread = interval(mean, (squares[judges] - mean * counts) / counts.sum())
        rmse[method] = spread.mapped(lambda square: max(square, 0) ** 0.5)
    return RatingRace(min(choosing, key=choosing.__getitem__), rmse)
