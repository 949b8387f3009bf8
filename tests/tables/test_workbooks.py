import io
import zipfile
from datetime import date, datetime

import pytest
import xlwt
from python_calamine import CalamineWorkbook
from samples import MONEY, customers, findings
from xlsxwriter import Workbook

import payoff
from payoff import InputError
from payoff.tables.read import for_another_table, read_table

ROWS = [["code", "share", "visits"], *([f"{row:05}", round(1.001 + row, 3), row % 4] for row in range(12))]


def xlsx(path, **sheets):
    with Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for place, row in enumerate(rows):
                sheet.write_row(place, 0, row)
    return path


def xls(path, data):
    book = xlwt.Workbook()
    sheet = book.add_sheet("data")
    for line, row in enumerate(data):
        for place, value in enumerate(row):
            sheet.write(line, place, value)
    book.save(path)


def ods(path, data):
    def cell(value):
        kind = '"string"' if isinstance(value, str) else f'"float" office:value="{value}"'
        return f"<table:table-cell office:value-type={kind}><text:p>{value}</text:p></table:table-cell>"

    rows = "".join(f"<table:table-row>{''.join(map(cell, row)) or cell('')}</table:table-row>" for row in data)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml", f'<office:body><table:table table:name="data">{rows}</table:table></office:body>'
        )


def rows_of(frame):
    return [frame.columns, *frame.rows()]


@pytest.mark.parametrize("write", [xlsx, xls, ods])
def test_each_format_gives_the_table_between_its_title_and_totals(tmp_path, write):
    path = tmp_path / f"book.{write.__name__}"
    write(path, data=[[], ["Visits"], [], *ROWS, ["Total", "", 18]])
    table = read_table(path, {})
    assert [table.names, *map(list, table.cells.rows())] == ROWS
    assert [note.message for note in table.all_findings()] == [
        f'Read the sheet "data" of {path.name}.',
        f"Skipped 1 line above the table in {path.name}: line 2.",
        f"Skipped 1 line of totals or notes below the table in {path.name}: line 17.",
    ]


def test_typed_cells_keep_their_values_also_among_text(tmp_path):
    rows = [
        ["exact", "mixed", "comma", "when", "flag"],
        [1e-12, 1.234, 1.234, date(2024, 4, 2), True],
        [0.123456789012345, "n/a", "2,5", datetime(2024, 4, 2, 12), False],
    ]
    fields = read_table(xlsx(tmp_path / "a.xlsx", data=rows), {}).fields()
    assert [field.values.to_list() for field in fields] == [
        [1e-12, 0.123456789012345],
        [1.234, None],
        [1.234, 2.5],
        [19815, 19815.5],
        ["true", "false"],
    ]


def test_a_label_merged_down_belongs_to_each_row(tmp_path):
    with Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("C2", ["spend", 1, 2, 3])
        sheet.write("B2", "region")
        sheet.merge_range("B3:B5", "north")
    assert read_table(tmp_path / "a.xlsx", {}).cells["region"].to_list() == ["north"] * 3


def test_sheets_are_named_and_can_be_picked(tmp_path):
    path = xlsx(tmp_path / "a#1.xlsx", Notes=[["See Data"]], Data=ROWS, New=ROWS[:4])
    assert 'sheet "Data" of a#1.xlsx. It also has "Notes" and "New"' in read_table(path, {}).findings[0].message
    picked = [read_table(path, {"sheet": "new"}), read_table(path, {"sheet": 3}), read_table(f"{path}#New", {})]
    assert [len(table) for table in picked] == [3, 3, 3]
    with pytest.raises(InputError, match='Did you mean "Data"'):
        read_table(path, {"sheet": "Date"})


def test_a_second_workbook_need_not_have_the_firsts_sheet(tmp_path):
    path = xlsx(tmp_path / "new.xlsx", Sheet1=ROWS)
    assert len(read_table(path, for_another_table({"sheet": "History"}))) == 12
    with pytest.raises(InputError, match="#NAME"):
        payoff.decide(path, apply=path, sheet="Sheet1", target="visits")


def test_a_workbook_decides_as_its_frame_and_gives_a_workbook_back(tmp_path, decision):
    path = xlsx(tmp_path / "a.xlsx", History=rows_of(customers()))
    result = payoff.decide(path, target="left", out=tmp_path / "out", **MONEY)
    assert (result.figures, len(findings(result, "sheet"))) == (decision.figures, 1)
    assert result.rows.equals(decision.rows)
    written = CalamineWorkbook.from_path(tmp_path / "out/rows.xlsx").get_sheet_by_index(0, load_merged_cells=False)
    assert [row[0] for row in written.to_python()[1:]] == result.rows["customer_id"].to_list()
    assert "rows.xlsx" not in decision.files()
    with pytest.raises(InputError, match="overwrite an input"):
        payoff.score(result.model, f"{tmp_path}/out/rows.xlsx#rows", out=tmp_path / "out")


def test_a_far_cell_is_refused_before_the_sheet_is_laid_out(tmp_path):
    with Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "x")
        sheet.write("XFD9000", 1)
    with pytest.raises(InputError, match="9,000 rows and 16,384 columns"):
        read_table(tmp_path / "a.xlsx", {})


def test_a_workbooks_unpacked_size_is_limited(tmp_path, monkeypatch):
    path = xlsx(tmp_path / "a.xlsx", data=ROWS * 50)
    monkeypatch.setattr("payoff.tables.limits.MAX_UNPACKED_BYTES", 2 * path.stat().st_size)
    with pytest.raises(InputError, match="unpacked, the limit"):
        read_table(path, {})


@pytest.mark.parametrize(
    "content",
    [xlsx(io.BytesIO(), data=ROWS).getvalue()[:900], b"\xd0\xcf\x11\xe0" + bytes(600), xlsx(io.BytesIO()).getvalue()],
    ids=["cut", "damaged", "empty"],
)
def test_a_broken_workbook_is_refused(tmp_path, content):
    (tmp_path / "a.xlsx").write_bytes(content)
    with pytest.raises(InputError, match=r"a\.xlsx"):
        read_table(tmp_path / "a.xlsx", {})
