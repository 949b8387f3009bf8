from collections import defaultdict
from datetime import datetime, timedelta
from itertools import product

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import payoff

START = datetime(2024, 1, 1)


def log_of(events):
    return pl.DataFrame(events, ["customer", "time", "item"], orient="row")


def noise(seed, size=600):
    """Some customers are far busier than others, which alone makes everything follow everything."""
    rng = np.random.default_rng(seed)
    return [
        (who, START + timedelta(int(rng.integers(300))), f"item{rng.integers(8)}")
        for who in range(size)
        for _ in range(rng.choice([1, 3, 12]))
    ]


def waits(events, chain, within):
    """By id: the wait before the last step, the first time that the chain is completed."""
    histories = defaultdict(lambda: defaultdict(list))
    for who, when, item in events:
        histories[who][item].append(when)
    found = {}
    for who, times in histories.items():
        ends = dict.fromkeys(times[chain[0]], 0)
        for item in chain[1:]:
            ends = {t: min(gaps) for t in times[item] if (gaps := [t - end for end in ends if 0 < t - end <= within])}
        if ends:
            found[who] = ends[min(ends)]
    return found


@given(
    st.lists(st.tuples(st.integers(0, 4), st.integers(0, 9), st.sampled_from("abc")), max_size=40),
    st.sampled_from([None, 1, 3]),
    st.sampled_from([0.1, 0.5]),
)
def test_patterns_equal_brute_force(events, within, support):
    events = [(0, 0, "a"), (0, 1, "b"), *events]
    size, expected = len({who for who, _, _ in events}), {}

    def ids(chain):
        return len(waits(events, chain, within or 99))

    for chain in (*product("abc", repeat=2), *product("abc", repeat=3)):
        if ids(chain) / size >= support:
            confidence = ids(chain) / ids(chain[:-1])
            gaps = np.quantile(list(waits(events, chain, within or 99).values()), [0.25, 0.5, 0.75])
            reverse = ids(chain[::-1]) if len(chain) == 2 else None
            measures = (ids(chain) / size, confidence, confidence * size / ids(chain[-1:]), *gaps, reverse)
            expected[" → ".join(chain[:-1]), chain[-1]] = pytest.approx(measures)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("payoff.models.patterns.runs.CELLS_AT_ONCE", 1 + 5 * len(events))
        rows = payoff.sequences(log_of(events), within=within, support=support, confidence=0).rows
    names = ("antecedent", "consequent", "support", "confidence", "lift", "gap_low", "gap", "gap_high", "reverse_ids")
    assert {row[:2]: row[2:] for row in rows.select(names).rows()} == expected


def test_a_planted_order_leads_with_its_wait():
    printers = [(who, START + timedelta(who % 250), "printer") for who in range(300)]
    inks = [(who, when + timedelta(30), "ink") for who, when, _ in printers if who % 5 < 3]
    log = log_of([*noise(0), *printers, *inks])
    (best,) = payoff.sequences(log, within="30d").tables["patterns"]
    assert (best["antecedent"], best["consequent"], best["confidence"], best["gap"]) == ("printer", "ink", 0.6, 30)
    assert best["held_out_low"] < 0.6 < best["held_out_high"]
    assert payoff.sequences(log, within="4 weeks").tables["patterns"] == []


def test_the_headline_calls_a_bare_number_an_item():
    events = [(who, step, item) for who in range(200) for step, item in enumerate((356, 296))]
    assert payoff.sequences(log_of(events)).headline.startswith("100% of those with item 356 go on to item 296")


def test_a_support_that_no_item_reaches_finds_nothing():
    assert payoff.sequences(log_of(noise(0, 50)), support=1).rows.is_empty()


def test_busy_customers_alone_make_no_pattern_hold():
    results = [payoff.sequences(log_of(noise(seed))) for seed in range(6)]
    assert all(result.rows["lift"].max() > 1 for result in results)
    assert sum(result.figures["patterns_that_hold"].value for result in results) == 0


def test_every_spelling_of_time_gives_the_same_patterns():
    log = log_of([(who, when + timedelta(minutes=at), item) for at, (who, when, item) in enumerate(noise(1, 60))])
    apart = log.with_columns(date=log["time"].dt.date(), time=log["time"].dt.strftime("%H:%M"))
    expected = payoff.sequences(log, within=40).rows
    assert payoff.sequences(log.with_columns(log["time"].dt.epoch("s")), within="960h").rows.equals(expected)
    for named in ("date", "time"):
        assert payoff.sequences(apart, time=named, within=40).rows.equals(expected)


def test_events_at_one_time_follow_nothing():
    with pytest.raises(payoff.InputError, match="payoff baskets"):
        payoff.sequences(log_of([(1, START, "a"), (1, START, "b")]))


def test_an_explosion_is_refused():
    events = [(0, step, f"item{step}") for step in range(1200)]
    with pytest.raises(payoff.InputError, match="too many combinations"):
        payoff.sequences(log_of(events), support=0.01)


@pytest.mark.parametrize("within", ["3 months", "soon", 0, -1])
def test_a_span_that_cannot_be_read_is_refused(within):
    with pytest.raises(payoff.InputError, match="--within takes"):
        payoff.sequences(log_of(noise(0, 20)), within=within)
