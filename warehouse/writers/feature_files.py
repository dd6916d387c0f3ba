"""A feature run as wide tables: Parquet, CSV for vegan, and TSV for QIIME 2."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from ..columns import distinct
from ..matrices import feature_attributes, load_features
from ..store import Run, Warehouse
from .text_tables import write_frame


def export(
    warehouse: Warehouse, run: Run, folder: Path, *, text: bool = False, verbatim: bool = False
) -> list[Path]:
    """Write the zero-filled matrix and the current attributes, in the same row order."""
    matrix = load_features(warehouse, run)
    described, _ = feature_attributes(warehouse, run)
    names = distinct([f"{m}:{f}" for m, f in zip(matrix.markers, matrix.features, strict=True)])
    wide = pl.DataFrame(matrix.values, names, orient="row", nan_to_null=True)
    wide.insert_column(0, described["sample"])
    folder.mkdir(parents=True, exist_ok=True)
    written = []
    for stem, frame in (("matrix", wide), ("attributes", described)):
        written.append(folder / f"{stem}.parquet")
        with written[-1].open("wb") as file:
            frame.write_parquet(file, compression="snappy")

    def save(name: str, header: Sequence[str], frame: pl.DataFrame) -> None:
        written.append(folder / name)
        separator = "," if name.endswith(".csv") else "\t"
        with written[-1].open("w", encoding="utf-8", newline="") as file:
            write_frame(file, header, frame, separator=separator, verbatim=verbatim)

    if text:
        by_feature = pl.DataFrame(matrix.values, orient="col", nan_to_null=True)
        by_feature.insert_column(0, pl.Series("feature", names))
        save("matrix.csv", wide.columns, wide)
        save("attributes.csv", described.columns, described)
        save("qiime-table.tsv", ["#OTU ID", *matrix.samples], by_feature)
        save("qiime-metadata.tsv", ["sample-id", *described.columns[1:]], described)
    return written
