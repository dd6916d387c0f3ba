"""Workbooks: one sheet as tab-separated text."""

import zipfile
from pathlib import Path
from typing import Any

import polars as pl

from ..messages import file_error, some
from .text import refuse_oversize

SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")


def split_sheet(path: Path) -> tuple[Path, str | None]:
    """`book.xlsx#Sheet` as the file and the sheet's name; any other path as it is."""
    name, _, sheet = path.name.rpartition("#")
    if name.lower().endswith(SUFFIXES) and not path.exists():
        return path.with_name(name), sheet
    return path, None


def is_workbook(path: Path) -> bool:
    """Instruments also give text files the ending .xls."""
    file = split_sheet(path)[0]
    if file.suffix.lower() not in SUFFIXES:
        return False
    with file.open("rb") as content:
        return content.read(2) in (b"PK", b"\xd0\xcf")


def sheet_text(path: Path) -> bytes:
    """The named sheet, or the only one that holds a table. Row numbers become line numbers."""
    import fastexcel

    file, wanted = split_sheet(path)
    try:
        if zipfile.is_zipfile(file):
            with zipfile.ZipFile(file) as archive:
                refuse_oversize(path, sum(part.file_size for part in archive.infolist()))
        book = fastexcel.read_excel(file.read_bytes())
        names = [name for name in book.sheet_names if wanted in (None, name)]
        sheets = {
            name: _text(book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string"))
            for name in names
        }
        full = [name for name, cells in sheets.items() if min(cells.shape) > 1]
        full = full or [name for name, cells in sheets.items() if cells.height]
        if len(full) != 1:
            raise file_error(
                path,
                None,
                f"{len(full)} sheets hold a table. Name one of {some(book.sheet_names)} "
                f"after the file, as in '{file.name}#{book.sheet_names[0]}'.",
            )
        numbers = book.load_sheet(full[0], header_row=None, skip_rows=0, dtypes="float").to_polars()
    except (fastexcel.FastExcelError, zipfile.BadZipFile) as error:
        cause = str(error).splitlines()[0]
        raise file_error(path, None, f"it is no whole workbook ({cause}). Save it again.") from None
    cells = [_exact(*pair) for pair in zip(sheets[full[0]], numbers, strict=True)]
    return pl.DataFrame(cells).write_csv(separator="\t", include_header=False).encode()


def _text(sheet: Any) -> pl.DataFrame:
    """A sheet's cells. One that shows an error, such as #DIV/0!, must not read as a blank."""
    batch, errors = sheet.to_arrow_with_errors()
    columns = pl.DataFrame(batch).get_columns()
    for error in errors.errors if errors else ():
        row, column = error.offset_position
        columns[column][row] = "#N/A" if "(NA)" in error.detail else "#ERROR"
    return pl.DataFrame(columns)


def _exact(text: pl.Series, numbers: pl.Series) -> pl.Series:
    """Cells as text, with the digits that the library rounds away and without midnight on dates."""
    rounded = (text.cast(pl.Float64, strict=False) != numbers).fill_null(False)
    exact = numbers.cast(pl.String).zip_with(rounded, text).alias(text.name)
    return exact.str.replace(r"^(\d{4}-\d\d-\d\d) 00:00:00$", "$1")
