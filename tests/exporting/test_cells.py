from datetime import datetime

import numpy as np
import polars as pl
import pytest
from engines import fetch, load
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import kstest

from payoff.deploy.sql.cells import Cells
from payoff.deploy.sql.dates import date_part
from payoff.deploy.sql.dialects import DIALECTS
from payoff.deploy.sql.steps import Steps
from payoff.models.prospects import tie_breaker
from payoff.tables.column import Column
from payoff.tables.read import read_table


def worked_out(engines, cells, write):
    for engine, connection in engines.items():
        steps = Steps(DIALECTS[engine])
        load(connection, pl.DataFrame({"x": cells}))
        yield list(fetch(connection, steps.query("customers", {"y": write(Cells(steps))}))["y"])


NUMBERS = {
    **{"12": 12, " -3.5 ": -3.5, "1E-3": 0.001, "-2e3": -2000, ".5": 0.5, "$1,200.50": 1200.5, "(300)": -300},
    **{
        "12.5%": 0.125,
        "1 234 567": 1234567,
        "1'200": 1200,
        "USD 5": 5,
        "R$ 7": 7,
        "12 kg": 12,
        "5-": -5,
        "1.234": 1.234,
    },
    **dict.fromkeys(
        ["", " ", "NULL", "nan", "inf", "1e999", "12abc", "4 or more", "1.2.3", "-", "1,5", "10-20", "1_000"]
    ),
}
DATES = [
    *("2024-02-29", "2024/3/4", "20240304", "04.03.2024", "13/03/24", "4 March 2024", "Mar 4th, 2024", "04MAR2024"),
    *("Mon, 4 Aug 1969", "2024-03", "Sep 2024", "03/2024", "45000", "2024-03-04T05:06:07.5Z", "2024-03-04 23:30:00-02"),
    *("4/3/2024 1:05 PM", "4/3/2024 12:05 am", "2024-03-04 05:06+05:30", "2023-02-29", "soon", "0000-00-00", "", None),
]


def test_numbers_are_read_as_people_write_them(engines):
    for got in worked_out(engines, list(NUMBERS), lambda cells: cells.value(Column("x", "number"))):
        assert dict(zip(NUMBERS, got, strict=True)) == pytest.approx(NUMBERS)


@pytest.mark.parametrize("cells", [["1.200,5", "1.200", "0,125"], [1200.5, 1200.0, 0.125], [1200.5, 1200.0, 1.125]])
def test_a_decimal_comma_applies_to_text_alone(cells, engines):
    for got in worked_out(engines, cells, lambda cells: cells.value(Column("x", "number", decimal=","))):
        assert got == [1200.5, 1200, 0.125 if isinstance(cells[0], str) else cells[2]]


def test_dates_are_read_as_score_reads_them(engines):
    column = Column("x", "date", day_first=True)
    expected = read_table(pl.DataFrame({"x": DATES, "n": 1}), {}).typed_as(column).values
    for got in worked_out(engines, DATES, lambda cells: cells.value(column)):
        assert dict(zip(DATES, got, strict=True)) == pytest.approx(dict(zip(DATES, expected, strict=True)), abs=1e-9)


@pytest.mark.parametrize("part", ["month", "weekday", "day", "hour"])
def test_the_parts_of_a_date_follow_the_calendar(part, engines):
    days = pl.datetime_range(datetime(1896, 1, 1), datetime(2105, 1, 1), "1753h", eager=True)
    days.append(pl.datetime_range(datetime(1999, 2, 1), datetime(2001, 4, 1), "23h", eager=True))
    write = lambda cells: date_part(cells.steps, cells.value(Column("x", "date")), part)  # noqa: E731
    for got in worked_out({"sqlite": engines["sqlite"]}, days, write):
        assert got == getattr(days.dt, part)().to_list()


@pytest.mark.parametrize(
    ("cells", "keys"),
    [
        (
            [" ÉLAN\t", "e\u0301lan", "A   b", "07", "7.0", "N/A", "None"],
            ["élan", "élan", "a b", "7", "7", None, "none"],
        ),
        ([True, False, None], ["yes", "no", None]),
        ([7.0, -2.0], ["7", "-2"]),
    ],
)
def test_spellings_of_a_category_meet(cells, keys, engines):
    for got in worked_out(engines, cells, lambda cells: cells.key(Column("x", "category"), list(filter(None, keys)))):
        assert got == keys


@settings(max_examples=10)
@given(st.lists(st.floats(1e-30, 1e30) | st.integers(2**24, 2**26).map(float), min_size=30))
def test_rounding_to_32_bits_is_numpys(engines, values):
    for got in worked_out(engines, values, lambda cells: cells.steps.single("x")):
        assert got == np.float32(values).tolist()


@pytest.mark.parametrize("identifier", ["id", None])
def test_draws_are_uniform_seeded_and_alike_in_any_batch(identifier):
    rows = np.arange(5000)
    table, features = read_table(pl.DataFrame({"id": rows}), {}), rows[:, None].astype(np.float32)
    draws, others = (tie_breaker(table, features, identifier, seed)(rows) for seed in (0, 1))
    assert kstest(draws, "uniform").pvalue > 0.01
    assert np.abs(np.corrcoef([draws, others, rows, np.roll(draws, 1)])[0, 1:]).max() < 0.05
    assert tie_breaker(table, features, identifier, 0)(rows[70:7:-1]).tolist() == draws[70:7:-1].tolist()
