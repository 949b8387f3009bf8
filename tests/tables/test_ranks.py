import polars as pl
import pytest
from samples import MONEY, customers, findings

import payoff
from payoff.tables.read import read_table


def ranks(cells, order):
    return read_table(pl.DataFrame({"x": cells}), {"order": order}).typed("x").values.to_list()


def test_levels_become_ranks_in_any_spelling():
    assert ranks(["High", " low", None, "MID", "?"], "x=low, mid, high") == [3, 1, None, 2, None]
    assert ranks(["<=5", "1,000+", "None"], 'x=None,<=5,"1,000+"') == [2, 3, 1]


@pytest.mark.parametrize(
    ("order", "remedy"), [("x=low,hihg", 'leaves out "high"'), ("x", "COL="), ("x=low,LOW", "once"), ("y=a,b", '"y"')]
)
def test_a_slip_in_the_order_is_refused(order, remedy):
    with pytest.raises(payoff.InputError, match=remedy):
        ranks(["low", "high"], order)


def test_a_saved_model_remembers_the_order_and_what_means_blank(tmp_path):
    order, history = ["basic", "plus", "gold"], customers()
    history = history.with_columns(months=pl.when(pl.col("months") % 9 == 0).then(-99).otherwise("months"))
    payoff.decide(history, target="left", order="plan=" + ",".join(order), missing=-99, out=tmp_path, **MONEY)
    plain = history.with_columns(pl.col("plan").replace_strict(order, [1, 2, 3]), pl.col("months").replace(-99, None))
    by_hand = payoff.decide(plain, target="left", **MONEY).model
    gold = history["plan"] == "gold"
    scores = payoff.score(tmp_path, history.filter(gold)).rows
    assert scores["probability"].equals(payoff.score(by_hand, plain.filter(gold)).rows["probability"])
    assert scores["plan"][0] == "gold"
    new = payoff.score(tmp_path, history.head(2).with_columns(plan=pl.lit("trial")))
    assert '"trial"' in findings(new, "unseen-category")[0].message
