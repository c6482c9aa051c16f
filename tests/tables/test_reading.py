"""Users' tables, in every format and encoding."""

from datetime import datetime, time

import polars as pl
import pytest
import xlsxwriter

from cpsjt.errors import InputError
from cpsjt.study.protocols import load_protocol
from cpsjt.tables.cells import names_of
from cpsjt.tables.reading import Document

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]


def table_with(name, path):
    table = Document(path).table(lambda headings: name in names_of(headings))
    table.load()
    return table


def write_workbook(path, rows):
    with xlsxwriter.Workbook(path) as workbook:
        workbook.add_worksheet("empty")
        sheet = workbook.add_worksheet()
        for number, cells in enumerate(rows):
            sheet.write_row(number, 0, cells)
    return path


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("name", ["Zoë", "José", "Åsa", "É", "à", "O’Neil", "Šimon", "Straße"])
@pytest.mark.parametrize("plain_rows", [0, 50_000])
def test_one_accented_name(tmp_path, encoding, name, plain_rows):
    path = tmp_path / "people.csv"
    path.write_text("id,age\n" + "P1,20\n" * plain_rows + f"{name},24\n", encoding=encoding)
    assert table_with("id", path).texts(0)[-1] == name


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_protocol_file_is_text_too(tmp_path, encoding, newline):
    path = tmp_path / "own.toml"
    path.write_text('# Zoë’s\nname = "own"\nversion = 1\n', encoding=encoding, newline=newline)
    assert load_protocol(path).name == "own"


def test_a_workbook_keeps_its_cells_and_row_numbers(tmp_path):
    rows = [["Class 4b"], [], ["id", "Height\n(cm)"], ['a;"b",c', 165.5], [], [7, "tall"]]
    table = table_with("height", write_workbook(tmp_path / "a.xlsx", rows))
    assert table.texts(0) == ['a;"b",c', "7"]
    assert table.headings[1].unit == "cm"
    with pytest.raises(InputError, match=r"row 6, .*'tall' is not a number"):
        table.numbers(1)


def test_a_csv_that_a_spreadsheet_put_in_one_column(tmp_path):
    path = write_workbook(tmp_path / "a.xlsx", [["id,age"], ["P1,24"]])
    assert table_with("age", path).numbers(1).tolist() == [24]


@pytest.mark.parametrize("stamp", [time(0, 1, 2, 500_000), datetime(2026, 5, 15, 0, 1, 2, 500_000)])
def test_parquet_columns_of_any_type(tmp_path, stamp):
    path = tmp_path / "a.parquet"
    columns = {"time": [stamp], "hr": pl.Series([120.1], dtype=pl.Float32), "tags": [["a", "b"]]}
    pl.DataFrame(columns).write_parquet(path)
    table = table_with("hr", path)
    assert table.clock_s(0).tolist() == [62.5]
    assert table.numbers(1).tolist() == [120.1]
    assert table.place(0).endswith("row 2")


@pytest.mark.parametrize("signature", [b"PAR1", b"PK\3\4"])
def test_a_damaged_file_is_named(tmp_path, signature):
    (tmp_path / "bad").write_bytes(signature + b"rubbish")
    with pytest.raises(InputError, match="bad is damaged"):
        Document(tmp_path / "bad")
