import csv
import gzip
import io
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from payoff import InputError
from payoff.tables.delimited import read_delimited
from payoff.tables.read import read_table

ROWS = [["name", "city", "spend"]] + [[f"n{row}", ["Málaga", "Köln"][row % 2], f"{row}.5"] for row in range(40)]


def joined(separator=",", end="\n", rows=ROWS):
    return "".join(separator.join(row) + end for row in rows)


@pytest.fixture
def read(tmp_path):
    def call(content, **options):
        (tmp_path / "t.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(tmp_path / "t.csv", options)

    return call


def zipped(**members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


SAME = {
    "semicolons": joined(";"),
    "tabs": joined("\t"),
    "pipes": joined("|"),
    "aligned spaces": "".join(f" {a:<6}  {b:>8} {c:>7}\n" for a, b, c in ROWS),
    "crlf": joined(end="\r\n"),
    "cr": joined(end="\r"),
    "no last line end": joined().rstrip(),
    "byte-order mark": joined().encode("utf-8-sig"),
    "utf-16": joined("\t").encode("utf-16"),
    "windows-1252": joined().encode("cp1252"),
    "quoted": joined(rows=[[f'"{cell}"' for cell in row] for row in ROWS]),
    "trailing separator": joined(end=",\n"),
    "trailing separator below the header": "name,city,spend\n" + joined(end=",\n", rows=ROWS[1:]),
    "empty rows": joined(rows=[*ROWS[:5], [""], ["", "", ""], ["  "], *ROWS[5:], [""]]),
    "zip": zipped(table=joined()),
    "gzip": gzip.compress(joined().encode()),
}
SKIPPED = {
    "title": "Spend report\n\n" + joined(),
    "padded title": "Spend report,,\n,,\n" + joined(),
    "comments": "# Exported: today\n# Source: north, east\n" + joined(";"),
    "separator hint": "sep=;\n" + joined(";"),
    "group names": "Details,,Values\n" + joined(),
    "units": joined(rows=[ROWS[0], ["", "", "EUR"], *ROWS[1:]]),
    "totals": joined() + "Total,,800\n",
    "unlabelled totals": joined() + ",,800\n",
    "footnote": joined() + "\n(40 rows affected)\n",
    "export details": "Exported,2024-01-31,\nBy,Ann,\n,,\n" + joined(),
    "bare export details": "Exported,2024-01-31\nBy,Ann\n\n" + joined(),
    "title with commas": "Spend, north, 2024\n\n" + joined(),
    "dashes": joined(rows=[ROWS[0], ["----"] * 3, *ROWS[1:]]),
    "totals with labels": joined() + "Total,All,800\n",
    "totals and average": joined() + "Total,,800\nAverage,,20\n",
    "totals on top": joined(rows=[ROWS[0], ["Total", "", "800"], *ROWS[1:]]),
    "subtotals": joined(rows=[*ROWS[:9], ["East total", "", "32"], *ROWS[9:20], ["West total", "", "9"], *ROWS[20:]]),
    "files joined with their marks": joined(rows=ROWS[:9]) + "\ufeff" + joined(rows=[ROWS[0], *ROWS[9:]]),
    "repeated header": joined(rows=[*ROWS[:9], ROWS[0], *ROWS[9:]]),
}


@pytest.mark.parametrize("form", {**SAME, **SKIPPED})
def test_a_resaved_file_reads_as_the_clean_one(read, form):
    table = read({**SAME, **SKIPPED}[form])
    assert [table.names, *map(list, table.cells.rows())] == ROWS
    assert ("skipped-lines" in [finding.code for finding in table.findings]) == (form in SKIPPED)


def test_no_header_numbers_the_columns(read):
    table = read(joined(rows=ROWS[1:]))
    assert (table.names, len(table)) == (["1", "2", "3"], 40)


def test_a_header_one_short_leaves_row_names_unnamed(read):
    table = read("city,spend\n" + joined(rows=ROWS[1:]))
    assert (table.names, table.cells.row(0)) == (["1", "city", "spend"], ("n0", "Málaga", "0.5"))


@pytest.mark.parametrize("periods", ["2019,2020", "2015,2020", "2024-01,2024-02"])
def test_periods_are_a_header(read, periods):
    assert read(f"state,{periods}\na,1,2\nb,3,4\n").names == ["state", *periods.split(",")]


def test_the_header_can_be_overruled(read):
    assert read("name,10%,50%\na,1,2\nb,3,4\n", header=True).names == ["name", "10%", "50%"]
    assert len(read("Ann,Leeds\nBob,York\n", header=False)) == 2


@pytest.mark.parametrize("row", ["Total,Köln,3.5", "Total Energies,,3.5", "n41,,", "n41,Köln,tbd", "n41,Bonn,tbd"])
@pytest.mark.parametrize("place", [2, 41])
def test_odd_rows_stay(read, row, place):
    table = read(joined(rows=[*ROWS[:place], [""], [row], *ROWS[place:]]))
    assert (table.names, len(table)) == (ROWS[0], 41)


def test_a_second_table_is_not_mixed_in(read):
    table = read("name,visits,spend\n" + "a,1,2.5\nb,3,4.5\n" * 5 + "\nTargets\nregion,plan,actual\nnorth,5,6\n")
    assert len(table) == 10
    assert "line 13" in table.findings[0].message


@pytest.mark.parametrize(
    "lines", [["spend", "1,5", "2,25"], ["full name", "Ann Lee", "Bo Ek"], ["seen at", "2024-01-31 10:00"]]
)
def test_a_lone_column_is_not_split(read, lines):
    assert read("\n".join(lines) + "\n").cells.to_dict(as_series=False) == {lines[0]: lines[1:]}


@pytest.mark.parametrize("separator", ",;\t")
def test_trailing_blanks_that_the_exporter_trimmed_are_blanks(read, separator):
    rows = [[*ROWS[0], "note"], *([*row, "late"][: 3 + (place % 3 == 0)] for place, row in enumerate(ROWS[1:]))]
    table = read(joined(separator, rows=rows).replace(".5", ",5" if separator == ";" else ".5"))
    assert table.sound_rows().all()
    assert (table.typed("spend").values[1], table.cells["note"][:2].to_list()) == (1.5, ["late", None])
    assert "lines 3, 4" in table.findings[0].message


def test_rows_that_lost_a_middle_field_are_not_taken_as_trimmed(read):
    with pytest.raises(InputError, match="fewer than its 3 fields"):
        read(joined(rows=[row[::2] if place % 3 == 1 else row for place, row in enumerate(ROWS)]))


def test_one_late_accent_decides_the_encoding(read):
    assert read("name,n\n" + "plain,1\n" * 40_000 + "Köln,2\n").cells["name"][-1] == "Köln"


def test_the_encoding_and_separator_can_be_overruled(read):
    table = read("a!b\nЖ!1,2\n".encode("koi8-r"), encoding="koi8-r", separator="!")
    assert table.cells.rows() == [("Ж", "1,2")]


def test_ragged_rows_are_kept_whole_and_named(read):
    table = read(joined(rows=[*ROWS[:3], ["a", "b", "1", "2"], ["c", "3"], *ROWS[3:]]))
    assert table.cells[2:4].rows() == [("a", "b", "1,2"), ("c", "3", None)]
    assert "lines 4 and 5" in table.findings[0].message
    assert table.sound_rows().sum() == 40


@pytest.mark.parametrize("end", ["", "\n\n", "\r\n\r\n"])
def test_lines_are_counted_past_breaks_in_quotes(read, end):
    table = read('a,b\n"x\ny\nz",1\nw,\n"v\nu",3' + end)
    assert (table.lines.tolist(), table.cells["b"].to_list()) == ([2, 5, 6], ["1", None, "3"])


def test_inch_marks_join_no_rows(read):
    assert read('a,b\nbolt 5",1\nnut,2\npipe 6" wide,3\n').cells["a"].to_list() == ['bolt 5"', "nut", 'pipe 6" wide']


def test_twin_and_odd_headers_all_work(read):
    table = read('a,a,"a,b",^a$,*,a[0],名前\n' + "1,2,3,4,5,6,7\n" * 3)
    assert [field.values[0] for field in table.fields()] == [1, 2, 3, 4, 5, 6, 7]
    assert table.headers[:2] == ("a", "a")


@pytest.mark.parametrize(
    ("content", "remedy"),
    [
        ("", "empty"),
        ("a,b\n", "no rows"),
        (joined().replace("n3,", 'n3,"'), "line 5 .* quote"),
        (joined(rows=[row + ["x"] * (place % 3) for place, row in enumerate(ROWS)]), "--separator"),
        (zipped(a="x\n1", b="x\n2"), "a and b"),
        (zipped(table=joined())[:60], "unpack"),
        (",".join(["1"] * 20_001), "limit"),
        ("a,b\n1,2\n3," + "x" * 10_000_001, "line 3 .* limit"),
        ((joined() + "ö").encode()[:-1], "end of data"),
        ("<!DOCTYPE html>\n<title>Sign in</title>", "web page"),
    ],
    ids=["empty", "header", "open quote", "ragged", "two members", "cut zip", "too wide", "long cell", "cut", "page"],
)
def test_refusals_name_the_cause(read, content, remedy):
    with pytest.raises(InputError, match=remedy):
        read(content)


@pytest.mark.parametrize(
    "packed", [zipped(table=joined() * 9), gzip.compress(joined().encode() * 9)], ids=["zip", "gz"]
)
def test_the_unpacked_size_is_limited(read, packed, monkeypatch):
    monkeypatch.setattr("payoff.tables.limits.MAX_UNPACKED_BYTES", 2000)
    with pytest.raises(InputError, match="unpacked, the limit"):
        read(packed)


@given(
    cells=st.lists(st.text('ab,;"\n é', min_size=1, max_size=8).map(lambda cell: f"x{cell}x"), min_size=1, max_size=9),
    separator=st.sampled_from(",;\t|"),
)
def test_any_text_survives_quoting(tmp_path, cells, separator):
    rows = [["row", "note", "size", "rank"], *([str(place), cell, "7", "8"] for place, cell in enumerate(cells))]
    with (tmp_path / "t.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=separator).writerows(rows)
    assert read_table(tmp_path / "t.csv", {}).cells["note"].to_list() == cells


@pytest.mark.parametrize("width", [2, 3, 10])
@pytest.mark.parametrize("spaced_quote", ["", ', "b"'])
@given(st.lists(st.lists(st.sampled_from(["Hi", ", ", "\n", '"', "a, b, c, d, e, f, g, h, i, j"]), max_size=8)))
@settings(max_examples=15)
def test_prose_over_several_lines_is_read_whole(width, spaced_quote, pieces):
    texts = ["Dear Ann,\nwell, yes, no\n", *("x" + "".join(each) for each in pieces)]
    rows = [[*(f"c{at}" for at in range(width - 1)), "text"], *([*["1"] * (width - 1), text] for text in texts)]
    csv.writer(written := io.StringIO(), lineterminator="\n").writerows(rows)
    # A space before a quote sends the file down the careful path.
    last = ",".join("1" * (width - 1)) + spaced_quote if spaced_quote else ""
    table = read_delimited("t", (written.getvalue() + last).encode(), ",", True)
    assert table.cells["text"].to_list() == texts + ["b"] * bool(spaced_quote)


@pytest.mark.parametrize(
    "rows",
    [
        '"x,3\nc,y,4\nd,z",5',
        '"x,3\nc,y",4',
        '"x,3\nc,y,4\nd,z,5"',
        '"x,3\nc,"y",4',
        '"x,3\nc,"y, z",4',
        '"x,3\nc,"y",4\nd,"z,5',
        'x,"3\nc,y,4',
    ],
)
@pytest.mark.parametrize("comma", [",", ", "])
def test_a_stray_quote_is_named_whatever_closes_it(read, rows, comma):
    with pytest.raises(InputError, match=r"line 3 .* quote"):
        read(f"name,city,spend\na,w,2\nb,{rows}\ne,v,6".replace(",", comma))


@pytest.mark.parametrize("first", ["#", "# id", "#id", "% share"])
@pytest.mark.parametrize("above", ["", "# Exported today\n"])
def test_a_header_may_start_like_a_comment(read, first, above):
    table = read(f"{above}{first},name\n1,Ann\n2,Bo\n")
    assert (table.names, len(table)) == ([first, "name"], 2)
