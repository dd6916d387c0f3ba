"""A run's tables on their way to Parquet in a staging folder."""

from collections import deque
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from ..schema.definitions import Table, tables
from .constraints import check_cells
from .engine import table_file
from .store import Run

ROW_GROUP = 1 << 19
_BACKLOG = 8  # row groups that may wait to be encoded
# Statistics let a query skip row groups. For other text they mostly cost time.
_FILTERED_TEXT = ("run", "dataset", "sample", "sequence", "strand")
TYPES: dict[str, tuple[type[pl.DataType], pa.DataType]] = {
    "VARCHAR": (pl.String, pa.large_string()),
    "BOOLEAN": (pl.Boolean, pa.bool_()),
    "TINYINT": (pl.Int8, pa.int8()),
    "SMALLINT": (pl.Int16, pa.int16()),
    "INTEGER": (pl.Int32, pa.int32()),
    "BIGINT": (pl.Int64, pa.int64()),
    "FLOAT": (pl.Float32, pa.float32()),
    "DOUBLE": (pl.Float64, pa.float64()),
    "TIMESTAMP": (pl.Datetime, pa.timestamp("us")),
}
_CODED = pa.dictionary(pa.int32(), pa.large_string())
_ZEROS = np.zeros(ROW_GROUP, np.int32)

Rows = pl.DataFrame | Mapping[str, Any] | Sequence[Mapping[str, Any]]


class Draft:
    """Collects the tables of one run."""

    def __init__(self, folder: Path, name: str, dataset: str) -> None:
        self.folder, self.name, self.dataset = folder, name, dataset
        self.inputs: list[Run] = []  # its plan's, and any that it turns out to rely on
        self.row_counts: dict[str, int] = {}
        self._files: dict[str, _TableFile] = {}

    def write(self, table: str, rows: Rows) -> None:
        """Append rows to a table: a frame, a dict of columns or a list of dicts.

        `run` and `dataset` are filled in, and so is NULL for a column left out. Text columns may be
        Enums, which are much faster to write. NaN is refused: use NULL. The rows are written in
        the background, so leave their arrays unchanged.
        """
        frame = rows if isinstance(rows, pl.DataFrame) else _as_frame(rows)
        if table not in self._files:
            if table in self.row_counts:
                raise ValueError(f"{table} was already flushed")
            self._files[table] = _TableFile(tables()[table], self.folder)
        self.row_counts[table] = self.row_counts.get(table, 0) + frame.height
        if frame.height:
            self._files[table].append(frame, {"run": self.name, "dataset": self.dataset})

    def flush(self) -> None:
        """Finish the tables written so far, so that queries can read them from this draft."""
        while self._files:
            self._files.popitem()[1].close()

    def discard(self) -> None:
        """Let go of open files without finishing them."""
        while self._files:
            self._files.popitem()[1].abandon()


def write_empty(table: Table, folder: Path) -> None:
    _open(table, table_file(folder, table.name)).close()


def _open(table: Table, path: Path) -> pq.ParquetWriter:
    text = [column.name for column in table.columns if column.type == "VARCHAR"]
    return pq.ParquetWriter(
        path,
        _schema(table),
        compression="snappy",
        use_dictionary=text,  # pyright: ignore
        write_statistics=[n for n in table.names if n not in text or n in _FILTERED_TEXT],  # pyright: ignore
        write_batch_size=1 << 14,
        max_rows_per_page=2 * ROW_GROUP,  # R's nanoparquet misreads booleans past a first page
        data_page_version="1.0",  # which every BI tool reads
        store_schema=False,  # so that every reader sees plain text columns
    )


def _schema(table: Table) -> pa.Schema:
    return pa.schema([(c.name, _arrow_type(c.type), not c.required) for c in table.columns])


def _as_frame(rows: Any) -> pl.DataFrame:
    return pl.DataFrame(rows, infer_schema_length=None, strict=False)


def _arrow_type(declared: str) -> pa.DataType:
    return _CODED if declared == "VARCHAR" else TYPES[declared][1]


def _coded(codes: np.ndarray | pa.Array, dictionary: pa.Array) -> pa.Array:
    return pa.DictionaryArray.from_arrays(codes, dictionary, safe=False)


def _joined(column: pa.ChunkedArray) -> pa.ChunkedArray | pa.Array:
    """Text chunks as one, under one dictionary. Equal dictionaries are not hashed again."""
    return column.combine_chunks() if column.type == _CODED and column.num_chunks > 1 else column


class _TableFile:
    """Streams frames into one Parquet file with exactly the DDL's types."""

    def __init__(self, table: Table, folder: Path) -> None:
        self._table = table
        self._writer = _open(table, table_file(folder, table.name))
        self._encoder = ThreadPoolExecutor(1)
        self._backlog: deque[Future[None]] = deque()
        self._waiting: list[pa.Table] = []
        self._enums: dict[str, tuple[pl.Enum, pa.Array]] = {}  # each column's latest, converted

    def append(self, frame: pl.DataFrame, constants: Mapping[str, str]) -> None:
        if unknown := set(frame.columns) - set(self._table.names):
            raise TypeError(f"{self._table.name} has no column {sorted(unknown)}")
        for part in frame.iter_slices(ROW_GROUP):
            arrays = []
            for column in self._table.columns:
                if column.name in constants:
                    constant = pa.array([constants[column.name]], pa.large_string())
                    array = _coded(_ZEROS[: part.height], constant)
                elif column.name in part.columns:
                    array = self._convert(part[column.name], column.name, column.type)
                else:
                    array = pa.nulls(part.height, _arrow_type(column.type))
                check_cells(self._table, column, array)
                arrays.append(array)
            self._waiting.append(pa.table(arrays, schema=self._writer.schema))
            if sum(waiting.num_rows for waiting in self._waiting) >= ROW_GROUP // 2:
                self._backlog.append(self._encoder.submit(self._write, self._waiting))
                self._waiting = []
                self._catch_up(_BACKLOG)

    def close(self) -> None:
        try:
            self._catch_up(0)
            if self._waiting:
                self._write(self._waiting)
            self._writer.close()
        finally:
            self.abandon()

    def abandon(self) -> None:
        self._encoder.shutdown(cancel_futures=True)
        self._writer.is_open = False

    def _catch_up(self, most: int) -> None:
        while len(self._backlog) > most:
            self._backlog.popleft().result()

    def _write(self, parts: list[pa.Table]) -> None:
        table = pa.concat_tables(parts)
        self._writer.write_table(pa.table([*map(_joined, table.columns)], schema=table.schema))

    def _convert(self, series: pl.Series, name: str, declared: str) -> pa.Array:
        polars_type, arrow_type = TYPES[declared]
        given = series.dtype
        if declared == "VARCHAR" and isinstance(given, pl.Enum):
            if name not in self._enums or self._enums[name][0] != given:
                self._enums[name] = given, given.categories.to_arrow().cast(pa.large_string())
            words = self._enums[name][1]
            if len(words) == 1 and not series.has_nulls():
                return _coded(_ZEROS[: len(series)], words)
            return _coded(series.to_physical().to_arrow().cast(pa.int32(), safe=False), words)
        if declared == "VARCHAR" and given == pl.Categorical:
            return series.to_arrow().cast(_CODED)
        widens = given.is_integer() or (given.is_float() and polars_type.is_float())
        if not (given == polars_type or given == pl.Null or (widens and polars_type.is_numeric())):
            raise TypeError(f"{self._table.name}.{name} is {declared}, but received {given}")
        array = (series if given == polars_type else series.cast(polars_type)).to_arrow()
        array = array if array.type == arrow_type else array.cast(arrow_type)
        return array.dictionary_encode() if declared == "VARCHAR" else array
