"""Rows written as CSV, xlsx or Parquet, with users' text kept as text."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from cpsjt.errors import InputError
from cpsjt.files import replacing, write_text
from cpsjt.tables.cells import defuse
from cpsjt.trial.result import Result

Row = Mapping[str, object]
SUFFIXES = (".csv", ".parquet", ".xlsx")


def result_row(result: Result) -> dict[str, object]:
    """A result's columns as a table holds them, with the flags in one cell."""
    return result.as_dict() | {"flags": " ".join(result.flags) or None}


def csv_text(rows: Iterable[Row], columns: Sequence[str]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(defuse, columns))
    writer.writerows([_csv_cell(row.get(column)) for column in columns] for row in rows)
    return text.getvalue()


def check_table_name(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"Cannot write {path}. End its name with one of {', '.join(SUFFIXES)}.")


def write_table(path: Path, rows: Sequence[Row]) -> None:
    check_table_name(path)
    if path.suffix.lower() == ".csv":
        write_text(path, csv_text(rows, list(rows[0])))
        return
    import polars as pl
    import xlsxwriter

    plain = [{key: str(v) if isinstance(v, str) else v for key, v in row.items()} for row in rows]
    table = pl.DataFrame(plain, infer_schema_length=None)
    with replacing(path) as partial:
        if path.suffix.lower() == ".parquet":
            table.write_parquet(partial)
            return
        as_text = {"strings_to_formulas": False, "strings_to_urls": False}
        with xlsxwriter.Workbook(partial, as_text) as workbook:
            table.write_excel(workbook, dtype_formats={pl.Float64: "General"}, autofit=True)


def _csv_cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    return defuse(value) if isinstance(value, str) else value
