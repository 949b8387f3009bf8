"""Race the methods, then fit the winner to every event."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from payoff.methods.recommending.linking import Linker
from payoff.methods.recommending.race import Race, RatingRace, hold_out, race_lists, race_ratings
from payoff.methods.recommending.rating import fit_ratings
from payoff.methods.recommending.shop import Shop
from payoff.models.patterns.products import NONE, largest_columns
from payoff.models.patterns.ratings import Ratings
from payoff.models.patterns.recommender import Recommender
from payoff.progress import Progress, stage
from payoff.tables.column import Derivation

_USUAL_WINNER = "ridge"


@dataclass(frozen=True)
class Fitted:
    model: Recommender
    race: Race
    rating_race: RatingRace | None
    # Each item with no events, and the item most like it, if any is.
    look_alikes: dict[int, int | None]


def fit_recommender(shop: Shop, top: int, derivations: tuple[Derivation, ...], seed: int, progress: Progress) -> Fitted:
    histories, catalogue = shop.histories, shop.catalogue
    trial, linker = hold_out(histories, seed), Linker(histories, catalogue.content, seed)

    def rated() -> tuple[RatingRace | None, Ratings | None]:
        if histories.rating is None:
            return None, None
        raced = race_ratings(trial, seed)
        return raced, fit_ratings(histories, raced.winner, seed)

    # The usual winner is fitted to every event while the race runs. Neither thread then has a core to share out.
    with threadpool_limits(1), ThreadPoolExecutor(1) as beside:
        usual, rating = beside.submit(linker.links, _USUAL_WINNER), beside.submit(rated)
        race = race_lists(trial, catalogue.content, top, seed, stage(progress, 0.1, 0.7))
        progress(f"Fitting {race.winner} to every event", 0.7)
        links = usual.result() if race.winner == _USUAL_WINNER else beside.submit(linker.links, race.winner).result()
        rating_race, ratings = rating.result()
    links.sort_indices()
    model = Recommender(
        derivations=derivations,
        seed=seed,
        columns=shop.columns,
        top=top,
        users=tuple(shop.users.to_list()),
        items=tuple(catalogue.items.to_list()),
        titles=None if catalogue.titles is None else tuple(catalogue.titles.to_list()),
        histories=histories,
        link_counts=np.diff(links.indptr),
        link_targets=links.indices.astype(np.int32),
        link_weights=links.data,
        ratings=ratings,
    )
    new = linker.new_items
    alike = np.full(len(new), NONE) if catalogue.content is None else largest_columns(linker.look_alikes[new], 1)[:, 0]
    return Fitted(
        model,
        race,
        rating_race,
        {int(one): None if other == NONE else int(other) for one, other in zip(new, alike, strict=True)},
    )
