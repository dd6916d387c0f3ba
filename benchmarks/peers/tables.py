"""Plain Polars and NumPy scripts. They trust their inputs, and neither hash nor flush a file."""

from pathlib import Path

import polars as pl


def ingest_peaks() -> None:
    peaks = pl.scan_csv("*.txt", separator="\t")
    peaks.select(
        sample="Sample File Name",
        marker=pl.col("Dye/Sample Peak").str.head(1),
        size="Size",
        height="Height",
        area="Area",
    ).sink_parquet("peaks.parquet")


def ingest_table(name: str) -> None:
    """Any matrix or sheet as a long table."""
    wide = pl.read_csv(f"{name}.csv")
    wide.unpivot(index=wide.columns[0]).write_parquet(f"{name}.parquet")


def ingest_fasta() -> None:
    records = (text.split("\n", 1) for text in Path("references.fasta").read_text().split(">")[1:])
    rows = [(*title.split(" ", 1), bases.replace("\n", "")) for title, bases in records]
    table = pl.DataFrame(rows, ["name", "lineage", "sequence"], orient="row")
    table.write_parquet("references.parquet")


def ingest_bedgraphs() -> None:
    schema = {"sequence": pl.String, "start": pl.Int32, "end": pl.Int32, "value": pl.Float32}
    rows = pl.scan_csv(
        "*.bedgraph", separator="\t", has_header=False, schema=schema, include_file_paths="track"
    )
    rows.sink_parquet("tracks.parquet")


def ingest_gff() -> None:
    genes = pl.read_csv("genes.gff3", separator="\t", has_header=False, comment_prefix="#")
    genes.with_columns(gene=pl.nth(8).str.extract("ID=([^;]+)")).write_parquet("genes.parquet")


def profile_features() -> None:
    """Sizes rounded to whole bases, which is less work than fitting bins."""
    peaks = pl.scan_parquet("peaks.parquet")
    bins = peaks.group_by("sample", "marker", pl.col("size").round()).agg(pl.sum("height"))
    share = pl.col("height") / pl.sum("height").over("sample", "marker")
    bins.select("sample", "marker", "size", value=share).sink_parquet("features.parquet")


def array_features() -> None:
    """Quantile normalization to the median, with no care for ties or missing values."""
    import numpy as np

    cells = pl.read_parquet("matrix.parquet")
    logs = np.log2(cells["value"].to_numpy() + 1).reshape(cells["variable"].n_unique(), -1)
    order = logs.argsort(axis=1)
    template = np.median(np.take_along_axis(logs, order, axis=1), axis=0)
    np.put_along_axis(logs, order, template, axis=1)
    cells.with_columns(value=logs.ravel()).write_parquet("features.parquet")


def export_matrix() -> None:
    """The matrix as Parquet, and as text both ways round."""
    features = pl.read_parquet("w/runs/features/features.parquet")
    named = features.with_columns(column=pl.col("marker") + ":" + pl.col("feature"))
    wide = named.pivot("column", index="sample", values="value").fill_null(0)
    wide.write_parquet("wide.parquet")
    wide.write_csv("wide.csv")
    wide.transpose(include_header=True, column_names="sample").write_csv("wide.tsv", separator="\t")
