import gzip

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal
from samples import MONEY, customers, figure, findings

import payoff
from payoff.models import queueing
from payoff.models.limits import Candidates, Limits, cutoff_over, find_cutoff
from payoff.tables import limits


@pytest.fixture
def in_pieces(monkeypatch):
    def start():
        monkeypatch.setattr(limits, "MOST_BYTES_WHOLE", 0)
        monkeypatch.setattr(limits, "PIECE_ROWS", 200)

    return start


@pytest.fixture
def both_ways(in_pieces, decision, tmp_path):
    """Scores a source whole and in pieces, which must give the same rows and say the same."""

    def score(source, model=decision.model, **options):
        whole = payoff.score(model, source, rows=tmp_path / "whole.csv", **options)
        in_pieces()
        cut = payoff.score(model, source, rows=tmp_path / "cut.csv", **options)
        assert type(cut.row_table) is not type(whole.row_table)
        assert (tmp_path / "cut.csv").read_bytes() == (tmp_path / "whole.csv").read_bytes()
        assert cut.headline == whole.headline
        assert sorted(each.message for each in cut.findings) == sorted(each.message for each in whole.findings)
        assert cut.provenance["inputs"][0] == whole.provenance["inputs"][0]
        return whole, cut

    return score


def messy():
    row = pl.int_range(pl.len())
    return customers(900, seed=5).with_columns(
        plan=pl.when(row % 70 == 3).then(pl.lit("neu")).otherwise("plan"),
        charge=pl.when(row % 60 == 7).then(pl.lit("n/a")).otherwise(pl.col("charge").cast(pl.String)),
        note=pl.when(row % 3 == 0).then(pl.lit('Größe; "süß",\nzwei Zeilen')).otherwise(pl.lit("=1+1")),
    )


SAVED = {
    "plain": lambda frame: frame.write_csv().encode(),
    "gzip": lambda frame: gzip.compress(frame.write_csv().encode()),
    "utf-16": lambda frame: frame.write_csv(separator="\t").encode("utf-16"),
    "bom and crlf": lambda frame: frame.write_csv(line_terminator="\r\n").encode("utf-8-sig"),
    "cr": lambda frame: frame.write_csv(line_terminator="\r").encode(),
    "german": lambda frame: ("Export\n\n" + frame.write_csv(separator=";").replace(".", ",")).encode("cp1252"),
    "stray quotes": lambda frame: frame.write_csv().replace("=1+1", '5" disk').encode(),
    "ragged": lambda frame: frame.write_csv().replace("01,", "01,x,").encode(),
    "totals": lambda frame: (frame.write_csv() + f",,{frame['months'].sum()},,,,\nSource: the CRM\n").encode(),
}


@pytest.mark.parametrize("how", SAVED)
def test_text_scores_the_same_in_pieces(how, both_ways, tmp_path):
    (path := tmp_path / "new.csv").write_bytes(SAVED[how](messy()))
    _, cut = both_ways(path)
    assert figure(cut, "rows") == 900
    assert findings(cut, "unusable-amount")


@pytest.mark.parametrize(
    "options",
    [
        {"capacity": "7%"},
        {"budget": 1000, "capacity": 50, "holdout": "20%"},
        {"reasons": 2, "where": "months > 30 and usage < 1", "derive": "yearly=12 * charge"},
    ],
)
def test_options_hold_over_the_whole(options, both_ways, tmp_path):
    messy().write_csv(path := tmp_path / "new.csv")
    whole, cut = both_ways(path, **options)
    assert_frame_equal(cut.rows, whole.rows)


def test_a_folder_of_parts_gives_one_parquet_file(both_ways, decision, tmp_path):
    (folder := tmp_path / "parts").mkdir()
    for place, part in enumerate(messy().iter_slices(450)):
        part.select(part.columns[:: 1 - 2 * place]).write_parquet(folder / f"part{place}.parquet")
    whole, _ = both_ways(folder, capacity=40)
    payoff.score(decision.model, folder, capacity=40, rows=tmp_path / "rows.parquet", out=tmp_path / "out")
    assert_frame_equal(pl.read_parquet(tmp_path / "rows.parquet"), whole.rows)


def test_dates_keep_one_order_in_a_piece_that_cannot_tell(both_ways, tmp_path):
    history = customers().with_columns(joined=pl.date(2024, 1, 1) + pl.duration(days=5 * pl.col("months")))
    model = payoff.train(history.drop("months"), target="left").model
    days = [f"{2 if row < 700 else 25:02}/{row % 9 + 1:02}/2024" for row in range(900)]
    customers(900).with_columns(joined=pl.Series(days)).write_csv(path := tmp_path / "new.csv")
    both_ways(path, model)


def test_an_uplift_model_keeps_its_budget(both_ways, tmp_path):
    trial = customers(1500).with_columns(offer=pl.Series(np.resize(["none", "call", "gift"], 1500)))
    trial = trial.with_columns(
        left=pl.when((pl.col("offer") != "none") & (pl.col("months") > 30)).then(pl.lit("Yes")).otherwise("left")
    )
    model = payoff.uplift(
        trial, target="left", treatment="offer", control="none", value=50, cost=["call=1", "gift=3"]
    ).model
    customers(900, seed=3).write_csv(path := tmp_path / "new.csv")
    assert 90 < figure(both_ways(path, model, budget=100)[1], "spend") <= 100


def test_a_capacity_is_filled_among_identical_rows(in_pieces, decision, tmp_path):
    customers().drop("customer_id")[[0] * 900].with_columns(usage=3.0, charge=99.0).write_csv(
        path := tmp_path / "new.csv"
    )
    in_pieces()
    assert payoff.score(decision.model, path, capacity=3).rows["act"].sum() == 3


def test_a_late_fault_names_its_line_and_leaves_the_old_file(in_pieces, decision, tmp_path):
    text = customers(900).write_csv().replace("C0-00800", '"C0-00800')
    (path := tmp_path / "new.csv").write_text(text)
    (rows := tmp_path / "rows.csv").write_text("old")
    in_pieces()
    with pytest.raises(payoff.InputError, match="line 802 "):
        payoff.score(decision.model, path, rows=rows)
    assert rows.read_text() == "old"
    assert len(list(tmp_path.iterdir())) == 2


def test_rows_are_not_made_from_a_file_that_changed(in_pieces, decision, tmp_path):
    customers().write_csv(path := tmp_path / "new.csv")
    in_pieces()
    result = payoff.score(decision.model, path)
    customers(700).write_csv(path)
    with pytest.raises(payoff.InputError, match="has changed"):
        _ = result.rows


@given(st.integers(0, 10**6), st.none() | st.integers(0, 300), st.integers(0, 80), st.sampled_from([3, 1000]))
def test_batches_choose_as_one_sort_would(seed, budget, capacity, levels):
    random = np.random.default_rng(seed)
    worth, cost, draws = random.integers(-1, levels, 90) / 7, random.integers(0, 9, 90) * 1.0, random.random(90)

    def rows(part):
        return Candidates(worth[part], cost[part], worth[part] < np.inf, np.ones(90)[part], draws[part].take)

    within, everyone = Limits(budget, capacity), rows(slice(None))
    expected = find_cutoff(everyone, within).chosen(everyone)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(queueing, "MOST_SORTED", 8)
        patch.setattr(queueing, "_BINS", 256)
        act = cutoff_over([rows(slice(at, at + 30)) for at in (0, 30, 60)], within).chosen(everyone)
    assert act.sum() <= capacity
    assert worth[act].sum() == pytest.approx(worth[expected].sum())
    if budget is None:
        best = np.lexsort((draws, -worth))[:capacity]
        assert set(np.flatnonzero(act)) == set(best[worth[best] > 0])


def test_decide_samples_a_large_history_and_corrects_for_it(monkeypatch, in_pieces, tmp_path):
    from payoff.methods.deciding import sampled

    frame = customers(20_000)
    frame = frame.filter((pl.col("left") == "No") | (pl.int_range(pl.len()) % 10 == 0))
    frame.write_csv(path := tmp_path / "history.csv")
    monkeypatch.setattr(sampled, "MOST_BYTES", 1000)
    monkeypatch.setattr(sampled, "SAMPLE_ROWS", 3000)
    monkeypatch.setattr(limits, "PIECE_ROWS", 3000)
    result = payoff.decide(path, target="left", **MONEY)
    positives = (frame["left"] == "Yes").sum()
    assert figure(result, "rows") == len(frame)
    assert figure(result, "base_rate") == pytest.approx(positives / len(frame))
    assert 2700 < len(result.rows) < 3300
    assert (result.rows["left"] == "Yes").sum() > 0.9 * positives
    assert "outside the sample" in findings(result, "sampled")[0].message
    scored = payoff.score(result.model, path).rows
    assert scored["probability"].mean() == pytest.approx(positives / len(frame), rel=0.1)
    earned = (scored["act"] * (2 * scored["charge"] * (scored["left"] == "Yes") - 30)).sum()
    assert result.figures["profit"].low < earned < result.figures["profit"].high
