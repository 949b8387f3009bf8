"""Fitting predicted ratings by alternating least squares."""

import msgspec

from payoff.chance import random_stream
from payoff.models.patterns.histories import Histories
from payoff.models.patterns.ratings import Ratings, best_terms

AVERAGE = "average rating"
# How many terms each user and item has.
RATING_METHODS = {AVERAGE: 0, "user and item averages": 1, "factors": 7}
_ROUNDS = 5


def fit_ratings(histories: Histories, method: str, seed: int) -> Ratings:
    given, width = histories.rating, RATING_METHODS[method]
    assert given is not None
    terms = 0.1 * random_stream(seed, "ratings").standard_normal((histories.items, width))
    model = Ratings(float(given.mean()), float(given.std()) or 1.0, float(given.min()), float(given.max()), terms)
    if not width:
        return model
    by_user = model.standard(histories)
    by_item, terms[:, 0] = by_user.T.tocsr(), 0
    for _ in range(_ROUNDS):
        terms = best_terms(by_item, best_terms(by_user, terms))
    return msgspec.structs.replace(model, item_terms=terms)
