import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import customers, figure, findings
from scipy.spatial.distance import cdist

import payoff
from payoff.learning.executors import local_executor
from payoff.measures import distances
from payoff.methods.patterns.similar import nearest
from payoff.progress import silent


def frame(matrix):
    return pl.DataFrame(matrix, schema=[f"x{n}" for n in range(matrix.shape[1])], orient="row")


NUMBERS = np.random.default_rng(0).normal(3, [1, 10, 100], (60, 3))


@pytest.mark.parametrize("scale", ["standard", "none"])
@pytest.mark.parametrize("name", ["euclidean", "manhattan", "minkowski", "cosine"])
def test_weighted_distances_match_scipy(name, scale):
    points = NUMBERS if scale == "none" else (NUMBERS - NUMBERS.mean(axis=0)) / NUMBERS.std(axis=0)
    expected = cdist(
        points, points, name.replace("manhattan", "cityblock"), w=[1, 4, 1], **{"p": 3} if name == "minkowski" else {}
    )
    options = {"distance": name, "scale": scale, "weigh": "x1=4"}
    assert payoff.similar(frame(NUMBERS), to=5, **options).rows["distance"].to_numpy() == pytest.approx(
        expected[4], abs=1e-9
    )
    np.fill_diagonal(expected, np.inf)
    assert payoff.similar(frame(NUMBERS), **options).rows["nearest"].to_list() == list(expected.argmin(axis=1) + 1)


@pytest.mark.parametrize("seed", range(4))
def test_jaccard_matches_scipy_however_yes_is_spelt(seed):
    flags = np.random.default_rng(seed).random((30, 6)) < 0.4
    flags[-2], flags[-1] = True, False
    table = frame(flags.astype(int)).with_columns(x0=pl.Series(np.where(flags[:, 0], "Yes", "No")))
    expected = cdist(flags, flags, "jaccard")
    assert payoff.similar(table, to=1, distance="jaccard").rows["distance"].to_numpy() == pytest.approx(expected[0])
    np.fill_diagonal(expected, np.inf)
    assert payoff.similar(table, distance="jaccard").rows["distance"].to_numpy() == pytest.approx(expected.min(axis=1))


def test_edit_distance_finds_a_name_that_is_not_in_the_table():
    table = pl.DataFrame({"name": ["sitting", "Kitten", "mitten", "dog"], "n": [1, 5, 2, 2]})
    assert payoff.similar(table, distance="edit", to="kitten ").rows["distance"].to_list() == [3, 0, 1, 6]
    assert payoff.similar(table, distance="edit").rows["distance"].to_list() == [3, 1, 1, 6]


@pytest.mark.parametrize("levels", [3, 150])
@pytest.mark.parametrize("name", ["euclidean", "manhattan"])
def test_any_two_levels_are_one_apart(levels, name):
    table = pl.DataFrame({"town": [f"town {n % levels}" for n in range(300)]})
    rows = payoff.similar(table, to=1, distance=name, scale="none", column="town", kind="town=category").rows
    assert rows["distance"].to_list() == pytest.approx([n % levels > 0 for n in range(300)] * np.ones(300))


@given(st.integers(0, 10**6), st.integers(1, 4), st.sampled_from(["tiles", "tree", "cells"]))
def test_tiles_trees_and_cells_find_what_brute_force_does(seed, k, how):
    random, rows = np.random.default_rng(seed), np.arange(120)
    points = random.integers(0, random.choice([2, 5, 99], 4), (120, 4)) * random.choice([0.01, 1, 9], 4)
    with pytest.MonkeyPatch.context() as patch, local_executor() as executor:
        patch.setattr(nearest, "_TILE_WIDTH", 16)
        patch.setattr(nearest, "_MANY_PAIRS", 1e9 * (how == "tiles"))
        patch.setattr(nearest, "_TREE_DIMENSIONS", 8 * (how == "tree"))
        found = nearest.nearest(distances.Minkowski(points), rows, rows[::2], k, executor, silent)
    full = cdist(points, points) + np.diag(np.full(120, np.inf))
    assert np.take_along_axis(full, found, axis=1) == pytest.approx(np.sort(full[:, ::2], axis=1)[:, :k])


def test_a_search_is_refused_only_if_cells_do_not_shorten_it_enough(monkeypatch):
    monkeypatch.setattr(nearest, "_MANY_PAIRS", 0)
    monkeypatch.setattr(nearest, "_MOST_EFFORT", 300_000)
    noise = np.random.default_rng(0).normal(size=(1000, 12))
    assert payoff.similar(frame(noise + 50 * (np.arange(1000) % 10)[:, None])).rows.height == 1000
    with pytest.raises(payoff.InputError, match="too long"):
        payoff.similar(frame(noise))


def test_copies_are_each_others_nearest():
    result = payoff.similar(frame(NUMBERS[[*range(60), 3, 3]]))
    assert figure(result, "duplicates") == 3
    assert result.rows["nearest"][[3, 60, 61]].to_list() == [61, 4, 4]


def test_every_way_to_name_examples_agrees(tmp_path):
    table, wanted = customers(200), ["C0-00003", "C0-00008", "C0-00009"]
    (tmp_path / "bare.csv").write_text("\n".join(wanted))
    table[[3, 8, 9]].write_csv(tmp_path / "whole.csv")
    expected = payoff.similar(table, to=wanted).rows
    assert expected["rank"].is_null().arg_true().to_list() == [3, 8, 9]
    for to in (
        tmp_path / "bare.csv",
        tmp_path / "whole.csv",
        table[[3, 8, 9]],
        pl.Series(wanted),
        [n.lower() for n in wanted],
    ):
        assert payoff.similar(table, to=to).rows.equals(expected)
    assert payoff.similar(table, like=" or ".join(f"customer_id = '{n}'" for n in wanted)).rows.equals(expected)
    outside = payoff.similar(table, to=table[[3, 8, 9]].drop("customer_id")).rows
    assert outside["distance"].to_numpy() == pytest.approx(expected["distance"].to_numpy())
    assert findings(payoff.similar(table, to=pl.DataFrame({"customer_id": [*wanted, "nobody"]})), "unknown-example")
    with pytest.raises(payoff.InputError, match="overwrite"):
        payoff.similar(table, to=[tmp_path / "bare.csv"], rows=tmp_path / "bare.csv")


def test_a_list_is_tested_against_chance():
    table = customers(600)
    alike = payoff.similar(table, like="plan = 'gold' and months > 45", keep=["plan", "months"])
    assert figure(alike, "auc") > 0.85
    assert not findings(alike, "no-signal")
    assert ("plan", "gold") in [(each["column"], each["value"]) for each in alike.tables["shared"]]
    assert findings(payoff.similar(table, to=table["customer_id"][:40]), "no-signal")
    # Nothing else in the table says who is on gold.
    assert findings(payoff.similar(table, like="plan = 'gold'"), "no-signal")


def test_row_numbers_survive_where():
    rows = payoff.similar(frame(NUMBERS).with_columns(half=pl.int_range(60) // 30), where="half = 1", to=40).rows
    assert rows["rank"].is_null().arg_true().to_list() == [9]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"to": "C0-0003"}, "Did you mean"),
        ({"to": []}, "empty"),
        ({"like": "months > 0"}, "every row"),
        ({"like": "months < 0"}, "no row"),
        ({"distance": "cosin"}, "cosine"),
        ({"power": 3}, "minkowski"),
        ({"distance": "minkowski", "power": 0.5}, "from 1"),
        ({"weigh": "months=-1"}, "above 0"),
        ({"weigh": "customer_id=2"}, "left out"),
        ({"column": "months", "distance": "jaccard"}, "0 for absent"),
        ({"top": 0}, "--top"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(payoff.InputError, match=message):
        payoff.similar(customers(50), **options)


def test_too_many_pairs_are_refused(monkeypatch):
    monkeypatch.setattr(nearest, "_MOST_EFFORT", 100)
    with pytest.raises(payoff.InputError, match="too long"):
        payoff.similar(customers(50))


@pytest.mark.parametrize("name", ["mixed", "manhattan", "cosine", "jaccard", "edit"])
@pytest.mark.parametrize("to", [None, 1])
def test_awkward_names_and_blanks_reach_the_page(name, to):
    table = pl.DataFrame({"^a.*$": [0, 2, None, 2, 5], "distance": ["<xmp>", "x", None, "x", "<xmp>"]})
    result = payoff.similar(table, distance=name, to=to, column=table.columns)
    assert result.rows["payoff_distance"].is_finite().all()
    assert "<xmp>" not in result.to_html().split("<main")[1].split("<script")[0]


def test_jaccard_says_that_it_ignores_amounts_and_shares_no_absence():
    table = pl.DataFrame({"tea": [1, 1, 0, 0] * 5, "jam": [0, 0, 1, 1] * 5, "eggs": [2, 12, 0, 6] * 5})
    result = payoff.similar(table, to="1", distance="jaccard", top=5)
    assert [each.columns for each in result.findings if each.code == "not-a-set"] == [("eggs",)]
    shared = [each["column"] for each in result.tables["shared"]]
    assert "tea" in shared
    assert "jam" not in shared
