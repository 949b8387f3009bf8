import tracemalloc

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import payoff
from payoff.methods.patterns.links import graph as graphs
from payoff.methods.patterns.links.judging import draw_trials, judge
from payoff.methods.patterns.links.mix import CLASSICS, _logarithms, learn_mix
from payoff.methods.patterns.links.network import read_network
from payoff.methods.patterns.links.suggesting import suggest
from payoff.progress import silent

SOCIAL = nx.powerlaw_cluster_graph(400, 6, 0.7, seed=1)


def table_of(edges):
    return pl.DataFrame(list(edges), schema=["one", "other"], orient="row")


def graph_of(edges):
    return read_network(table_of(edges), None, None, {}).graph


def as_networkx(graph):
    peer = nx.empty_graph(graph.size)
    peer.add_edges_from(zip(*(end.tolist() for end in graph.ends(graph.links)), strict=True))
    return peer


def two_steps_from(peer, node, most=np.inf):
    return {far for via in peer[node] if len(peer[via]) <= most for far in peer[via]} - {node, *peer[node]}


def codes(result):
    return {finding.code for finding in result.findings}


@given(st.lists(st.tuples(st.integers(0, 14), st.integers(0, 14)), max_size=50), st.integers(2, 9), st.integers(1, 15))
def test_every_list_equals_networkx_whatever_the_hubs_and_batches(edges, most, top):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(graphs, "MOST_NEIGHBOURS", most)
        patch.setattr("payoff.models.patterns.runs.CELLS_AT_ONCE", 20)
        graph = graph_of([(0, 1), *edges])
        found = suggest(graph, CLASSICS["common neighbours"], top, silent)
        direct, _ = graph.measured(graph.key(found.pairs.first, found.pairs.second))
    peer = as_networkx(graph)

    def common(one, other):
        return len(nx.common_neighbors(peer, one, other))

    expected = [
        (node, far)
        for node in peer
        for far in sorted(two_steps_from(peer, node, most), key=lambda far: (-common(node, far), far))[:top]
    ]
    assert list(zip(found.pairs.first, found.pairs.second, strict=True)) == expected
    for pairs in (found.pairs, direct):
        assert pairs.common.tolist() == [common(*pair) for pair in expected]
        for ours, index in (
            (pairs.adamic_adar, nx.adamic_adar_index),
            (pairs.allocation, nx.resource_allocation_index),
            (graph.jaccard(pairs), nx.jaccard_coefficient),
        ):
            assert ours == pytest.approx([value for *_, value in index(peer, expected)])


def test_a_small_network_gets_worked_values_and_claims_no_test():
    result = payoff.links(table_of(map(tuple, ["ab", "ac", "bd", "cd", "ce"])))
    adamic_adar = pytest.approx(1 / np.log(2) + 1 / np.log(3))
    assert result.rows.row(0) == ("a", "d", 1, adamic_adar, 2, 1.0, adamic_adar)
    assert "untested" in result.headline
    assert "auc" not in result.figures


def test_no_pair_both_teaches_and_judges():
    graph = graph_of(SOCIAL.edges)
    teaching, judging = draw_trials(graph, 0)
    used = []
    for trial in (teaching, judging):
        assert not {*trial.hidden, *judging.hidden} & {*trial.graph.links}
        used.append(set())
        for examples in (trial.two_step, trial.random):
            keys = graph.key(examples.pairs.first, examples.pairs.second)
            assert (np.isin(keys, graph.links) == examples.truth).all()
            used[-1] |= {*keys}
        assert trial.two_step.pairs.common.min() >= 1
    assert not used[0] & used[1]


def test_the_sampled_auc_and_the_recall_match_brute_force():
    graph = graph_of(SOCIAL.edges)
    trial, verdict = draw_trials(graph, 0)[1], judge(graph, 10, 0)
    peer, hidden = as_networkx(trial.graph), as_networkx(graphs.Graph(graph.size, trial.hidden))
    pairs = [(node, far) for node in peer for far in two_steps_from(peer, node) if node < far]
    scores = {(one, other): len(nx.common_neighbors(peer, one, other)) for one, other in pairs}
    exact = roc_auc_score([hidden.has_edge(*pair) for pair in pairs], list(scores.values()))
    assert verdict.two_step["common neighbours"].value == pytest.approx(exact, abs=0.004)
    assert trial.two_step.weights.sum() == pytest.approx(len(pairs), rel=0.05)

    def listed(node):
        return sorted(two_steps_from(peer, node), key=lambda far: (-scores[min(node, far), max(node, far)], far))[:10]

    hits = sum(hidden.has_edge(node, far) for node in peer for far in listed(node))
    assert verdict.recall["common neighbours"].value == pytest.approx(hits / 2 / len(trial.hidden))


def test_the_mix_scores_like_scikit_learns_logistic_regression():
    trial = draw_trials(graph_of(SOCIAL.edges), 0)[0]
    pairs, truth, weights = trial.two_step.pairs, trial.two_step.truth, 1000 * trial.two_step.weights
    logarithms = np.column_stack(_logarithms(trial.graph, pairs))
    peer = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-9).fit(logarithms, truth, weights)
    ours = learn_mix(trial.graph, pairs, truth, weights)(trial.graph, pairs)
    assert ours == pytest.approx(peer.predict_proba(logarithms)[:, 1], abs=0.02)


def test_the_mix_beats_adamic_adar_where_distance_makes_links():
    result = payoff.links(table_of(nx.random_geometric_graph(600, 0.09, seed=0).edges))
    assert result.figures["auc_over_adamic_adar"].low > 0
    assert result.figures["auc_random"].value > result.figures["auc"].value > 0.9


def test_a_random_network_has_no_signal():
    result = payoff.links(table_of(nx.gnm_random_graph(300, 3000, seed=0).edges))
    assert "no-signal" in codes(result)
    assert "Do not rely" in result.headline


def test_links_between_two_kinds_of_thing_are_sent_to_recommend():
    result = payoff.links(table_of(nx.bipartite.random_graph(100, 50, 0.1, seed=0).edges))
    assert "few-triangles" in codes(result)
    assert "auc" not in result.figures


@pytest.mark.parametrize("peer", [nx.complete_graph(30), nx.star_graph(3000), nx.path_graph(2)])
def test_a_network_with_nothing_to_suggest_says_so(peer):
    result = payoff.links(table_of(peer.edges))
    assert result.rows.is_empty()
    assert "No links to suggest" in result.to_html()


def test_a_hub_of_100_000_takes_little_memory():
    edges = table_of([*SOCIAL.edges, *((-1, node) for node in range(100_000))])
    tracemalloc.start()
    result = payoff.links(edges)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6
    assert "hubs" in codes(result)
    assert result.rows["common_neighbours"].min() >= 2


def test_order_direction_repeats_and_self_links_change_nothing():
    edges = list(SOCIAL.edges)
    messy = [(other, one) for one, other in reversed(edges)] + edges[:50] + [(3, 3), (4, None)]
    result = payoff.links(pd.DataFrame(table_of(messy).to_dict(as_series=False)))
    assert result.rows.equals(payoff.links(table_of(edges)).rows)
    assert {"self-links", "incomplete-links"} <= codes(result)


@pytest.mark.parametrize(
    "text",
    ["1 2\n2 3\n3 4\n", "ann,bo\nbo,cy\ncy,di\n", "nd nw\n1 2\n2 3\n3 4\n", "day,to,from\n9,1,2\n9,2,3\n9,3,4\n"],
)
def test_the_first_link_is_kept_with_or_without_a_header(text, tmp_path):
    (tmp_path / "edges.txt").write_text(text)
    figures = payoff.links(tmp_path / "edges.txt").figures
    assert (figures["nodes"].value, figures["links"].value) == (4, 3)


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ("a", {}, "one column"),
        ("abc", {}, "--source and --destination"),
        ("ab", {"source": "a", "destination": "a"}, "one column twice"),
        ("ab", {"top": 0}, "from 1 to 100"),
        ("ab", {"target": "b"}, "--nodes FILE"),
        ("ab", {"nodes": "people.csv"}, "--target"),
        ("ab", {}, "two different nodes"),
    ],
)
def test_bad_input_names_the_remedy(columns, options, message):
    with pytest.raises(payoff.InputError, match=message):
        payoff.links(pl.DataFrame({name: [1, 2] for name in columns}), **options)


@pytest.mark.parametrize("mark", ["NaN", "#DIV/0!", "?"])
def test_a_blank_mark_among_numbers_is_no_node(mark):
    result = payoff.links(table_of([("1", "2"), ("2", "3"), ("1", mark), ("4", mark)]))
    assert result.rows["destination"].to_list() == ["3", "1"]
    assert "incomplete-links" in codes(result)
