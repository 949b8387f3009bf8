import numpy as np
import polars as pl
import pytest
from scipy.stats import skew

from payoff.learning.unlabelled import describe_rows
from payoff.methods.patterns.spaces import fit_space
from payoff.tables.read import read_table


@pytest.fixture(scope="module")
def table():
    random, rows = np.random.default_rng(0), 2000
    columns = {
        "spend": random.lognormal(5, 1.5, rows),
        "age": pl.Series(np.where(random.random(rows) < 0.2, np.nan, random.normal(40, 9, rows)), nan_to_null=True),
        "stamp": 1e10 + random.random(rows),
        "joined": np.datetime64("2020-01-01") + random.integers(0, 900, rows),
        "plan": random.choice(["a", "b", "c", ""], rows),
        "town": [f"town {n}" for n in random.integers(0, 200, rows)],
    }
    return read_table(pl.DataFrame(columns), {})


def test_each_column_counts_as_its_weight(table):
    space = fit_space(describe_rows(table, {}), {"plan": 3})
    points, sources = space.points(table), np.array(space.sources())
    variances = {name: points[:, sources == name].var(axis=0).sum() for name in table.names}
    assert variances == pytest.approx({**dict.fromkeys(table.names, 1), "plan": 3}, rel=1e-3)
    assert points.mean(axis=0) == pytest.approx(0, abs=1e-4)
    assert abs(skew(points[:, 0])) < 0.35


def test_a_row_has_the_same_place_alone(table):
    space = fit_space(describe_rows(table, {}))
    assert (space.points(read_table(table.cells[7:8], {})) == space.points(table)[7]).all()
