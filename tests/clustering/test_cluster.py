import msgspec
import numpy as np
import polars as pl
import pytest
from sklearn.datasets import make_circles
from sklearn.metrics import adjusted_rand_score

import payoff

METHODS = ["kmeans", "hierarchical", "dbscan"]


def shops(rows=360):
    random = np.random.default_rng(1)
    kind = random.choice(3, rows, p=[0.5, 0.3, 0.2])
    table = {
        "shop_id": [f"S{number}" for number in range(rows)],
        "spend": np.exp(np.array([4, 7, 4])[kind] + random.normal(0, 0.35, rows)).round(2),
        "visits": np.array([10, 10, 30])[kind] + random.normal(0, 2, rows).round(1),
        "region": random.choice(["north", "south", "west"], rows),
    }
    return pl.DataFrame(table), kind


@pytest.fixture(scope="module")
def found():
    return payoff.cluster(shops()[0])


@pytest.mark.parametrize("method", METHODS)
def test_planted_groups_are_found_and_the_saved_model_repeats_them(method, tmp_path):
    table, kind = shops()
    result = payoff.cluster(table, method=method, out=tmp_path)
    assert "3 real groups" in result.headline
    assert adjusted_rand_score(kind, result.rows["cluster"]) > 0.95
    model = tmp_path / "model.payoff"
    assert payoff.score(model, table).rows.equals(result.rows)
    alone = payoff.score(model, table[7].select(reversed(table.columns)))
    assert alone.rows["cluster"][0] == result.rows["cluster"][7]


BLOBS = {
    "round": lambda random: random.normal(size=(400, 3)),
    "skewed": lambda random: random.lognormal(size=(400, 3)),
    "uniform": lambda random: random.random((400, 2)),
    "correlated": lambda random: random.normal(size=(400, 4)) @ random.normal(size=(4, 4)),
    "counts": lambda random: random.poisson(1, (400, 2)),
    "wide": lambda random: random.normal(size=(60, 40)),
    "mixed": lambda random: {"x": random.normal(size=400), **{c: random.choice(["u", "v"], 400) for c in "ab"}},
    "categories": lambda random: {name: random.choice(["u", "v", "w"], 400) for name in "abc"},
}


@pytest.mark.parametrize(
    ("blob", "method"),
    [*((blob, "kmeans") for blob in BLOBS), ("skewed", "hierarchical"), ("uniform", "dbscan"), ("counts", "dbscan")],
)
def test_one_blob_has_no_groups(blob, method):
    result = payoff.cluster(pl.DataFrame(BLOBS[blob](np.random.default_rng(2))), method=method)
    assert result.headline.startswith("No real groups")
    assert "no-groups" in [finding.code for finding in result.findings]
    assert set(result.rows["cluster"]) == {1}


def test_a_given_k_is_obeyed_and_called_slices():
    result = payoff.cluster(pl.DataFrame(BLOBS["round"](np.random.default_rng(0))), k=12)
    assert result.rows["cluster"].n_unique() == 12
    assert "convenient slices" in result.headline


def test_each_cluster_has_a_name_a_profile_a_rule_and_a_member(found):
    rows, clusters = found.rows, found.tables["clusters"]
    assert "high spend" in clusters[1]["name"]
    assert clusters[2]["name"].startswith("high visits")
    assert clusters[2]["rule"].startswith("visits is")
    for each in clusters:
        members = rows.filter(cluster=each["cluster"])
        assert each["rows"] == len(members)
        assert each["typical"] in members["shop_id"]
        assert min(each["rule_precision"], each["rule_recall"], each["stability"]) > 0.9
    for trait in found.tables["profiles"]:
        assert trait["value"] == pytest.approx(rows.filter(cluster=trait["cluster"])[trait["column"]].median())


def test_the_evidence_by_k_points_at_three(found):
    by_k = found.tables["by_k"]
    assert [each["k"] for each in by_k] == list(range(1, 11))
    assert by_k[0]["squared_error"] == pytest.approx(2)
    assert max(by_k[1:], key=lambda each: each["silhouette"])["k"] == 3


def test_an_unrelated_category_is_left_out_unless_kept(found):
    assert [each.columns for each in found.findings if each.code == "unrelated-column"] == [("region",)]
    assert "region" in payoff.cluster(shops()[0], keep="region").model.space.sources()


def test_dbscan_finds_rings_and_leaves_a_stray_row_outside():
    rows, ring = make_circles(600, noise=0.03, factor=0.4, random_state=0)
    result = payoff.cluster(pl.DataFrame(np.vstack([rows, [2.5, 2.5]])), method="dbscan")
    assert adjusted_rand_score(ring, result.rows["cluster"][:-1]) > 0.98
    assert result.rows.row(-1)[-2:] == (0, "In no cluster")


def test_a_table_past_the_sample_is_labelled_whole():
    table, kind = shops(8000)
    result = payoff.cluster(table)
    assert adjusted_rand_score(kind, result.rows["cluster"]) > 0.99
    assert "sampled" in [finding.code for finding in result.findings]


def test_stray_blanks_make_no_groups_of_their_own():
    table, _ = shops(2000)
    result = payoff.cluster(table.with_columns(visits=pl.when(pl.int_range(2000) % 6 > 0).then("visits")))
    assert result.figures["clusters"].value == 3
    assert set(result.rows["cluster"]) == {1, 2, 3}


def test_groups_in_one_column_are_found_among_many_of_noise():
    rows, group = np.random.default_rng(3).normal(size=(800, 12)), np.arange(800) % 2
    rows[:, 5] += 7 * group
    assert adjusted_rand_score(group, payoff.cluster(pl.DataFrame(rows)).rows["cluster"]) > 0.95


def test_blanks_dates_and_awkward_names_reach_the_page_as_text(open_report):
    table, kind = shops()
    table = table.with_columns(
        pl.Series("<script>alert(1)</script>", np.array(["2020-01-05", "2023-06-01", "2021-03-09"])[kind]),
        pl.Series("^a$", [None if each == 1 else row % 17 * 1.5 for row, each in enumerate(kind)]),
    )
    page = open_report(payoff.cluster(table, method="hierarchical", k=3))
    text = page.inner_text("body")
    assert all(part in text for part in ("<script>alert(1)</script>", "^a$ = blank", "2023-06-01", "Dendrogram"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 0}, "whole number"),
        ({"k": 60}, "too few"),
        ({"method": "kmean"}, "kmeans"),
        ({"radius": 1}, "--method dbscan"),
        ({"method": "dbscan", "radius": -1}, "above 0"),
        ({"method": "dbscan", "radius": 1e-9}, "Try --radius"),
        ({"method": "dbscan", "k": 20}, "no radius gives"),
    ],
)
def test_bad_options_name_the_remedy(options, message):
    with pytest.raises(payoff.InputError, match=message):
        payoff.cluster(shops(50)[0], **options)


@pytest.mark.parametrize("method", METHODS)
def test_more_clusters_than_distinct_rows_are_refused(method):
    with pytest.raises(payoff.InputError, match="--k"):
        payoff.cluster(pl.DataFrame({"x": [1, 2, 3] * 10}), k=5, method=method)


def test_a_damaged_model_is_refused(found):
    regions = found.model.regions
    for damage in ({"owners": regions.owners + 1}, {"points": regions.points[:, :1]}, {"radius": -1.0}):
        with pytest.raises(ValueError, match="cluster"):
            msgspec.structs.replace(found.model, regions=msgspec.structs.replace(regions, **damage)).check()


def planted(centres, shares=None, noise=0, rows=700):
    random = np.random.default_rng(4)
    group = random.choice(len(centres), rows, p=shares)
    points = np.pad(np.array(centres, float)[group], ((0, 0), (0, noise)))
    return points + random.normal(size=points.shape), group


@pytest.mark.parametrize(
    ("points", "group", "method"),
    [
        (*planted([[0], [15]], [0.97, 0.03], noise=4), "kmeans"),
        (*planted([[0, 0], [8, 0], [0, 9]], [0.85, 0.12, 0.03]), "kmeans"),
        (*planted([[0, 0], [8, 0], [0, 9]], [0.85, 0.12, 0.03], rows=1000), "dbscan"),
        (*planted([[0, 0], [7, 0], [0, 7], [7, 7], [14, 3]], noise=10), "kmeans"),
        (*planted(np.eye(13) * 12), "kmeans"),
    ],
    ids=["small and far", "unequal", "unequal by density", "among noise", "past ten"],
)
def test_groups_that_are_easily_hidden_are_found(points, group, method):
    result = payoff.cluster(pl.DataFrame(points), method=method)
    assert result.figures["clusters"].value == group.max() + 1
    assert adjusted_rand_score(group, result.rows["cluster"]) > 0.9
    assert payoff.score(result.model, pl.DataFrame(points)).rows.equals(result.rows)


def test_two_long_thin_groups_are_parted_lengthwise():
    points, group = planted([[0, 0], [0, 8]], noise=3)
    points[:, :2] = points[:, :2] * [10, 1] @ [[1, 1], [-1, 1]]
    assert adjusted_rand_score(group, payoff.cluster(pl.DataFrame(points)).rows["cluster"]) > 0.98


@pytest.mark.parametrize("seed", range(50, 54))
def test_chance_gaps_along_a_line_are_no_dense_groups(seed):
    table = pl.DataFrame(np.random.default_rng(seed).exponential(size=(60, 1)))
    assert payoff.cluster(table, method="dbscan").headline.startswith("No real groups")


def test_the_typical_member_is_named_as_typed():
    table = shops()[0].with_columns(shop_id=pl.int_range(360) // 2)
    assert all(each["typical"].isdecimal() for each in payoff.cluster(table, id="shop_id").tables["clusters"])
