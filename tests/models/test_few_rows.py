"""The short cuts for a few cells agree with the general way."""

import numpy as np
import polars as pl
from hypothesis import example, given
from hypothesis import strategies as st

from payoff.models.batches import sum_in_order
from payoff.tables.categories import category_keys, merge_spellings, plain_keys
from payoff.tables.column import FEW_CELLS
from payoff.tables.dates import spell_dates
from payoff.tables.few_dates import few_plain_days


@given(st.lists(st.text("aA07 .,-?é\n", max_size=4), min_size=1, max_size=3))
@example(["07", "7"])
@example(["Yes", "YES", "YES"])
@example(["N/A", "-1.0"])
def test_keys_and_spellings(texts):
    cells = pl.Series(texts)
    assert plain_keys(cells) in (None, dict(zip(texts, category_keys(cells), strict=True)))
    assert merge_spellings(cells).to_list() == merge_spellings(pl.Series(texts * 2 * FEW_CELLS))[: len(texts)].to_list()


def test_days():
    cells = pl.Series(["1000-01-01", "1969-12-31", "2024-02-29", None, "2999-12-31"])
    assert few_plain_days(cells).to_list() == spell_dates(cells).by_order[True].to_list()
    assert few_plain_days(pl.Series(["2023-02-29"])) is None


def test_a_sum_in_order_has_the_bits_of_a_loop():
    terms, total = np.random.default_rng(0).normal(size=(500, 1)), 0.1
    for term in terms:
        total = total + term
    assert sum_in_order(0.1, terms) == total
