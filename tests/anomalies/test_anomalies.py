import zipfile
from datetime import date, datetime, timedelta

import msgspec
import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import customers, figure, findings, roles
from scipy import stats
from sklearn.ensemble import IsolationForest
from sklearn.metrics import average_precision_score, roc_auc_score

import payoff
from payoff.methods.patterns.anomalies.links import fit_pairs
from payoff.methods.patterns.anomalies.profiles import fit_tail
from payoff.models.file import write_model


def changed(frame, row, **cells):
    return frame.with_columns(frame[name].clone().scatter(row, value) for name, value in cells.items())


def oddest(result):
    first = result.tables["oddest"][0]
    return first["row"] - 1, first["reason"]


def orders(rows=2000, seed=0):
    random = np.random.default_rng(seed)
    price, units = random.lognormal(3, 0.5, rows).round(2), random.integers(1, 20, rows)
    country = random.choice(["France", "Japan", "Peru"], rows)
    currency = [{"France": "EUR", "Japan": "JPY", "Peru": "PEN"}[each] for each in country]
    columns = {"price": price, "units": units, "total": (price * units).round(2), "age": random.normal(45, 9, rows)}
    return pl.DataFrame({**columns, "country": country, "currency": currency}).with_columns(pl.col("age").round())


@pytest.mark.parametrize("options", [{}, {"group": "country"}])
@pytest.mark.parametrize("as_seconds", [False, True])
def test_the_first_and_last_dates_are_ordinary_and_one_far_from_the_rest_is_odd(options, as_seconds):
    # Trade grows, so the first days have few rows.
    days = np.random.default_rng(0).exponential(200, 2000).astype(int)
    table = orders().with_columns(date=pl.Series([datetime(2024, 1, 1) - timedelta(int(each)) for each in days]))
    table = changed(table, 7, date=datetime(2042, 1, 1))
    table = table.with_columns(pl.col("date").dt.epoch("s")) if as_seconds else table
    reasons = payoff.anomalies(table, **options).rows["reason"]
    assert reasons.str.contains("date = [^;]* is (high|low)").arg_true().to_list() == [7]


def test_an_amount_with_a_word_of_time_in_its_name_is_still_an_amount():
    table = orders().with_columns(salary_at_hire=np.random.default_rng(0).normal(45_000, 4000, 2000).round())
    scores = [payoff.anomalies(table.rename({"salary_at_hire": name})).rows for name in ("salary_at_hire", "salary")]
    assert scores[0]["anomaly"].equals(scores[1]["anomaly"])


def sales(days=400):
    random, day = np.random.default_rng(0), np.tile(np.arange(days), 3)
    store = np.repeat(["kiosk", "shop", "mall"], days)
    level = np.repeat([100, 300, 900], days) * np.exp(np.repeat([0, 1, -0.5], days) * day / days)
    amount = level * np.where(day % 7 == 6, 0.4, 1) * random.lognormal(0, 0.04, len(day))
    dates = [date(2024, 1, 1) + timedelta(int(each)) for each in day]
    return pl.DataFrame({"store": store, "day": dates, "sales": amount.round(1)})


@pytest.mark.parametrize(
    ("cells", "said"),
    [
        ({"age": 450}, "age = 450 is high (usually 3"),
        ({"age": -20}, "age = -20 is low"),
        ({"age": None}, "age = blank is rare"),
        ({"country": "Atlantis"}, "country = Atlantis is rare"),
        ({"country": "Peru", "currency": "EUR"}, "country = Peru seldom goes with currency = EUR"),
        ({"price": 20, "units": 10, "total": 260}, "total = 260 does not fit"),
    ],
)
def test_a_planted_row_is_listed_with_its_reason(cells, said):
    result = payoff.anomalies(changed(orders(), 7, **cells))
    assert result.rows["anomaly"][7] >= figure(result, "threshold")
    assert result.rows["reason"][7].startswith(said)


def test_a_typing_slip_outranks_the_end_of_a_long_tail():
    assert oddest(payoff.anomalies(changed(orders(), 7, age=450)))[0] == 7


def test_a_broken_product_says_what_was_expected():
    assert "(expected about 200)" in oddest(payoff.anomalies(changed(orders(), 7, price=20, units=10, total=260)))[1]


def test_a_negative_among_skewed_amounts_is_found():
    assert oddest(payoff.anomalies(changed(orders().select("total", "age"), 7, total=-400)))[0] == 7


def test_a_value_is_judged_within_its_group():
    table = changed(sales().filter(pl.col("day").dt.weekday() < 7), 3, sales=400)
    assert 3 not in [each["row"] - 1 for each in payoff.anomalies(table.select("sales")).tables["oddest"]]
    row, reason = oddest(payoff.anomalies(table, group="store", ignore="day"))
    assert row == 3
    assert reason.startswith("sales = 400 is high for store = kiosk (expected about ")
    assert float(reason.split()[-1].rstrip(")")) == pytest.approx(100, rel=0.03)


def test_a_category_is_judged_within_its_group():
    table = changed(orders().select("country", "currency"), 7, country="Peru", currency="EUR")
    assert oddest(payoff.anomalies(table, group="country")) == (7, "currency = EUR is rare for country = Peru")


@pytest.mark.parametrize(("row", "amount"), [(6, 100), (410, 450), (790, 500)])
def test_each_group_has_its_own_trend_and_the_week_its_rhythm(row, amount):
    found, reason = oddest(payoff.anomalies(changed(sales(), row, sales=amount), group="store", time="day"))
    assert found == row
    assert "at that time" in reason


def test_a_busy_night_is_odd():
    hours = np.arange(24 * 30)
    calls = np.random.default_rng(0).normal(np.where(hours % 24 < 7, 20, 100), 4).round()
    table = pl.DataFrame({"at": [datetime(2024, 3, 1) + timedelta(hours=int(h)) for h in hours], "calls": calls})
    assert oddest(payoff.anomalies(changed(table, 243, calls=95), time="at"))[0] == 243


def test_it_beats_an_isolation_forest_on_combinations():
    table, truth = orders(), np.arange(2000) < 40
    table = table.with_columns(table["total"].clone().scatter(range(40), table["total"][-40:]))
    forest = (
        -IsolationForest(random_state=0)
        .fit(features := table.to_dummies(["country", "currency"]).to_numpy())
        .score_samples(features)
    )
    ours = average_precision_score(truth, payoff.anomalies(table).rows["anomaly"])
    assert ours > max(0.8, 3 * average_precision_score(truth, forest))


def test_a_tail_agrees_with_the_normal_distribution():
    points = np.array([-2.5, -1, 0, 1.5, 2.5])
    tail = fit_tail(np.random.default_rng(0).normal(size=200_000))
    assert tail.surprise(points) == pytest.approx(-np.log(2 * stats.norm.sf(abs(points))), abs=0.12)


def test_a_pair_agrees_with_a_worked_value():
    # Apart, each cell would have 100 rows: (100 - 10 + 0.5) / (0 + 0.5) = 181.
    bins = np.arange(400) % 2
    (pair,) = fit_pairs([bins, bins], [2, 2])
    assert pair.surprises == pytest.approx(np.log([[1, 181], [181, 1]]))


def test_a_large_tie_does_not_fill_the_list():
    assert figure(payoff.anomalies(pl.DataFrame({"size": ["S", "M"] * 200 + ["XL"]})), "flagged") == 1
    assert payoff.anomalies(pl.DataFrame({"size": ["S", "M"] * 200})).headline.startswith("None of the 400")


def test_independent_columns_have_no_links():
    model = payoff.anomalies(customers(3000), ignore="left").model
    assert (model.pairs, model.relations) == ((), ())


def test_known_cases_are_measured_and_never_fitted():
    table = customers().with_columns(fraud=(pl.col("usage").abs() > 2.2).cast(int))
    result, truth = payoff.anomalies(table, target="fraud", top=40, derive="hint=2 * fraud"), table["fraud"].to_numpy()
    scores = result.rows["anomaly"].to_numpy()
    assert (scores == payoff.anomalies(table.drop("fraud")).rows["anomaly"].to_numpy()).all()
    assert (roles(result)["fraud"], roles(result)["hint"]) == ("target", "ignored")
    precision = truth[np.argsort(-scores)[:40]].mean()
    assert figure(result, "precision") == pytest.approx(precision)
    assert figure(result, "lift") == pytest.approx(precision / truth.mean())
    assert figure(result, "recall") == pytest.approx(40 * precision / truth.sum())
    assert figure(result, "auc") == pytest.approx(roc_auc_score(truth, scores))
    assert figure(result, "average_precision") == pytest.approx(average_precision_score(truth, scores))
    simple = abs(stats.zscore(table.select("months", "usage", "charge").to_numpy())).max(axis=1)
    assert figure(result, "baseline_average_precision") == pytest.approx(average_precision_score(truth, simple))
    assert not findings(result, "no-signal")


def test_cases_that_are_not_odd_are_said_to_be_so():
    assert findings(payoff.anomalies(customers(strength=0), target="left"), "no-signal")


def test_cases_may_be_marked_with_the_rest_left_empty():
    table = changed(orders(), 7, age=450).with_columns(case=pl.when(pl.col("age") > 100).then(pl.lit("x")))
    assert figure(payoff.anomalies(table, target="case", top=1), "lift") == pytest.approx(2000)


def test_score_repeats_the_ranking_in_any_batch(tmp_path):
    table = sales().hstack(orders(1200))
    result = payoff.anomalies(table, group="store", time="day", derive="each=sales / units", out=tmp_path)
    for rows in (slice(None), slice(5, 6), slice(700, 730)):
        scored = payoff.score(tmp_path, table[rows].select(reversed(table.columns))).rows
        assert scored["reason"].equals(result.rows[rows]["reason"])
        assert scored["anomaly"].to_numpy() == pytest.approx(result.rows[rows]["anomaly"].to_numpy(), abs=1e-9)


def test_new_groups_and_later_times_are_reported():
    model = payoff.anomalies(sales(), group="store", time="day").model
    scored = payoff.score(model, pl.DataFrame({"store": ["new"], "day": [date(2026, 1, 1)], "sales": [300]}))
    assert findings(scored, "unseen-category")
    assert findings(scored, "after-history")
    assert scored.rows["reason"][0] == "Nothing stands out"


def test_the_model_holds_no_rows_or_names(tmp_path):
    table = changed(customers(5000), 3, plan="Lovelace", charge=987654.25)
    payoff.anomalies(table.with_columns(card=pl.format("card-{}", pl.col("months"))), group="card", out=tmp_path)
    with zipfile.ZipFile(tmp_path / "model.payoff") as archive:
        content = b"".join(map(archive.read, archive.namelist()))
    assert len(content) < 30_000
    for secret in (b"C0-0", b"card-", b"lovelace", b"987654", np.float64(987654.25).tobytes()):
        assert secret not in content


@pytest.mark.parametrize(
    "damage",
    [
        lambda model: {"profiles": model.profiles[1:]},
        lambda model: {"pairs": (msgspec.structs.replace(model.pairs[0], first=-1),)},
        lambda model: {"relations": (msgspec.structs.replace(model.relations[0], step=0),)},
        lambda model: {"relations": (msgspec.structs.replace(model.relations[0], weights=(1.0,)),)},
        lambda model: {"context": msgspec.structs.replace(model.context, groups=())},
    ],
)
def test_a_damaged_model_is_refused(damage, tmp_path):
    table = sales().hstack(orders(1200))
    model = payoff.anomalies(table, group="store").model
    with (tmp_path / "model.payoff").open("wb") as file:
        write_model(msgspec.structs.replace(model, **damage(model)), file)
    with pytest.raises(payoff.InputError, match="not a whole Payoff model"):
        payoff.score(tmp_path, table)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"top": 0}, "--top"),
        ({"time": "plan"}, "dates or numbers"),
        ({"group": "customer_id"}, "broader --group"),
        ({"target": "plan"}, "--positive"),
        ({"positive": "Yes"}, "Add --target"),
        ({"group": "months", "time": "months"}, "both"),
        ({"group": "months", "keep": "months"}, "--keep"),
        ({"where": "months = 1"}, "too few"),
    ],
)
def test_bad_options_name_their_remedy(options, said):
    with pytest.raises(payoff.InputError, match=said):
        payoff.anomalies(customers(), **options)


@settings(max_examples=15)
@given(st.integers(0, 10**6), st.integers(30, 300), st.sampled_from([0, 0.3, 0.95]), st.sets(st.sampled_from("gt")))
@pytest.mark.filterwarnings("error")
def test_any_table_gets_finite_scores_and_reasons_that_ignore_row_order(seed, rows, blanks, named):
    random = np.random.default_rng(seed)
    numbers = {
        "wild": random.standard_cauchy(rows) * 10.0 ** random.integers(-8, 40),
        "sparse": random.poisson(0.2, rows) * 1.5,
        "t": random.integers(0, 50, rows) * 1.0,
    }
    table = pl.DataFrame(
        {
            name: np.where((random.random(rows) < blanks) & (np.arange(rows) > 5), np.nan, each)
            for name, each in numbers.items()
        }
    )
    table = table.fill_nan(None).with_columns(g=random.choice(["a", "b", "c"], rows), x=random.normal(size=rows))
    options = {option: name for option, name in (("group", "g"), ("time", "t")) if name in named}
    result = payoff.anomalies(table, **options)
    scores = result.rows["anomaly"].to_numpy()
    assert np.isfinite(scores).all()
    assert not result.rows["reason"].has_nulls()
    assert result.page().holds_rows
    assert payoff.anomalies(table.reverse(), **options).rows["anomaly"].to_numpy()[::-1] == pytest.approx(
        scores, abs=1e-3
    )


def test_many_related_columns_do_not_drown_a_rare_pair():
    random = np.random.default_rng(0)
    sizes = pl.DataFrame(random.normal(size=(2000, 1)) + random.normal(size=(2000, 25)))
    table = orders().select("country", "currency").hstack(sizes)
    result = payoff.anomalies(changed(table, 7, country="Peru", currency="EUR"))
    assert result.rows["anomaly"][7] >= figure(result, "threshold")


def test_a_table_with_nothing_odd_says_so():
    result = payoff.anomalies(pl.DataFrame({"size": ["S", "M", "L"] * 90 + ["S", "M"] * 10}))
    assert result.headline == "None of the 290 rows stands out."
