"""A file or DataFrame as a grid of text cells, before anything in it has a meaning."""

import csv
import hashlib
import io
import json
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import islice
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from curvezoo.runtime.config.advice import either
from curvezoo.runtime.config.reading import Reading
from curvezoo.runtime.tables.dates import is_date
from curvezoo.zoo.errors import CurvezooError
from curvezoo.zoo.types import Array

Source: TypeAlias = str | Path | pd.DataFrame
MAX_BYTES = 256 * 2**20
MAX_CELLS = 20_000_000
MAX_COLUMNS = 50_000
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_OTHER_ENCODINGS = ["cp932", "gb18030", "cp949", "cp1251", "latin_1"]
"""The encodings that an error suggests. The last reads any bytes, and gets digits and English right."""
_TEXT = pa.large_string()


@dataclass(frozen=True)
class InputPlace:
    """Makes the error messages about one input."""

    name: str
    """What messages call the input, such as `market.curve=curves.csv`."""
    reading_key: str
    """The key of the input's `Reading` settings, or an empty text if the user cannot set any."""

    def error(self, problem: str, **fixes: str | Sequence[object]) -> CurvezooError:
        """Return an error that advises the reading settings in `fixes`, each with a value or a choice."""
        choices = {name: [values] if isinstance(values, str) else values for name, values in fixes.items()}
        advice = " or ".join(either(f"{self.reading_key}.{name}", c) for name, c in choices.items() if c)
        return CurvezooError(
            f"{self.name}: {problem}" + f" Set {advice}." * bool(advice and self.reading_key)
        )


@dataclass(frozen=True)
class Grid:
    """Rows and columns of text. Each cell is stored once, so that taking a part of the grid is cheap."""

    cells: pa.Array
    """The cells' trimmed text. The first is empty, and stands for the cells that a short row lacks."""
    layout: Array
    """The position in `cells` of each cell, with the shape (rows, columns)."""
    lines: Array
    """Each row's number in the file."""
    unit: str = "line"
    """What messages call a row."""
    delimiter: str | None = None

    def block(self, rows: Any, columns: Any) -> pa.Array:
        """Return the cells of some rows and columns as one array, row by row."""
        return self.cells.take(self.layout[np.ix_(np.asarray(rows, int), np.asarray(columns, int))].ravel())

    def row(self, row: int) -> list[str]:
        return self.cells.take(self.layout[row]).to_pylist()

    def where(self, row: int) -> str:
        return f"{self.unit} {self.lines[row]}"

    def transposed(self) -> "Grid":
        return replace(self, layout=self.layout.T, lines=np.arange(self.layout.shape[1]) + 1, unit="column")


def digest(source: Source | Sequence[Source]) -> str:
    """Return the SHA-256 of an input. For several, return that of their digests in order."""
    if not isinstance(source, str | Path | pd.DataFrame):
        return hashlib.sha256(" ".join(map(digest, source)).encode()).hexdigest()
    if isinstance(source, pd.DataFrame):
        content = repr(list(source)).encode() + pd.util.hash_pandas_object(source).to_numpy().tobytes()
        return hashlib.sha256(content).hexdigest()
    with Path(source).expanduser().open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_grids(source: Source, reading: Reading, place: InputPlace) -> dict[str, Grid]:
    """Return a workbook's grids by sheet, or just `reading.sheet`. Any other input has one, named ""."""
    sheets = open_sheets(source, reading, place)
    if reading.sheet is None or "" in sheets:
        return {name: read() for name, read in sheets.items()}
    if reading.sheet not in sheets:
        raise place.error(f"has no sheet {reading.sheet!r}.", sheet=list(sheets))
    return {reading.sheet: sheets[reading.sheet]()}


def open_sheets(source: Source, reading: Reading, place: InputPlace) -> dict[str, Callable[[], Grid]]:
    """Return a function that reads each sheet. The content tells the format, whatever the file is called."""
    if isinstance(source, pd.DataFrame | pd.Series):
        return {"": partial(_from_frame, pd.DataFrame(source), place)}
    try:
        with Path(source).expanduser().open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise place.error(f"cannot be read ({error.strerror}).") from None
    if len(data) > MAX_BYTES:
        raise place.error(f"is larger than the limit of {MAX_BYTES >> 20} MB.")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return _workbook_sheets(data, place)
    if data.startswith(b"PAR1"):
        return {"": partial(_from_parquet, data, place)}
    from charset_normalizer import from_bytes

    # Numbers give no clue to a language, so the first encoding that fits wins, not the likeliest.
    fitting = from_bytes(
        data, cp_isolation=[reading.encoding] if reading.encoding else _ENCODINGS, threshold=100
    )
    match = min(fitting, key=lambda each: each.encoding == "cp1252", default=None)
    if match is None:
        raise place.error(
            "is not a workbook, Parquet or text in a known encoding. Save it as UTF-8, or name its encoding.",
            encoding=_OTHER_ENCODINGS,
        )
    return {"": partial(_from_text, str(match).lstrip("\ufeff"), place)}


def _check_size(rows: int, columns: int, place: InputPlace) -> None:
    if columns > MAX_COLUMNS:
        raise place.error(f"has more than the limit of {MAX_COLUMNS:,} columns.")
    if rows * columns > MAX_CELLS:
        raise place.error(f"has more than the limit of {MAX_CELLS:,} cells.")


def _pack(chunks: list[pa.Array]) -> pa.Array:
    return pc.utf8_trim_whitespace(pa.concat_arrays([pa.array([""], _TEXT), *chunks]))


def _from_rows(rows: Iterable[tuple[int, list[str]]], place: InputPlace, unit: str) -> Grid:
    lines: list[int] = []
    lengths: list[int] = []
    chunks, batch, width = [], [], 0
    for line, row in rows:
        lines.append(line)
        lengths.append(len(row))
        batch += row
        if len(batch) > 200_000:  # Python's strings take many times the room of Arrow's.
            width = max(width, *lengths[-200_001:])
            _check_size(len(lines), width, place)
            chunks.append(pa.array(batch, _TEXT))
            batch = []
    width = max(lengths, default=0)
    _check_size(len(lines), width, place)
    present = np.arange(width) < np.array(lengths, int)[:, None]
    layout = np.zeros(present.shape, np.int32)
    layout[present] = np.arange(1, present.sum() + 1, dtype=np.int32)
    return Grid(_pack([*chunks, pa.array(batch, _TEXT)]), layout, np.array(lines), unit)


def _split(text: str, delimiter: str) -> Iterable[tuple[int, list[str]]]:
    lines: Iterable[str] = io.StringIO(text, newline=None)
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    return ((reader.line_num, row) for row in reader if row)


def _from_text(text: str, place: InputPlace) -> Grid:
    start = text[:1000].lstrip()
    if start.startswith("<"):
        raise place.error("is a web page or XML, not a table.")
    if start.startswith("{"):
        try:
            return _from_frame(pd.DataFrame(json.loads(text)["observations"]), place)
        except (ValueError, KeyError, TypeError, RecursionError):
            raise place.error("is JSON, but not the observations that FRED's API returns.") from None

    def merit(delimiter: str) -> tuple[float, float]:
        """Score a delimiter by the rows that it splits into cells with a date, and then by all that it
        splits."""
        try:
            rows = [row[:60] for _, row in islice(_split(text[:100_000], delimiter), 120) if len(row) > 1]
        except csv.Error:
            return 0, 0
        dated = sum(any(is_date(cell.strip(), numeric=n == 0) for n, cell in enumerate(row)) for row in rows)
        # Spaces also part the words of titles and dates, so they need a clear lead.
        weight = 0.3 if delimiter == " " else 1
        return weight * dated, weight * len(rows)

    delimiter = max("\t;|, ", key=merit)
    _check_size(text.count("\n") + (delimiter != " " and text.count(delimiter)), 1, place)
    try:
        grid = replace(_from_rows(_split(text, delimiter), place, "line"), delimiter=delimiter)
    except csv.Error as error:
        raise place.error(f"is not a table ({error}). Is a quotation mark left open?") from None
    for cell in grid.cells.filter(pc.match_substring(grid.cells, "\n")).to_pylist():
        for line in cell.splitlines()[1:]:
            if delimiter in line and any(is_date(part, numeric=False) for part in line.split(delimiter)[:2]):
                raise place.error(f"a quotation mark is left open, and swallows the row {line[:40]!r}.")
    return grid


def _as_text(value: object) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _from_frame(frame: pd.DataFrame, place: InputPlace) -> Grid:
    _check_size(len(frame), len(frame.columns), place)
    levels = [frame.index.get_level_values(level) for level in range(frame.index.nlevels)]
    levels = [] if isinstance(frame.index, pd.RangeIndex) else levels
    names = [level.name or "" for level in levels]
    names += [" ".join(map(str, name)) if isinstance(name, tuple) else name for name in frame.columns]
    chunks = []
    for name, column in zip(names, [*levels, *(column for _, column in frame.items())], strict=True):
        plain = isinstance(column.dtype, np.dtype) and column.dtype.kind in "fiuM"
        if plain or isinstance(column.dtype, pd.StringDtype):
            cells = pa.chunked_array(pa.array(column)).combine_chunks().cast(_TEXT).fill_null("")
        else:
            cells = pa.array([_as_text(value) for value in column], _TEXT)
        chunks += [pa.array([_as_text(name)], _TEXT), cells]
    layout = (
        1 + np.arange(len(names) * (len(frame) + 1), dtype=np.int32).reshape(len(names), len(frame) + 1).T
    )
    return Grid(_pack(chunks), layout, np.arange(len(frame) + 1), "row")


def _from_parquet(data: bytes, place: InputPlace) -> Grid:
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(data))
        _check_size(file.metadata.num_rows, file.metadata.num_columns, place)
        return _from_frame(file.read().to_pandas(), place)
    except (pa.ArrowException, OSError) as error:
        raise place.error(f"is a damaged Parquet file ({error}).") from None


def _check_archive(data: bytes, place: InputPlace) -> None:
    """Refuse a workbook that unpacks too far, or has a far cell, as its reader allocates whole rectangles."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > 4 * MAX_BYTES:
            raise place.error(f"unpacks to more than the limit of {MAX_BYTES >> 18} MB.")
        for name in archive.namelist():
            with archive.open(name) as member:
                height = width = 0
                while filled := re.findall(rb'<c r="([A-Z]{1,3})(\d{1,9})"[^>/]*>', member.read(2**23)):
                    columns = (reduce(lambda n, letter: 26 * n + letter - 64, c, 0) for c in dict(filled))
                    height, width = max(height, int(filled[-1][1])), max(width, *columns)
                    _check_size(height, width, place)


def _workbook_sheets(data: bytes, place: InputPlace) -> dict[str, Callable[[], Grid]]:
    from python_calamine import CalamineError, CalamineWorkbook

    def unreadable(error: Exception) -> CurvezooError:
        return place.error(f"is not a readable workbook ({error}). Unzip or unlock it first.")

    def read(name: str) -> Grid:
        try:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
        except CalamineError as error:
            raise unreadable(error) from None
        _check_size(sheet.height, sheet.width, place)
        rows = ([_as_text(value) for value in row] for row in sheet.to_python(skip_empty_area=False))
        return _from_rows(enumerate(rows, 1), place, "row")

    try:
        if data.startswith(b"PK"):
            _check_archive(data, place)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    except (CalamineError, zipfile.BadZipFile, zlib.error) as error:
        raise unreadable(error) from None
    return {name: partial(read, name) for name in workbook.sheet_names}
