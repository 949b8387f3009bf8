import numpy as np
import polars as pl

import payoff
from payoff.findings import Finding
from payoff.tables import limits
from payoff.tables.read import read_table
from payoff.tables.summing import summed


def test_a_count_in_a_columns_name_is_not_added():
    table = read_table(pl.DataFrame({"last 3 rows": ["1", "?"]}), {})
    (note,) = summed(table.typed("last 3 rows").findings * 3)
    assert note.message == 'In last 3 rows, 3 cells with no number read as blank: "?".'


def test_examples_are_pooled_whatever_they_hold():
    pieces = [['say "3 rows"', "b"], ["b", "c, d"], ["e", "f"]]
    notes = [read_table(pl.DataFrame({"n": cells}), {"kind": "n=number"}).typed("n").findings[0] for cells in pieces]
    assert summed(notes[:2])[0].message == 'In n, 4 cells with no number read as blank: "b", "c, d" and "say "3 rows"".'
    assert summed(notes)[0].message == 'In n, 6 cells with no number read as blank: "b", "c, d", "e", "f" and more.'


def test_a_share_is_said_once():
    notes = [Finding("unseen-words", f"The model knows {share} of the words in a.", ("a",)) for share in ("9%", "12%")]
    assert summed(notes) == notes[:1]


def test_anomalies_scored_in_pieces_count_every_row(monkeypatch, tmp_path):
    paid, days = np.random.default_rng(0).normal(size=600), np.datetime64("2024-01-01") + np.arange(600)
    history = pl.DataFrame({"store": ["a", "b"] * 300, "day": days, "paid": paid})
    model = payoff.anomalies(history, group="store", time="day").model
    history.with_columns(store=pl.lit("c"), day=pl.Series(days + 700)).write_csv(tmp_path / "new.csv")
    monkeypatch.setattr(limits, "MOST_BYTES_WHOLE", 0)
    monkeypatch.setattr(limits, "PIECE_ROWS", 200)
    counted = [each.message for each in payoff.score(model, tmp_path / "new.csv").findings if " rows." in each.message]
    assert ["in 600 rows." in message for message in counted] == [True, True]
