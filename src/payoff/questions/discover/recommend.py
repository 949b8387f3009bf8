from typing import Annotated, Unpack

from payoff.options import Learning, Output, Reading, Source, seed_of
from payoff.progress import progress_bar
from payoff.questions.question import question
from payoff.results.result import Result


class RecommendOptions(Learning, Reading, Output, total=False):
    user: Annotated[str, "COL", "Who bought or rated, such as the customer."]
    item: Annotated[str, "COL", "What was bought or rated."]
    rating: Annotated[str, "COL", "How much it was liked. Without it, every row is a purchase."]
    time: Annotated[str, "COL", "When it happened. Found by itself where there is plainly one such column."]
    items: Annotated[Source, "FILE", "A table with a row an item: its title, and columns that describe it."]
    top: Annotated[int, "N", "How many items to recommend to each user. The default is 10."]


@question
def recommend(table: Source, **options: Unpack[RecommendOptions]) -> Result:
    """Recommend items to each user, from purchases or ratings.

    TABLE has a row for each purchase or rating. Popularity, neighbours, latent factors, a ridge model and, with
    --items, content race to foresee each user's latest events. The winner lists items that the user has not had,
    each with its reason.

    Example: payoff recommend orders.csv --user customer --item product --items products.csv --out lists
    """
    from payoff.choices import whole_number
    from payoff.methods.recommending.fitting import fit_recommender
    from payoff.methods.recommending.shop import read_shop
    from payoff.models.patterns.recommender import MOST_TOP
    from payoff.questions.discover.recommend_presenting import present_recommendations
    from payoff.tables.read import read_table

    top, seed = whole_number(options, "top", 1, MOST_TOP) or 10, seed_of(options)
    with progress_bar() as progress:
        progress("Reading", 0)
        events = read_table(table, options)
        items = read_table(options["items"], {}, frame_name="the table of items") if "items" in options else None
        shop = read_shop(events, items, options, seed)
        inputs = [dict(each.source) for each in (events, items) if each is not None]
        findings, derivations = list(dict.fromkeys([*shop.findings, *events.all_findings()])), events.derivations
        # The table's cells take more memory than the whole race.
        del events
        fitted = fit_recommender(shop, top, derivations, seed, progress)
        progress("Making the lists", 0.85)
        rows, _ = fitted.model.lists(shop.histories, shop.users)
    return present_recommendations(fitted, rows, findings, inputs)
