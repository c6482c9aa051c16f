"""Text whose cells are separated by commas, semicolons, tabs or bars."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import polars as pl

from cpsjt.errors import InputError
from cpsjt.tables.sheet import HEADER_WITHIN_ROWS, Grid, Sheet

_SEPARATORS = ",;\t|"
_LONGEST_HEADER_BYTES = 100_000
_WHOLE_NUMBER = re.compile(r"-?\d+")


class TextSheet(Sheet):
    """Separated text. `path` names it in errors."""

    def __init__(self, path: Path, text: str) -> None:
        if "\n" not in text[:_LONGEST_HEADER_BYTES]:
            text = text.replace("\r", "\n")  # Excel for Mac ends lines with a carriage return.
        self._path = path
        self._utf8 = text.encode()

    def grids(self) -> Iterator[Grid]:
        early_lines = islice(io.BytesIO(self._utf8), HEADER_WITHIN_ROWS)
        for row, line in enumerate(early_lines, start=1):
            text = line[:_LONGEST_HEADER_BYTES].decode(errors="ignore").replace("\r", "")
            for separator in _likely_separators(text):
                yield _TextGrid(self._path, self._utf8, separator, _split(text, separator), row)

    def lines(self) -> list[str]:
        return self._utf8.decode().splitlines()


def _split(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator), [])


def _likely_separators(line: str) -> list[str]:
    """Those that split the line, the one that gives most cells first."""
    widths = {separator: len(_split(line, separator)) for separator in _SEPARATORS}
    splitting = [separator for separator in _SEPARATORS if widths[separator] > 1]
    if not splitting:
        return [";"]  # A lone column may hold decimal commas.
    return sorted(splitting, key=lambda separator: widths[separator], reverse=True)


@dataclass
class _TextGrid(Grid):
    path: Path
    utf8: bytes
    separator: str
    titles: Sequence[str]
    header_row: int

    def text_above(self) -> str:
        return b"".join(islice(io.BytesIO(self.utf8), self.header_row - 1)).decode()

    def texts(self, columns: Sequence[int], rows: int | None = None) -> pl.DataFrame:
        # The first row fixes the width, however ragged the rest. One spare column shows overflow.
        placeholders = ["x"] * (len(self.titles) + 1)
        full_row = f"{self.separator.join(placeholders)}\n".encode()
        try:
            return pl.read_csv(
                full_row + self._body(rows),
                separator=self.separator,
                new_columns=[str(column) for column in columns],
                columns=list(columns),
                infer_schema=False,
                truncate_ragged_lines=True,
            )
        except pl.exceptions.PolarsError as error:
            cause = str(error).splitlines()[0][:120]
            raise InputError(
                f"{self.path} cannot be read as a table: {cause}. "
                "Look for an unclosed quotation mark."
            ) from error

    def plain_numbers(self, columns: Sequence[int]) -> pl.DataFrame | None:
        schema = {str(column): self._number_type(column) for column in range(len(self.titles))}
        scan = pl.scan_csv(
            self.utf8,
            separator=self.separator,
            has_header=False,
            skip_lines=self.header_row,
            schema=schema,  # Only the columns that are selected are parsed.
            quote_char='"' if b'"' in self.utf8 else None,
            truncate_ragged_lines=True,
        )
        try:
            return scan.select(str(column) for column in columns).collect()
        except pl.exceptions.PolarsError:
            return None

    def first_overlong_row(self) -> int | None:
        spare_column = self.texts([len(self.titles)]).to_series()
        filled = (spare_column.str.strip_chars() != "").arg_true()
        if filled.is_empty():
            return None
        return self.header_row + 1 + int(filled[0])

    def _body(self, rows: int | None) -> bytes:
        lines = io.BytesIO(self.utf8)
        for _ in range(self.header_row):
            lines.readline()
        if rows is None:
            return lines.read()
        return b"".join(islice(lines, rows))

    def _number_type(self, column: int) -> type[pl.DataType]:
        """Judged by the first row."""
        cells = self._body(rows=1).decode().split(self.separator)
        if column < len(cells) and _WHOLE_NUMBER.fullmatch(cells[column].strip()):
            return pl.Int64
        return pl.Float64
