import shlex
from itertools import combinations

import networkx as nx
import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import KFold, cross_val_predict

import payoff
from payoff.methods.patterns.links.neighbour_columns import earlier_means
from payoff.methods.patterns.links.network import read_network

EDGES = st.lists(st.tuples(st.integers(0, 11), st.integers(0, 11)), max_size=40).map(
    lambda edges: [*edges, *((node, node) for node in range(12)), (0, 1)]
)
# Close groups, each known by its size: the worst case for a leak.
GROUPS = np.repeat(np.arange(3, 45), np.arange(3, 45))
CLIQUES = [pair for size in range(3, 45) for pair in combinations(np.flatnonzero(size == GROUPS).tolist(), 2)]


def table_of(edges):
    return pl.DataFrame(list(edges), schema=["one", "other"], orient="row")


def linked(edges, outcomes, **options):
    nodes = pl.DataFrame({"who": range(len(outcomes)), "left": outcomes})
    return payoff.links(table_of(edges), nodes=nodes, target="left", **options)


def mean(values):
    known = [value for value in values if not np.isnan(value)]
    return np.mean(known) if known else np.nan


@given(EDGES, st.permutations(range(12)), st.lists(st.sampled_from([0, 1, 2.5, np.nan]), min_size=12, max_size=12))
def test_the_means_equal_brute_force(edges, turns, values):
    peer = nx.Graph(edges)
    peer.remove_edges_from(list(nx.selfloop_edges(peer)))

    def seen(node, via):
        return mean(values[other] for other in peer[via] if turns[other] < turns[node])

    graph = read_network(table_of(edges), None, None, {}).graph
    near, far = earlier_means(graph, np.array(values, float), np.array(turns))
    np.testing.assert_allclose(near, [seen(node, node) for node in range(12)])
    np.testing.assert_allclose(far, [mean(seen(node, via) for via in peer[node]) for node in range(12)])


@given(EDGES, st.integers(0, 11))
def test_a_nodes_outcome_reaches_neither_its_own_row_nor_any_that_it_sees(edges, node):
    outcomes = np.arange(12) / 7
    before = linked(edges, outcomes).rows.drop("left")

    def moved_by(changed):
        after = linked(edges, outcomes + 1e9 * (np.arange(12) == changed)).rows.drop("left")
        return [row for row in range(12) if after.row(row) != before.row(row)]

    moved = moved_by(node)
    assert node not in moved
    assert all(node not in moved_by(other) for other in moved[:1])


def test_noise_stays_noise_where_leaving_out_ones_own_outcome_would_leak():
    outcomes = np.random.default_rng(0).integers(2, size=len(GROUPS))

    def auc(columns):
        forest = ExtraTreesRegressor(30, random_state=0)
        return roc_auc_score(
            outcomes, cross_val_predict(forest, columns, outcomes, cv=KFold(4, shuffle=True, random_state=0))
        )

    others = (np.bincount(GROUPS, outcomes)[GROUPS] - outcomes) / (GROUPS - 1)
    assert auc(np.column_stack([GROUPS, others])) > 0.9
    rows = linked(CLIQUES, outcomes).rows
    assert auc(rows.drop("who", "left").fill_null(-1).to_numpy()) < 0.55
    assert "no-signal" in {
        note.code for note in payoff.decide(rows, target="left", id="who", benefit=2, cost=1).findings
    }


def test_the_next_step_runs_and_finds_a_shared_outcome(cli, open_report):
    outcomes = np.random.default_rng(0).random(len(GROUPS)) < np.where(GROUPS % 2, 0.8, 0.1)
    result = linked(CLIQUES, outcomes, rows="linked.csv")
    assert result.figures["auc"].low > 0.75
    assert cli(*shlex.split(result.next_step.splitlines()[-1])[1:], "--json").json()["figures"]["auc"]["value"] > 0.75
    assert open_report(result, width=375).locator(".chart svg").count() == 1


def test_a_blank_row_sees_every_outcome_and_an_unlinked_row_none():
    rows = linked([(0, 1), (0, 2), (0, 3), (1, 4), (0, 99)], [None, "yes", "no", "no", "yes", "no"]).rows
    assert rows.row(0)[2:] == (4, 1.25, pytest.approx(1 / 3), 1)
    assert rows.row(5)[2:] == (0, None, None, None)


def test_each_of_many_classes_gets_its_rate():
    rows = linked([(0, node) for node in range(1, 13)], [None, *"aabc" * 3]).rows
    assert [rows[f"neighbour_rate_{label}"][0] for label in "abc"] == [0.5, 0.25, 0.25]


def test_a_hub_of_100_000_lists_no_pairs():
    rows = linked([(0, node) for node in range(1, 100_001)], np.arange(100_001) % 4 == 0).rows
    assert rows["two_step_rate"].median() == pytest.approx(0.25, abs=0.01)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"who": [1, 1, 2]}, "one row a node"),
        ({"who": ["x", "y", "z"]}, "Spell them alike"),
        ({"who": [1, 2, 3], "age": [3, 2, 1]}, "Choose one with --id"),
        ({}, "besides left"),
    ],
)
def test_nodes_that_cannot_be_matched_are_refused(columns, message):
    with pytest.raises(payoff.InputError, match=message):
        payoff.links(table_of([(1, 2), (2, 3)]), nodes=pl.DataFrame({**columns, "left": [0, 1, 0]}), target="left")
