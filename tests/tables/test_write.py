import csv
import io
import zipfile

import polars as pl
import pytest

from payoff import InputError
from payoff.tables.read import read_table
from payoff.tables.write import Rows, write_files


@pytest.fixture
def rows(tmp_path):
    (tmp_path / "in.csv").write_text("code,a,a,=b,probability\n00123,1.50,=1+1,-5,x\n00124,2,{=A1},@cmd,y\n")
    return Rows(pl.DataFrame({"probability": [0.1 + 0.2, 1.0]}), read_table(tmp_path / "in.csv", {}))


def written(writer):
    file = io.BytesIO()
    writer(file)
    return file.getvalue()


def test_csv_keeps_cells_as_typed_and_formulas_as_text(rows):
    assert list(csv.reader(io.StringIO(written(rows.write_csv).decode()))) == [
        ["code", "a", "a", "'=b", "probability", "payoff_probability"],
        ["00123", "1.50", "'=1+1", "-5", "x", "0.30000000000000004"],
        ["00124", "2", "{=A1}", "'@cmd", "y", "1.0"],
    ]


def test_a_frame_has_numbers_as_numbers_and_codes_as_text(rows):
    assert rows.frame().row(0)[:2] == ("00123", 1.5)
    assert pl.read_parquet(written(rows.writer(".parquet"))).equals(rows.frame())


def test_a_workbook_holds_no_formula(rows):
    sheet = zipfile.ZipFile(io.BytesIO(written(rows.writer(".xlsx")))).read("xl/worksheets/sheet1.xml").decode()
    assert "=1+1" in sheet
    assert "<f" not in sheet


@pytest.mark.parametrize(
    ("mishap", "raised"), [(OSError(28, "No space left"), InputError), (KeyboardInterrupt(), KeyboardInterrupt)]
)
def test_a_failed_write_leaves_the_old_files(tmp_path, mishap, raised):
    def fail(file):
        file.write(b"half")
        raise mishap

    (tmp_path / "a").write_text("old")
    with pytest.raises(raised):
        write_files({tmp_path / "a": lambda file: file.write(b"new"), tmp_path / "b": fail})
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a": "old"}


def test_an_input_is_never_overwritten_even_through_a_link(tmp_path):
    (tmp_path / "in.csv").write_text("kept")
    (tmp_path / "link.csv").symlink_to(tmp_path / "in.csv")
    with pytest.raises(InputError, match="overwrite an input"):
        write_files({tmp_path / "in.csv": print}, [tmp_path / "link.csv"])
