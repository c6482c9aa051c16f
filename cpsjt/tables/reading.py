"""Users' tables, however they were saved: text with any separator, xlsx or Parquet."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np
import polars as pl

from cpsjt.arrays import Floats
from cpsjt.errors import InputError
from cpsjt.files import check_readable, read_text
from cpsjt.tables.cells import Heading, undefuse

_SEPARATORS = ",;\t|"
_HEADER_WITHIN_LINES = 60
_LONGEST_HEADER_BYTES = 100_000
_BLANKS = ["", "na", "n/a", "nan", "null", "none", "-", "–", "—", ".", "?", "#n/a"]
_WHOLE = re.compile(r"-?\d+")
_NUMBER_LIKE = r"^[-+−]?[\d\s.,'’]+([eE][-+]?\d+|%| [[:alpha:]/]{1,9})?$"
_GROUPED = r"^[-+]?[1-9]\d{0,2}(,\d{3})+$"
_CLOCK = r"(\d+):(\d\d)(?::(\d\d))?([.,]\d+)?\s*([AaPp][Mm])?"
_DAY_S = 86_400


class Document:
    """A file's contents as separated text, in which a table may begin on any early line."""

    def __init__(self, path: Path) -> None:
        check_readable(path)
        self.path, data = path, path.read_bytes()
        self._sheets = _binary_sheets(path, data) or [_with_line_feeds(read_text(path).encode())]

    def lines(self) -> list[str]:
        return self._sheets[0].decode().splitlines()

    def table(self, is_header: Callable[[Sequence[Heading]], object]) -> "Table | None":
        return next(self.tables(is_header), None)

    def tables(self, is_header: Callable[[Sequence[Heading]], object]) -> Iterator["Table"]:
        """One for each sheet that has such a header."""
        for data in self._sheets:
            if (table := self._table_in(data, is_header)) is not None:
                yield table

    def _table_in(
        self, data: bytes, is_header: Callable[[Sequence[Heading]], object]
    ) -> "Table | None":
        for number, line in enumerate(islice(io.BytesIO(data), _HEADER_WITHIN_LINES), 1):
            text = line[:_LONGEST_HEADER_BYTES].decode(errors="ignore").replace("\r", "")
            ways = {s: next(csv.reader([text], delimiter=s), []) for s in _SEPARATORS}
            ways = {s: cells for s, cells in ways.items() if len(cells) > 1} or {";": ways[";"]}
            for separator in sorted(ways, key=lambda s: -len(ways[s])):
                headings = [Heading.parse(undefuse(cell)) for cell in ways[separator]]
                if is_header(headings):
                    return Table(self.path, headings, data, separator, number)
        return None


class Table:
    """Rows under a header. Call `load` with the columns wanted, then read them."""

    def __init__(
        self, path: Path, headings: list[Heading], data: bytes, separator: str, header_line: int
    ) -> None:
        self.path, self.headings = path, headings
        self._data, self._separator, self._first_line = data, separator, header_line + 1
        self._cells = pl.DataFrame()

    def __len__(self) -> int:
        return self._cells.height

    def title(self) -> str:
        """The lines above the header."""
        return b"".join(islice(io.BytesIO(self._data), self._first_line - 2)).decode()

    def find(self, names: Collection[str]) -> int | None:
        """The column with one of these plain names; an error if two could be meant."""
        found = [i for i, heading in enumerate(self.headings) if heading.name in names]
        if len(found) > 1:
            titles = " and ".join(repr(self.headings[i].text) for i in found)
            raise InputError(f"{self.path}: columns {titles} mean the same. Keep only one.")
        return found[0] if found else None

    def load(self, columns: Collection[int] | None = None, *, may_be_empty: bool = False) -> None:
        """Read these columns, or all. Rows that are empty in them are left out."""
        wanted = sorted(set(range(len(self.headings)) if columns is None else columns))
        if columns is None:
            self._refuse_overflow()
        cells = self._read(wanted, None).with_row_index("line", self._first_line)
        empty = pl.all_horizontal(
            pl.exclude("line").fill_null("").str.strip_chars(" \t\xa0`") == ""
        )
        repeated_header = pl.col(str(wanted[0])).eq_missing(self.headings[wanted[0]].text)
        self._cells = cells.filter(~empty & ~repeated_header)
        if not len(self) and not may_be_empty:
            raise InputError(f"{self.path} has a header but no rows. Export it again.")

    def load_numbers(self, columns: Collection[int]) -> None:
        """As `load`, and several times as fast while every cell is a plainly written number."""
        # The other columns are never parsed; calling them text would have their encoding checked.
        types: dict[str, type[pl.DataType]] = {str(i): pl.Int8 for i in range(len(self.headings))}
        for column in columns:
            types[str(column)] = (
                pl.Int64 if _WHOLE.fullmatch(self.first_text(column)) else pl.Float64
            )
        with suppress(pl.exceptions.PolarsError):
            cells = (
                pl.scan_csv(
                    self._data,
                    separator=self._separator,
                    has_header=False,
                    skip_lines=self._first_line - 1,
                    schema=types,
                    quote_char='"' if b'"' in self._data else None,
                    truncate_ragged_lines=True,
                )
                .select(map(str, columns))
                .collect()
            )
            if cells.height and not any(part.has_nulls() for part in cells):
                self._cells = cells.with_row_index("line", self._first_line)
                return
        self.load(columns)

    def drop_units_row(self, column: int) -> None:
        """Leave out a first row that holds no digit in this column."""
        if not re.search(r"\d", self.texts(column)[0]):
            self._cells = self._cells[1:]

    def first_text(self, column: int) -> str:
        """Without loading the column."""
        return next(filter(None, (cell and cell.strip() for cell in self._head[str(column)])), "")

    @cached_property
    def _head(self) -> dict[str, list[str | None]]:
        head = self._read(list(range(len(self.headings))), _HEADER_WITHIN_LINES)
        return head.to_dict(as_series=False)

    def place(self, row: int, column: int | None = None) -> str:
        line = f"{self.path}, row {self._cells['line'][int(row)]}"
        return line if column is None else f"{line}, column {self.headings[column].text!r}"

    def texts(self, column: int) -> list[str]:
        return [undefuse((cell or "").strip()) for cell in self._cells[str(column)]]

    def is_numeric(self, column: int) -> bool:
        """Whether most filled cells are numbers, so that the others are slips."""
        cells = _without_blanks(self._cells[str(column)]).drop_nulls()
        return 2 * cells.str.contains(_NUMBER_LIKE).sum() >= len(cells)

    def numbers(self, column: int) -> Floats:
        """NaN where a cell is blank."""
        cells = self._cells[str(column)]
        if cells.dtype.is_integer():
            return cells.to_numpy().astype(np.float64)
        values = cells.cast(pl.Float64, strict=False)
        if values.null_count() > cells.null_count():
            cells = _without_blanks(cells)
            values = self._with_points(cells, column).cast(pl.Float64, strict=False)
        self._refuse(
            (values.is_null() & cells.is_not_null()) | values.is_infinite(), cells, column, "number"
        )
        return values.to_numpy(writable=True)

    def clock_s(self, column: int) -> Floats:
        """Seconds of the times of day or stopwatch times in a column, running on past midnight.

        Dates are ignored, so how they are spelt does not matter.
        """
        return self._clock_s(self._cells[str(column)], column)

    def first_clock_s(self, column: int) -> float:
        return float(self._clock_s(pl.Series([self.first_text(column)]), column)[0])

    def _clock_s(self, cells: pl.Series, column: int) -> Floats:
        cells = _without_blanks(cells)
        parts = cells.str.extract_groups(_CLOCK).struct.unnest()
        self._refuse(
            parts["1"].is_null() & cells.is_not_null(), cells, column, "time such as 00:12:30"
        )
        first, second, third = (pl.col(name).cast(pl.Float64) for name in "123")
        fraction = pl.col("4").str.replace(",", ".").cast(pl.Float64).fill_null(0)
        half_day = pl.col("5").str.to_lowercase() == "pm"
        hours = pl.when(half_day.is_null()).then(first).otherwise(first % 12 + 12 * half_day)
        whole_s = (3600 * hours + 60 * second + third).fill_null(60 * first + second)
        dated = cells.str.contains(r"\d[-/.]\d+[-/.]\d|[AaPp][Mm]")
        self._refuse(parts["3"].is_null() & dated, cells, column, "time with seconds")
        time_s = parts.select(whole_s + fraction).to_series().to_numpy()
        midnights = np.cumsum(np.diff(time_s, prepend=time_s[0]) < -_DAY_S / 2)
        return np.asarray(time_s + _DAY_S * midnights)

    def _refuse_overflow(self) -> None:
        width = len(self.headings)
        beyond = self._read([width], None).to_series().str.strip_chars().str.len_bytes() > 0
        if beyond.any():
            raise InputError(
                f"{self.path}, row {self._first_line + (beyond.arg_max() or 0)} has more cells "
                "than the header. Title every column, and quote any cell that holds the separator."
            )

    def _read(self, columns: list[int], rows: int | None) -> pl.DataFrame:
        # A full first row fixes the width, however ragged the rest.
        full_row = self._separator.join(["x"] * (len(self.headings) + 1)).encode() + b"\n"
        lines = io.BytesIO(self._data)
        for _ in range(self._first_line - 1):
            lines.readline()
        body = b"".join(islice(lines, rows)) if rows else lines.read()
        try:
            return pl.read_csv(
                full_row + body,
                separator=self._separator,
                new_columns=[str(i) for i in columns],
                columns=columns,
                infer_schema=False,
                truncate_ragged_lines=True,
            )
        except pl.exceptions.PolarsError as error:
            raise InputError(
                f"{self.path} cannot be read as a table: {str(error).splitlines()[0][:120]}. "
                "Look for an unclosed quotation mark."
            ) from error

    def _with_points(self, cells: pl.Series, column: int) -> pl.Series:
        cells = cells.str.replace_all(r"[\s'’]", "").str.replace("−", "-", literal=True)
        with_commas = cells.filter(cells.str.contains(",", literal=True))
        if with_commas.str.contains(r",.*[.,]").any():
            return cells.str.replace_all(r",(\d{3})", "$1")
        if len(with_commas) and with_commas.str.contains(_GROUPED).all():
            row = cells.str.contains(_GROUPED).arg_max() or 0
            raise InputError(
                f"{self.place(row, column)}: the comma in {cells[row]} could mark decimals or "
                "thousands. Save the numbers without thousands separators, or with decimal points."
            )
        return cells.str.replace_all(r"\.(\d{3})([.,])", "$1$2").str.replace(",", ".", literal=True)

    def _refuse(self, faulty: pl.Series, cells: pl.Series, column: int, wanted: str) -> None:
        if faulty.any():
            row = faulty.arg_max() or 0
            cell = str(cells[row])[:40]
            raise InputError(f"{self.place(row, column)}: {cell!r} is not a {wanted}. Correct it.")


def _without_blanks(cells: pl.Series) -> pl.Series:
    cells = cells.str.strip_chars()
    return cells.set(cells.str.to_lowercase().is_in(_BLANKS).fill_null(False), None)


def _with_line_feeds(data: bytes) -> bytes:
    """Excel for Mac ends lines with a carriage return alone."""
    return data if b"\n" in data[:_LONGEST_HEADER_BYTES] else data.replace(b"\r", b"\n")


def _binary_sheets(path: Path, data: bytes) -> list[bytes]:
    """A workbook's sheets or a Parquet table, as separated text; nothing for other files."""
    try:
        if data.startswith(b"PAR1"):
            return [pl.read_parquet(io.BytesIO(data)).write_csv().encode()]
        if not data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            return []
        import fastexcel

        workbook = fastexcel.read_excel(data)
        sheets = [
            workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
            for name in workbook.sheet_names
        ]
        return [sheet.write_csv(include_header=False, separator=";").encode() for sheet in sheets]
    except Exception as error:  # The readers raise many kinds for a damaged file.
        raise InputError(f"{path} is damaged or not a spreadsheet. Save it again.") from error
