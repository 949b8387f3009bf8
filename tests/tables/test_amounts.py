import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from payoff import InputError
from payoff.tables.amounts import amount_values, checked_amount, condition_holds
from payoff.tables.read import read_table

TABLE = read_table(
    pl.DataFrame(
        {
            "a": [1.0, 2.0, None],
            "Monthly Charges": ["$10", "$20", "$30"],
            "a[0]": [5, 6, 7],
            "plan": ["Gold", "it's", None],
            "since": ["2024-01-31", "2024-06-01", "2023-01-01"],
        }
    ),
    {},
)


def values(amount):
    return amount_values(checked_amount(amount, TABLE, "--cost"), TABLE, "--cost")


@pytest.mark.parametrize(
    ("amount", "expected"),
    [
        (40, [40] * 3),
        ("1,200.5", [1200.5] * 3),
        ("30% * [monthly charges]", [3, 6, 9]),
        ("Monthly Charges", [10, 20, 30]),
        ("[a[0]]] - -a * 2", [7, 10, np.nan]),
        ("1 / (a - 1)", [np.nan, 1, np.nan]),
        ("5 + 10 * (plan = 'gold')", [15, 5, np.nan]),
    ],
)
def test_amounts(amount, expected):
    np.testing.assert_allclose(values(amount), expected)


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("a > 1 or plan = 'GOLD'", [True, True, False]),
        ("not a > 1", [True, False, False]),
        ("plan == 'it''s' and [a[0]]] <> 5", [False, True, False]),
        ("since >= '2024-02-01'", [False, True, False]),
    ],
)
def test_conditions(condition, expected):
    assert condition_holds(condition, TABLE, "--baseline").tolist() == expected


@pytest.mark.parametrize(
    "amount",
    ["", "a +", "(a", "a ** 2", "open('x')", "a.real", "plan", "0,68", "1/0", "'a'", "(" * 99 + "1" + ")" * 99],
)
def test_bad_amounts_name_their_option(amount):
    with pytest.raises(InputError, match="--cost"):
        values(amount)


arithmetic = st.recursive(
    st.integers(1, 99).map(str),
    lambda inner: st.builds(
        str.format, st.sampled_from(["{} + {}", "{} - {}", "{} * {}", "({} - {})", "-{} / 7 * {}"]), inner, inner
    ),
    max_leaves=8,
)


@given(arithmetic)
def test_arithmetic_agrees_with_python(amount):
    assert values(amount)[0] == pytest.approx(eval(amount), abs=1e-6)


@given(st.lists(st.sampled_from([*"a1.()[]'+-*/<=,% ", "plan", "since", " and ", " not "]), max_size=10).map("".join))
def test_any_text_is_an_amount_or_a_clear_refusal(amount):
    try:
        assert values(amount).shape == (3,)
    except InputError as error:
        assert "--cost" in str(error)
