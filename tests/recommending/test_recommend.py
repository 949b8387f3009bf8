import msgspec
import numpy as np
import polars as pl
import pytest

import payoff
from payoff.models.file import read_model, write_model

COLUMNS = {"user": "customer", "item": "sku_id"}
SHELVES = ("garden", "kitchen", "toys", "tools")
# The last item of each shelf has never been bought.
ITEMS = pl.DataFrame(
    [(f"{shelf}{n}", f"Thing {n} for {shelf}", shelf) for shelf in SHELVES for n in range(21)],
    ["sku_id", "name", "shelf"],
    orient="row",
)


def orders(users=160, *, tastes=True, seed=0):
    """Each customer likes eight things from one shelf, and dislikes two from the next."""
    random, rows = np.random.default_rng(seed), []
    for user in range(users):
        for step, number in enumerate(random.permutation(20)[:10]):
            shelf = SHELVES[(user + (step < 2)) % 4 if tastes else random.integers(4)]
            rows.append((f"{user:04}", f"{shelf}{number}", 1 if step < 2 else 5, 1_700_000_000 + 3600 * step))
    return pl.DataFrame(rows, ["customer", "sku_id", "stars", "timestamp"], orient="row")


@pytest.fixture(scope="module")
def result():
    return payoff.recommend(orders(), **COLUMNS, rating="stars", items=ITEMS, top=5)


def codes(result):
    return {finding.code for finding in result.findings}


def test_lists_follow_tastes_and_give_a_liked_item_as_the_reason(result):
    rows = result.rows
    assert rows.columns == ["customer", "sku_id", "title", "rank", "reason", "predicted_rating"]
    assert rows["rank"].to_list() == [1, 2, 3, 4, 5] * 160
    assert rows.join(orders(), on=["customer", "sku_id"]).is_empty()
    assert np.mean([item.startswith(SHELVES[int(user) % 4]) for user, item in rows["customer", "sku_id"].rows()]) > 0.98
    liked = set(orders().filter(stars=5).join(ITEMS, on="sku_id").select("customer", "name").rows())
    assert all(
        (user, why.removeprefix("because you liked ")) in liked for user, why in rows["customer", "reason"].rows()
    )
    assert [each["name"] for each in result.tables["models"]] == [
        "popularity",
        "neighbours",
        "factors",
        "ridge",
        "content",
    ]
    assert result.figures["ndcg_gain"].low > 0.1
    assert {"time-column", "holds-rows"} <= codes(result)


def test_planted_tastes_in_ratings_are_found_by_the_factors():
    random = np.random.default_rng(0)
    truth = 3 + np.outer(random.choice([-1, 1], 150), random.choice([-1, 1], 80))
    user, item = np.nonzero(random.random(truth.shape) < 0.7)
    table = pl.DataFrame(
        {"customer": user, "sku_id": item, "stars": truth[user, item] + random.normal(0, 0.3, len(user))}
    )
    found = payoff.recommend(table, **COLUMNS, rating="stars")
    assert 0.3 < found.figures["rmse"].value < 0.45 < 1 < found.tables["rating_models"][0]["rmse"]
    rows = found.rows
    assert np.abs(rows["predicted_rating"].to_numpy() - truth[rows["customer"], rows["sku_id"]]).mean() < 0.3


@pytest.mark.parametrize(
    "items", [ITEMS["sku_id"].to_frame(), ITEMS.head(1), ITEMS.head(20).with_columns(price=pl.int_range(20), note=None)]
)
def test_a_thin_table_of_items_and_ratings_that_never_differ_are_answered(items, tmp_path):
    found = payoff.recommend(orders().with_columns(stars=4), **COLUMNS, rating="stars", items=items, out=tmp_path)
    assert found.rows["predicted_rating"].to_list() == [4] * 1600
    assert payoff.score(tmp_path, orders()["customer"].to_frame()).rows.equals(found.rows)


def test_noise_shows_no_gain_on_average():
    results = [payoff.recommend(orders(60, tastes=False, seed=seed), **COLUMNS) for seed in range(16)]
    assert abs(np.mean([each.figures["ndcg_gain"].value for each in results])) < 0.02
    assert sum("no-signal" in codes(each) for each in results) >= 14
    # The users who choose are not those who are shown, so the chosen method is often not the best in the table.
    assert any(not max(each.tables["models"], key=lambda row: row["ndcg"])["chosen"] for each in results)


def test_row_order_and_the_spelling_of_time_do_not_matter(result):
    dated = orders().with_columns(pl.from_epoch("timestamp").cast(pl.String)).sample(fraction=1, shuffle=True, seed=1)
    assert payoff.recommend(dated, **COLUMNS, rating="stars", items=ITEMS, top=5).rows.equals(result.rows)


def test_a_spreadsheets_numbers_give_the_same_lists():
    plain = orders().with_columns(pl.col("customer").cast(int), pl.col("sku_id").rank("dense"))
    saved = plain.cast(float).with_columns(pl.col("timestamp") / 86_400 + 25_569)
    assert payoff.recommend(saved, **COLUMNS).rows.equals(payoff.recommend(plain, **COLUMNS).rows)


def test_a_date_of_birth_is_not_the_time():
    born = orders().drop("timestamp").with_columns(born="19" + pl.col("customer").str.slice(2) + "-01-15")
    assert "no-time" in codes(payoff.recommend(born, **COLUMNS))


def test_a_saved_model_repeats_the_lists_and_gives_a_stranger_best_sellers(result, tmp_path):
    scored = payoff.score(result.save(tmp_path), pl.DataFrame({"Customer": ["0007", "nobody", "0007"]}))
    assert scored.rows.head(5).equals(result.rows.filter(customer="0007"))
    counts = orders().filter(stars=5)["sku_id"].value_counts()["count"].sort(descending=True)
    assert scored.rows["reason"][5:].to_list() == [f"popular: {count} users liked it" for count in counts[:5]]
    assert "new-users" in codes(scored)


def test_new_events_count_for_new_and_known_users_and_for_new_items(result):
    first = result.rows.filter(customer="0000")["sku_id"][0]
    events = pl.DataFrame({"customer": ["a", "b", "0000", "a"], "sku_id": ["toys3", "tools20", first, "gone"]})
    scored = payoff.score(result.model, events)
    assert scored.rows.filter(customer="a")["sku_id"].str.starts_with("toys").all()
    assert scored.rows.filter(customer="b")["sku_id"].str.starts_with("tools").all()
    assert first not in scored.rows.filter(customer="0000")["sku_id"]
    assert "unseen-category" in codes(scored)


def test_a_new_item_is_offered_beside_its_look_alike():
    found = payoff.recommend(orders(), **COLUMNS, items=ITEMS.rename({"sku_id": "code"}), top=40)
    assert all(each["most_like"].endswith(each["item"][:-2]) for each in found.tables["new_items"])
    offered = found.rows.filter(sku_id="toys20")["reason"]
    assert len(offered)
    assert offered.str.contains("^new, and like Thing .* for toys, which you bought$").all()


def test_scoring_only_unknown_items_gives_best_sellers_and_nobody_is_refused(result, tmp_path):
    scored = payoff.score(result.model, pl.DataFrame({"customer": ["a"], "sku_id": ["gone"]}), out=tmp_path)
    assert scored.rows["reason"].str.starts_with("popular").to_list() == [True] * 5
    with pytest.raises(payoff.InputError, match="names no customer"):
        payoff.score(result.model, pl.DataFrame({"customer": [None, ""], "x": [1, 2]}))


def test_blank_rows_are_named_and_no_column_is_overwritten():
    table = orders().rename({"sku_id": "rank"})
    table[3, "rank"] = None
    found = payoff.recommend(table, user="customer", item="rank")
    assert found.rows.columns == ["customer", "rank", "payoff_rank", "reason"]
    assert any("row 4" in finding.message for finding in found.findings)


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (orders().rename({"sku_id": "thing"}), {"item": None}, "needs --user"),
        (orders(), {"item": "customer"}, "one column twice"),
        (orders(), {"top": 0}, "--top is a whole number"),
        (orders(5), {}, "needs 20 users"),
        (orders().with_columns(stars=pl.lit("good")), {"rating": "stars"}, "--order"),
        (orders().with_columns(sent_at="timestamp"), {}, "Name one with --time"),
        (orders(), {"items": ITEMS.drop("sku_id")}, "holds the values of sku_id"),
    ],
)
def test_bad_input_names_the_remedy(table, options, message):
    with pytest.raises(payoff.InputError, match=message):
        payoff.recommend(table, **(COLUMNS | options))


@pytest.mark.parametrize(
    "damage",
    [
        lambda model: {"link_targets": model.link_targets + 1000},
        lambda model: {"link_counts": model.link_counts + 1},
        lambda model: {"titles": ("one",)},
        lambda model: {"top": 10**9},
        lambda model: {"ratings": None},
        lambda model: {"histories": msgspec.structs.replace(model.histories, user=model.histories.user[::-1])},
    ],
)
def test_a_damaged_model_is_refused(result, damage, tmp_path):
    with (tmp_path / "model.payoff").open("wb") as file:
        write_model(msgspec.structs.replace(result.model, **damage(result.model)), file)
    with pytest.raises(payoff.InputError, match="not a whole Payoff model"):
        read_model(tmp_path / "model.payoff")


def test_niches_beyond_the_most_popular_items_get_their_own_lists_and_new_items(monkeypatch):
    monkeypatch.setattr("payoff.methods.recommending.linking.HEAD", 10)
    found = payoff.recommend(orders().filter(stars=5), items=ITEMS.drop("name"), top=13)
    shelf = found.rows["customer"].cast(int).map_elements(lambda user: SHELVES[user % 4])
    assert found.rows["sku_id"].str.starts_with(shelf).mean() > 0.95
    assert {f"{each}20" for each in SHELVES} <= set(found.rows["sku_id"])
