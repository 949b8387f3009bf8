import gzip
import json
import struct
import zipfile
from datetime import date

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import payoff
from payoff.methods.mapping import outlines, projection
from payoff.methods.mapping.enclosing import enclosing_shapes
from payoff.methods.mapping.shading import shade
from payoff.results import maps
from payoff.tables.formats.shapes import Rings, read_shapes
from payoff.tables.read import read_table


def box(x, y, side):
    return [(x, y), (x, y + side), (x + side, y + side), (x + side, y), (x, y)]


# A region with a hole, one beside it, and one far too small to see.
OUTLINES = [[box(10, 40, 4), box(11, 41, 2)[::-1]], [box(14, 40, 4)], [box(18.5, 42, 1e-6)]]
FIELDS = {"ROW": ["1", "2", "3"], "CODE": ["06", "01", "53"], "NAME": ["Côte d'Or", "<b>East", "Tiny"]}
SALES = pl.DataFrame({"area": [6, 6, 1, 99], "sales": [10.0, 30.0, 5.0, 7.0]})


def dbase(fields, kinds=None, encoding="cp1252", deleted=()):
    rows = list(zip(*fields.values(), strict=True))
    head = struct.pack("<4BIHH20x", 3, 99, 1, 1, len(rows), 33 + 32 * len(fields), 1 + 20 * len(fields))
    for name, kind in zip(fields, kinds or "C" * len(fields), strict=True):
        head += struct.pack("<11sc4xB15x", name.encode(), kind.encode(), 20)
    records = [
        (b"*" if at in deleted else b" ") + b"".join(cell.encode(encoding).ljust(20) for cell in row)
        for at, row in enumerate(rows)
    ]
    return head + b"\r" + b"".join(records)


def shapefile(folder, shapes=OUTLINES, fields=FIELDS, system=None, **table):
    body = b""
    for number, rings in enumerate(shapes, 1):
        starts, points = np.cumsum([0, *map(len, rings)])[:-1], np.concatenate(rings)
        record = struct.pack("<I32xII", 5, len(rings), len(points))
        record += starts.astype("<i4").tobytes() + points.astype("<f8").tobytes()
        body += struct.pack(">II", number, len(record) // 2) + record
    (folder / "areas.shp").write_bytes(struct.pack(">I20xI72x", 9994, 50 + len(body) // 2) + body)
    (folder / "areas.DBF").write_bytes(dbase(fields, **table))
    if system:
        (folder / "areas.prj").write_text(system)
    return folder / "areas.shp"


def geojson(folder, shapes=OUTLINES, fields=FIELDS, **more):
    features = [
        {
            "type": "Feature",
            "properties": {name: cells[at] for name, cells in fields.items()},
            "geometry": {"type": "Polygon", "coordinates": [np.asarray(ring).tolist() for ring in rings]},
        }
        for at, rings in enumerate(shapes)
    ]
    (folder / "areas.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": features, **more}))
    return folder / "areas.geojson"


def zipped(folder):
    shapefile(folder)
    with zipfile.ZipFile(folder / "areas.zip", "w") as archive:
        for name in ("areas.shp", "areas.DBF"):
            archive.write(folder / name, f"export/{name}")
            archive.writestr(f"__MACOSX/export/._{name}", "")
    return folder / "areas.zip"


def gzipped(folder):
    (folder / "areas.json.gz").write_bytes(gzip.compress(b"\xef\xbb\xbf" + geojson(folder).read_bytes()))
    return folder / "areas.json.gz"


def values(result):
    return dict(result.rows.select("key", "value").rows())


@pytest.mark.parametrize("write", [shapefile, geojson, zipped, gzipped])
def test_rows_join_their_regions_and_the_rest_are_listed(write, tmp_path):
    result = payoff.map(SALES, write(tmp_path), id="area", column="sales")
    assert result.rows.rows() == [("06", "Côte d'Or", 40.0, 2), ("01", "<b>East", 5.0, 1), ("53", "Tiny", None, 0)]
    assert result.tables["unmatched_rows"] == [{"key": "99", "rows": 1}]
    assert result.tables["unmatched_regions"] == [{"key": "53", "name": "Tiny"}]


@pytest.mark.parametrize(
    ("name", "cells", "options", "expected"),
    [
        ("TotalSales", [1.0, 2.0, 6.0], {}, 9),
        ("sales_per_head", [1.0, 2.0, 6.0], {}, 3),
        ("age", [1.0, None, 6.0], {}, 3.5),
        ("sales", [1.0, 2.0, 6.0], {"combine": "median"}, 2),
        ("party", ["b", "a", "b"], {}, "b"),
    ],
)
def test_several_rows_make_one_value_and_it_is_said(name, cells, options, expected, tmp_path):
    table = pl.DataFrame({"n": ["côte  D'OR", "Cote d'Or ", "Côte d'Or", "tiny"], name: [*cells, None]})
    result = payoff.map(table, shapefile(tmp_path), id="n", column=name, **options)
    assert values(result) == {"Côte d'Or": expected, "<b>East": None, "Tiny": None}
    assert {"combined", "blank-regions"} <= {finding.code for finding in result.findings}


def test_a_key_that_fits_two_fields_is_not_guessed(tmp_path):
    table, shapes = pl.DataFrame({"area": [1, 2], "fips_code": [1, 6]}), shapefile(tmp_path)
    with pytest.raises(payoff.InputError, match=r"ROW or CODE.*--key"):
        payoff.map(table.head(1), shapes, id="area")
    assert values(payoff.map(table, shapes, id="area", key="row")) == {"1": 1, "2": 1, "3": None}
    assert values(payoff.map(table, shapes, id="fips_code")) == {"06": 1, "01": 1, "53": None}


def test_namesakes_are_not_merged(tmp_path):
    names = {"county": ["Lee", "Lee", "Polk"]}
    with pytest.raises(payoff.InputError, match="same county: Lee"):
        payoff.map(pl.DataFrame(names), geojson(tmp_path, fields=names), id="county")


def test_a_deleted_record_takes_its_shape_with_it(tmp_path):
    shapes = read_shapes(str(shapefile(tmp_path, deleted=[0])))
    assert shapes.fields["CODE"].to_list() == ["01", "53"]
    assert shapes.rings.points[0].tolist() == [14, 40]


def test_a_dbf_is_a_table(tmp_path):
    fields = {"TOWN": ["Москва", ""], "N": ["1.250", "****"], "DAY": ["20240325", ""], "OK": ["T", "?"]}
    (tmp_path / "t.dbf").write_bytes(dbase(fields, "CNDL", "cp1251"))
    table = read_table(tmp_path / "t.dbf", {"encoding": "cp1251"})
    assert table.cells.rows() == [("Москва", 1.25, date(2024, 3, 25), True), (None,) * 4]


@pytest.mark.parametrize("file", ["areas.shp", "areas.DBF", "areas.geojson"])
@given(share=st.floats(0, 0.99))
def test_a_file_cut_short_is_refused(file, share, tmp_path):
    path = geojson(tmp_path) if "json" in file else shapefile(tmp_path)
    whole = (tmp_path / file).read_bytes()
    (tmp_path / file).write_bytes(whole[: int(share * len(whole))])
    with pytest.raises(payoff.InputError):
        read_shapes(str(path))


@pytest.mark.parametrize(
    ("write", "change"),
    [
        (shapefile, lambda ring, place: ring),
        (shapefile, lambda ring, place: np.array(ring[::-1]) * 1e5),
        (geojson, lambda ring, place: ring[::-1] if place else ring),
    ],
    ids=["by the book", "backward and in metres", "all wound one way"],
)
def test_holes_are_empty_and_the_rest_is_filled(write, change, tmp_path, open_report):
    shapes = [[change(ring, place) for place, ring in enumerate(rings)] for rings in OUTLINES]
    page = open_report(payoff.map(SALES, write(tmp_path, shapes), id="area", column="sales"))
    drawn = page.evaluate(
        """() => Object.fromEntries([...document.querySelectorAll('.role-mark path')].map(path => {
            const box = path.getBBox(), at = share => path.isPointInFill(
                new DOMPoint(box.x + share * box.width, box.y + box.height / 2));
            return [path.__data__.tooltip, [box.x, at(0.15), at(0.5), path.getAttribute('fill')]];
        }))"""
    )
    west, east, tiny = drawn["Côte d'Or: 40"], drawn["<b>East: 5"], drawn["Tiny: no value"]
    assert (west[1:3], east[1:3], tiny[2]) == ([True, False], [True, True], True)
    assert west[0] < east[0] < tiny[0]
    assert west[3] < east[3]


def test_projections_give_published_values():
    # Snyder's worked example has a radius of 3, and is centred on 40 N, 100 W.
    flat = projection.lambert_azimuthal(np.radians([200.0]), np.radians([-20.0]), np.radians(40))
    assert 3 * flat[0] == pytest.approx([-4.2339303, 4.0257775])
    pyproj = pytest.importorskip("pyproj")
    assert projection.equal_earth(*np.radians([[120.0], [-35.0]]))[0] == pytest.approx(
        pyproj.Proj("+proj=eqearth +R=1")(120, -35)
    )


def test_places_across_the_date_line_stay_together():
    flat = projection.flatten(None, np.array([[178.0, -17], [179.5, -17], [-179.0, -17]]))
    assert flat.points[:, 0] == pytest.approx([0, 2000, 4000], abs=1)


def test_points_land_on_projected_shapes(tmp_path):
    pytest.importorskip("pyproj")
    # In web Mercator, a degree of longitude is 111,319 m.
    path = geojson(tmp_path, [[box(0, 0, 222_639)]], {"a": ["x"]}, crs={"properties": {"name": "EPSG:3857"}})
    flat = projection.flatten(read_shapes(str(path)), np.array([[1.0, 0.0]]))
    assert flat.points[0] == pytest.approx([2000, 0], abs=0.1)


def test_points_are_read_however_typed_and_the_rest_are_listed(tmp_path, open_report):
    table = pl.DataFrame({"Lat": ["41,500", "43.25 N", "0", None, "999"], "lng": ["12.5", "2.5° W", "0", "3", "3"]})
    result = payoff.map(table, geojson(tmp_path))
    assert [row["row"] for row in result.tables["unmatched_rows"]] == [3, 4, 5]
    assert [tile.value for tile in result.page().tiles[1:]] == ["41.50 to 43.25", "-2.50 to 12.50"]
    assert any(note.code == "outside-shapes" and "row 2" in note.message for note in result.findings)
    assert open_report(result).locator(".mark-symbol.role-mark path").count() == 2


def test_many_points_share_dots_and_keep_their_total():
    random = np.random.default_rng(0)
    table = pl.DataFrame({"lat": random.uniform(40, 50, 30_000), "lon": random.uniform(1, 9, 30_000), "sales": 1.5})
    result = payoff.map(table, column="sales")
    tips = [dot["tip"] for dot in result.page().lead[0].spec["layer"][0]["data"]["values"]]
    assert sum(float(tip.rpartition(" ")[2]) for tip in tips) == 45_000
    assert len(result.to_html()) < 2_000_000


def test_many_shapes_are_drawn_by_shade(tmp_path, monkeypatch, open_report):
    monkeypatch.setattr(maps, "MOST_NAMED_SHAPES", 2)
    page = open_report(payoff.map(SALES.tail(2), geojson(tmp_path), id="area", key="CODE"))
    assert page.locator(".role-mark path").count() == 2


def test_detailed_outlines_are_thinned_and_keep_their_areas():
    angles = np.linspace(0, 2 * np.pi, 4000)
    ring = (90 + 5 * np.sin(40 * angles))[:, None] * np.c_[np.cos(angles), np.sin(angles)]
    points = np.concatenate([ring + np.array(divmod(at, 20)) * 200 + 100 for at in range(200)])
    thin = outlines.simplify(Rings(points, np.full(200, 4000), np.arange(200), np.zeros(200, bool)))
    assert len(thin.points) <= outlines.MOST_POINTS
    assert thin.areas() == pytest.approx(np.pi * (90**2 + 5**2 / 2), rel=0.01)


@given(st.lists(st.integers(-(10**6), 10**6), min_size=1, max_size=40), st.sampled_from([1, 8, 1000]))
def test_each_value_lies_in_the_band_that_names_it(whole, divisor):
    numbers = [number / divisor for number in whole]
    shading = shade(pl.Series(numbers))
    for number, place in zip(numbers, shading.shades, strict=True):
        label = shading.labels[place].replace(",", "")
        ends = [float(word) for word in label.split() if word[-1].isdigit()]
        if "nder" in label:
            assert number < ends.pop()
        elif "more" not in label:
            assert number == pytest.approx(ends.pop(), rel=1e-3)
        assert all(number >= end for end in ends)


def test_a_corner_of_many_shapes_is_drawn_alone(tmp_path):
    grid = [[box(*divmod(at, 12), 0.9)] for at in range(144)]
    shapes = read_shapes(str(geojson(tmp_path, grid, {"n": range(144)})))
    flat = projection.flatten(shapes, np.empty((0, 2)), np.isin(np.arange(144), [0, 13]))
    assert flat.rings.shape.tolist() == [0, 1, 12, 13]


def test_keys_and_blanks_as_other_programs_write_them(tmp_path):
    shapes = geojson(tmp_path, fields={"code": [100000, 6.0, "007"], "area": [float("nan"), 1, 2]})
    result = payoff.map(pl.DataFrame({"code": ["1e+05", "06", "7.0"]}), shapes, id="code")
    assert result.rows["rows"].to_list() == [1, 1, 1]


def test_points_are_totalled_in_the_region_that_holds_them(tmp_path):
    # The third is in the hole, and the fourth on the border.
    shops = pl.DataFrame({"lon": [10.5, 13.5, 12, 14, 15, 20], "lat": 42.0, "sales": [1, 2, 4, 8, 16, 32]})
    result = payoff.map(shops, shapefile(tmp_path), column="sales", shade=True, key="code", out=tmp_path / "out")
    assert {row["key"]: row["value"] for row in result.tables["regions"]} == {"06": 3, "01": 24, "53": None}
    assert [row["key"] for row in result.tables["unmatched_rows"]] == ["Row 3", "Row 6"]


@given(st.integers(0, 100))
def test_a_diamond_holds_the_points_near_its_middle(seed):
    points = np.random.default_rng(seed).uniform(-1.2, 1.2, (200, 2))
    diamond = Rings(np.array([[1.0, 0], [0, 1], [-1, 0], [0, -1]]), np.array([4]), np.array([0]), np.array([False]))
    assert ((enclosing_shapes(diamond, points) == 0) == (np.abs(points).sum(1) < 1)).all()


def test_without_an_id_the_column_that_names_regions_is_suggested(tmp_path):
    table = pl.DataFrame({"n": [6, 1], "team": ["a", "b"], "place": ["tiny", "Cote d'Or"]})
    with pytest.raises(payoff.InputError, match="Try --id place"):
        payoff.map(table, shapefile(tmp_path))
