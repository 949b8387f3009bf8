"""Hold a budget and a capacity over all the pieces of a table."""

import pickle
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from payoff.arrays import Floats, Mask
from payoff.learning.executors import in_order
from payoff.methods.scoring.scores import Job, Verdict
from payoff.models.limits import Candidates, Cutoff, Limits, TieBreaker, cutoff_over
from payoff.models.model import Model, Policy
from payoff.models.offers import Offers, find_rule
from payoff.models.uplift import UpliftModel
from payoff.progress import Progress
from payoff.tables.pieces import Piece, Pieces
from payoff.tables.spool import Spool

_MOST_TO_PRICE_BY = 200_000
_SMALLEST_STEP = 2.0**-53


@dataclass(frozen=True)
class _OnDisk(Sequence[Candidates]):
    spool: Spool
    # The pieces that have rows.
    places: list[int]
    price: float = 0

    def __len__(self) -> int:
        return len(self.places)

    def __getitem__(self, place: Any) -> Any:
        rows = pickle.loads(self.spool[self.places[place]])
        return rows.candidates(rows.best_arms(self.price)) if isinstance(rows, Offers) else rows


@dataclass(frozen=True)
class Allotment:
    batches: _OnDisk
    cutoff: Cutoff

    def verdicts(self) -> Iterator[Verdict | None]:
        for block in self.batches.spool:
            rows = pickle.loads(block) if block else None
            if isinstance(rows, Offers):
                arms = rows.best_arms(self.batches.price)
                yield arms, self.cutoff.chosen(rows.candidates(arms))
            else:
                yield rows and (np.zeros(0, int), self.cutoff.chosen(rows))


def allot(job: Job, pieces: Pieces, executor: Executor, near: Path | None, progress: Progress) -> Allotment:
    spool, places = Spool(near), []
    for place, block in enumerate(in_order(executor, _weighed, job, enumerate(pieces))):
        spool.append(block)
        places += [place] if block else []
        progress("Ranking the rows", (place + 1) / len(pieces))
    batches = _OnDisk(spool, places)
    if isinstance(job.model, UpliftModel) and places:
        batches = replace(batches, price=_price(spool, pieces.survey.source["rows"], job.limits))
    return Allotment(batches, cutoff_over(batches, job.limits) if places else Cutoff())


def _weighed(job: Job, numbered: tuple[int, Piece]) -> bytes:
    (place, piece), model = numbered, job.model
    if not len(table := model.prepared(piece.read())):
        return b""
    # With room for nobody, these only check that the model can take such limits.
    no_room = replace(job.limits, capacity=0)
    if isinstance(model, UpliftModel):
        offers = model.offers(table)
        model.rule_within(offers.take(np.arange(1)), no_room)
        return pickle.dumps(
            replace(offers, ties=_draws(offers.ties, offers.expected_values.max(axis=1) > 0, place).take)
        )
    assert isinstance(model, Model), "a Job gives limits to no other model"
    prospects = model.prospects(table)
    (model.policy or Policy()).chosen(prospects, no_room)
    rows = prospects.candidates
    return pickle.dumps(replace(rows, ties=_draws(rows.ties, rows.worth > 0, place).take))


def _draws(ties: TieBreaker, pays: Mask, place: int) -> Floats:
    """Rows that look alike draw alike in two pieces, so the earlier piece is put first."""
    draws = np.zeros(len(pays))
    draws[pays] = np.minimum(ties(np.flatnonzero(pays)) + place * _SMALLEST_STEP, 1)
    return draws


def _price(spool: Spool, rows: int, limits: Limits) -> float:
    """What a unit of cost is charged in choosing between treatments. A sample tells that well enough."""
    step = rows // _MOST_TO_PRICE_BY + 1
    some = [
        (
            offers.effects,
            offers.value,
            offers.costs,
            offers.eligible,
            offers.response,
            offers.ties(np.arange(len(offers))),
        )
        for whole in map(pickle.loads, filter(None, spool))
        for offers in [whole.take(np.arange(0, len(whole), step))]
    ]
    effects, value, costs, eligible, response, draws = map(np.concatenate, zip(*some, strict=True))
    return find_rule(
        Offers(effects, value, costs, eligible, response, np.full(len(value), float(step)), draws.take), limits
    ).price
