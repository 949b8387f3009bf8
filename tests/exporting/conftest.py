import numpy as np
import polars as pl
import pytest
from engines import INITDB, connections, fetch, load

import payoff


@pytest.fixture(scope="package")
def engines(need_program):
    with connections(need_program(*INITDB)) as each:
        yield each


@pytest.fixture(scope="package")
def agree(engines):
    """Checks that every engine adds what score adds, and returns that."""

    def check(model, frame, stored=None):
        expected = payoff.score(model, frame).rows[:, frame.width :]
        for engine, connection in engines.items():
            load(connection, frame if stored is None else stored)
            got = fetch(connection, payoff.export(model, sql=engine).document)
            assert [name for name in got if name != "payoff_row"] == ["line", *frame.columns, *expected.columns]
            for column in expected:
                if column.dtype == pl.String:
                    assert list(got[column.name]) == column.to_list(), engine
                else:
                    np.testing.assert_allclose(
                        np.array(got[column.name], float), column, rtol=0, atol=1e-6, err_msg=engine
                    )
        return expected

    return check
