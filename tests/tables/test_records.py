import json

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.io import arff

from payoff import InputError
from payoff.tables.read import read_table

FRAME = pd.DataFrame({"code": ["007", "008", "009"], "share": [1.234, None, 2.345], "n": [1, 2, 2]})
SHAPES = {
    **{shape: FRAME.to_json(orient=shape) for shape in ("records", "columns", "split", "table", "index")},
    "lines": FRAME.to_json(orient="records", lines=True),
    "lists": json.dumps(FRAME.to_dict("list")),
    "wrapped": json.dumps({"count": 3, "page": {"results": FRAME.to_dict("records")}}, indent=1),
    "arrays": json.dumps([list(FRAME), *FRAME.to_numpy().tolist()]),
}


@pytest.fixture
def read(tmp_path):
    def call(text, name="export"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return read_table(tmp_path / name, {})

    return call


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_of_json_gives_the_table(read, shape):
    table = read(SHAPES[shape])
    assert [table.typed(name).values.to_list() for name in FRAME] == [
        ["007", "008", "009"],
        [1.234, None, 2.345],
        [1, 2, 2],
    ]


def test_nested_late_and_long_values_are_kept(read):
    records = [{"id": 2**70 + 1, "home": None}] * 200 + [{"id": 1, "home": {"city": "Köln"}, "tags": ["a"]}]
    table = read(json.dumps(records))
    assert table.names == ["id", "home.city", "tags"]
    assert (table.cells.row(0)[0], table.cells.row(-1)) == (str(2**70 + 1), ("1", "Köln", '["a"]'))


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False, min_value=-1e300, max_value=1e300), min_size=1))
def test_numbers_among_text_come_back_exactly(tmp_path, numbers):
    (tmp_path / "t.json").write_text(json.dumps([{"x": value} for value in [*numbers, "n/a"]]))
    assert read_table(tmp_path / "t.json", {"kind": "x=number"}).typed("x").values.to_list() == [*numbers, None]


def test_a_header_in_brackets_is_not_json(read):
    assert read("[a],[b]\n1,2\n").names == ["[a]", "[b]"]


@pytest.mark.parametrize(
    ("text", "remedy"),
    [
        ('{"a": 1}\n{"a": }\n', "line 2"),
        ("[1, 2]", "not a record"),
        ("[]", "no rows"),
        ("[" * 5000, "flat records"),
        ('[{"a": "\\ud800"}]', "flat records"),
        (json.dumps([{f"k{key}": 1} for key in range(20_001)]), "limit"),
        (json.dumps([{"a": "x" * 10_000_001}]), "limit"),
    ],
    ids=["broken", "scalars", "empty", "deep", "half a character", "wide", "long cell"],
)
def test_json_refusals_name_the_cause(read, text, remedy):
    with pytest.raises(InputError, match=remedy):
        read(text, "t.json")


HEADER = "% A note\n@RELATION r\n@attribute 'paid out' numeric\n@attribute tier {1,2,'a, b'}\n\n@data\n"


def test_arff_agrees_with_scipy(read, tmp_path):
    table = read(HEADER + "1.234,1\n% between\n?,2\n3.456,?\n")
    theirs = arff.loadarff(tmp_path / "export")[0]
    assert table.typed("paid out").numbers() == pytest.approx(theirs["paid out"], nan_ok=True)
    assert (table.typed("tier").kind, table.typed("tier").values.to_list()) == ("category", ["1", "2", None])
    assert table.all_findings() == []


def test_arff_quotes_and_sparse_rows(read):
    table = read(HEADER + "1 , 'a, b'\n{0 5}\n{1 'a, b'}\n{}\n2,'it\\'s'\n")
    assert table.cells.rows() == [("1", "a, b"), ("5", "1"), ("0", "a, b"), ("0", "1"), ("2", "it's")]
    with pytest.raises(InputError, match=r"line 7 .* 3 values"):
        read(HEADER + "1,2,3\n")
