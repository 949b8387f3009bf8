from collections import Counter
from itertools import combinations

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import payoff
from payoff.methods.patterns.baskets.evidence import hold_out, togetherness
from payoff.methods.patterns.baskets.itemsets import Purchases, frequent_itemsets
from payoff.methods.patterns.baskets.thresholds import Allowance, least_count


def subsets(items):
    return [part for size in range(1, len(items) + 1) for part in combinations(sorted(items), size)]


def shop(size=3000, seed=0, **shares):
    rng = np.random.default_rng(seed)
    shares = {f"item{place}": 0.1 for place in range(20)} | shares
    return pl.DataFrame({name: rng.random(size) < share for name, share in shares.items()})


@given(
    st.lists(st.tuples(st.lists(st.integers(0, 7), min_size=1), st.integers(0, 3)), min_size=1, max_size=30),
    st.sampled_from([1, 70]),
    st.tuples(st.integers(1, 5), st.integers(1, 5)),
    st.sampled_from([None, 2, 3]),
)
def test_itemsets_equal_brute_force(drawn, copies, least, max_size):
    baskets, parts = zip(*drawn * copies, strict=True)
    least = np.array(least) * copies
    counts = Counter((each, part) for basket, part in drawn for each in subsets(set(basket)))
    table = {each: [copies * counts[each, part] for part in range(4)] for each, _ in counts}
    expected = {
        each: row
        for each, row in table.items()
        if (sum(row[:2]) >= least[0] or sum(row[2:]) >= least[1]) and len(each) <= (max_size or 8)
    }
    number = np.repeat(np.arange(len(baskets)), list(map(len, baskets)))
    bought = Purchases(number, np.concatenate(baskets), np.array(parts), 4)
    levels = frequent_itemsets(bought, least, max_size, Allowance(10**6, 1e12))
    found = [
        (tuple(each), row.tolist()) for level in levels for each, row in zip(level.items, level.counts, strict=True)
    ]
    assert sorted(found) == sorted(expected.items())


@given(
    st.lists(st.sets(st.sampled_from("abcde")), max_size=20), st.sampled_from([0.05, 0.3]), st.sampled_from([0, 0.5, 1])
)
def test_rules_equal_brute_force(baskets, support, confidence):
    baskets = [{"a", "b"}, *baskets]
    size, counts = len(baskets), Counter(each for basket in baskets for each in subsets(basket))
    frequent = [each for each in counts if counts[each] / size >= support]
    expected = {}
    for whole in frequent:
        for left in subsets(whole)[:-1]:
            right = tuple(item for item in whole if item not in left)
            both, first, second = (counts[each] / size for each in (whole, left, right))
            if counts[whole] >= confidence * counts[left]:
                measures = (both, both / first, both / first / second, both - first * second)
                expected[" + ".join(left), " + ".join(right)] = pytest.approx(measures)
    result = payoff.baskets(baskets, support=support, confidence=confidence)
    rows = result.rows.select("antecedent", "consequent", "support", "confidence", "lift", "leverage").rows()
    assert {row[:2]: row[2:] for row in rows} == expected
    assert (result.figures["itemsets"].value, result.figures["rules"].value) == (len(frequent), len(expected))


def test_a_support_that_is_met_exactly_passes():
    assert [least_count(0.07, 100), least_count(0.001, 88_162), least_count(0, 5)] == [7, 89, 1]


@pytest.mark.parametrize("table", [[[30, 10], [20, 140]], [[2, 40], [50, 60]], [[9, 0], [0, 900]]])
def test_the_z_is_that_of_a_g_test(table):
    (both, only_first), (only_second, _) = table
    z = togetherness(*np.array([[both], [both + only_first], [both + only_second], [np.sum(table)]]))
    expected = stats.chi2_contingency(table, lambda_="log-likelihood")
    assert z[0] == pytest.approx(np.sign(both - expected.expected_freq[0, 0]) * expected.statistic**0.5)


def test_a_planted_rule_leads_and_its_echoes_do_not():
    table = shop(crisps=0.2, dip=0.05, luck=0.7).with_columns(dip=pl.col("dip") | pl.col("crisps") & pl.col("luck"))
    result = payoff.baskets(table.drop("luck"))
    (rule,) = result.tables["rules"]
    assert (rule["antecedent"], rule["consequent"]) == ("dip", "crisps")
    cases = table.filter(hold_out(len(table), 0), "dip")["crisps"]
    wilson = stats.binomtest(cases.sum(), len(cases)).proportion_ci(method="wilson")
    assert rule["held_out_confidence"] == pytest.approx(cases.mean())
    assert (rule["held_out_low"], rule["held_out_high"]) == pytest.approx(wilson, abs=1e-3)
    assert result.rows.filter(antecedent="dip + item0", consequent="crisps")["verdict"].to_list() == ["redundant"]


def test_independent_items_give_no_rule_that_holds():
    results = [payoff.baskets(shop(seed=seed), confidence=0) for seed in range(8)]
    assert all(result.figures["rules"].value > 50 for result in results)
    assert sum(result.figures["rules_that_hold"].value for result in results) == 0


def test_against_finds_what_sells_seven_times_as_much(tmp_path):
    storm, calm = shop(tarts=0.35), shop(6000, 1, tarts=0.05)
    calm.write_csv(tmp_path / "calm.csv")
    both = pl.concat([storm.with_columns(weather=pl.lit("storm")), calm.with_columns(weather=pl.lit("calm"))])
    by_file, by_condition = (
        payoff.baskets(storm, against=tmp_path / "calm.csv"),
        payoff.baskets(both, against="weather = 'calm'"),
    )
    (change,) = by_file.tables["changes"]
    assert change["items"] == "tarts"
    assert 4 < change["low"] < 7 < change["high"] < 12
    assert by_condition.tables["changes"] == [change]
    assert by_file.rows.select(by_file.rows.columns[:9]).equals(payoff.baskets(storm).rows[:, :9])
    assert "times as often" in by_file.to_html()
    assert payoff.baskets(shop(), against=shop(seed=1)).headline.startswith("Nothing")


@pytest.mark.parametrize("options", [{"support": 0.0001}, {}])
def test_an_explosion_is_refused_and_a_size_limit_mends_it(options):
    basket = [[f"item{place}" for place in range(40)]]
    with pytest.raises(payoff.InputError, match=r"too many combinations.*--max-size"):
        payoff.baskets(basket, **options)
    assert payoff.baskets(basket, max_size=2, **options).figures["itemsets"].value == 40 + 780


def test_the_chosen_support_steps_over_an_explosion():
    giants = [[f"item{place}" for place in range(40)]] * 30
    assert payoff.baskets([*giants, *[["tea", "milk"]] * 970]).figures["support"].value == 0.05


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"support": 5}, "such as 0.05 or 5%"),
        ({"max_size": 1}, "from 2"),
        ({"layout": "wide"}, "rows, lines and flags"),
        ({"ignore": "item00"}, 'Did you mean "item0"'),
        ({"against": "item0 > 5"}, "must split"),
    ],
)
def test_bad_options_name_the_remedy(options, message):
    with pytest.raises(payoff.InputError, match=message):
        payoff.baskets(shop(50).cast(pl.Int8), **options)
