"""AMOUNTs that must be refused, and a short seeded run of fuzzing. FUZZ_ROUNDS makes it longer."""

import os
import random
from datetime import date

import numpy as np
import polars as pl
import pytest

from payoff import InputError
from payoff.tables.amounts import amount_values, condition_holds
from payoff.tables.read import read_table

FRAME = pl.DataFrame(
    {"n": [0.0, 2.5, None], "plan": ["a", None, "b"], "day": [date(2024, 1, 1), None, date(2020, 2, 2)]}
)
VALUES = ["n", "plan", "day", "[n]", "0", "1e308", "1e999", "5%", "1,000", "'a'", "''", "'n'", "'2024-01-01'", "'1'"]
NOISE = [*"()[]'\".,%-e\0\n\ud800²٣", "'\ud800'", "[\ud800]", "not "]
OPERATORS = ["+", "-", "*", "/", "=", "<", ">=", "!=", "and", "or"]


def expression(chance, depth=0):
    if depth > 2 or chance.random() < 0.3:
        return chance.choice(NOISE if chance.random() < 0.06 else VALUES)
    return f"({expression(chance, depth + 1)} {chance.choice(OPERATORS)} {expression(chance, depth + 1)})"


def test_any_text_gives_a_value_for_each_row_or_a_refusal():
    chance, table, answered = random.Random(0), read_table(FRAME, {}), 0
    for _ in range(20 * int(os.environ.get("FUZZ_ROUNDS", 15))):
        source = expression(chance)
        for work_out in (amount_values, condition_holds):
            try:
                values = work_out(source, table, "--cost")
            except InputError as error:
                assert str(error).encode()
                continue
            answered += 1
            assert values.shape == (3,) and not np.isinf(values).any(), source
    assert answered > 30


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("1e999", "too large"),
        ("plan = '\ud800'", "not text"),
        ("n > 'n'", "as a number"),
        ("n > 'n > ''1'''", "as a number"),
        ("[" + "x" * 10**6 + "]", "characters"),
        ("(" * 300, "nested too deeply"),
        ("-" * 300 + "1", "nested too deeply"),
        ("1+" * 300 + "1", "parts"),
    ],
    ids=range(8),
)
def test_a_hostile_amount_is_refused(source, cause):
    with pytest.raises(InputError, match=cause):
        amount_values(source, read_table(FRAME, {}), "--cost")


def test_the_longest_amount_allowed_is_worked_out():
    assert amount_values("n+" * 199 + "n", read_table(FRAME, {}), "--cost")[1] == 500
