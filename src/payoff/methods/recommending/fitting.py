"""Race the methods, then fit the winner to every event."""

from dataclasses import dataclass

import numpy as np

from payoff.methods.recommending.linking import Linker
from payoff.methods.recommending.race import Race, run_race
from payoff.methods.recommending.rating import fit_ratings
from payoff.methods.recommending.shop import Shop
from payoff.models.patterns.item_lists import NONE, largest_columns
from payoff.models.patterns.recommender import Recommender
from payoff.progress import Progress, stage
from payoff.tables.column import Derivation


@dataclass(frozen=True)
class Fitted:
    model: Recommender
    race: Race
    # Each item with no events, and the popular item most like it, if any is.
    look_alikes: dict[int, int | None]


def fit_recommender(shop: Shop, top: int, derivations: tuple[Derivation, ...], seed: int, progress: Progress) -> Fitted:
    histories, catalogue = shop.histories, shop.catalogue
    race = run_race(histories, catalogue.content, top, seed, stage(progress, 0.1, 0.6))
    progress(f"Fitting {race.winner} to every event", 0.6)
    linker = Linker(histories, catalogue.content, seed)
    links = linker.links(race.winner)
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
        ratings=fit_ratings(histories, race.rating_winner, seed) if race.rating_winner else None,
    )
    new = linker.new_items
    alike = np.full(len(new), NONE) if catalogue.content is None else largest_columns(linker.look_alikes[new], 1)[:, 0]
    return Fitted(
        model, race, {int(one): None if other == NONE else int(other) for one, other in zip(new, alike, strict=True)}
    )
