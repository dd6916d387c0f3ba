"""Plain scripts that each need a library of their own."""


def sensitivity() -> None:
    import polars as pl
    from scipy import stats

    tests = pl.read_parquet("w/runs/model/predictions.parquet").join(
        pl.read_csv("samples.csv"), on="sample"
    )
    right = (pl.col("actual") == pl.col("predicted")).mean()
    _, *columns = tests.group_by("isolate").agg(right, pl.mean("dna_ng"))
    print(stats.pearsonr(*columns), stats.spearmanr(*columns))


def tree() -> None:
    """UPGMA of clones called by one cut-off."""
    import fastcluster
    import polars as pl
    from scipy.spatial.distance import pdist

    calls = pl.read_csv("matrix.csv").drop("clone").to_numpy() > 250
    fastcluster.linkage(pdist(calls, "hamming"), "average", preserve_input=False)


def transcripts() -> None:
    """A two-state HMM on each strand's summed depth in bins of 10 bases."""
    import numpy as np
    import polars as pl
    from hmmlearn.hmm import GaussianHMM

    signal = pl.col("value") * (pl.col("end") - pl.col("start"))
    keys = pl.col("track").str.contains("plus"), pl.col("start") // 10
    bins = pl.scan_parquet("tracks.parquet").group_by(keys).agg(signal.sum()).collect()
    for _, strand in bins.sort("start").group_by("track"):
        depth = np.log2(strand.select("value").to_numpy())
        model = GaussianHMM(2, implementation="scaling", random_state=0).fit(depth)
        print(np.flatnonzero(np.diff(model.predict(depth))))


def query(text: str) -> None:
    """DuckDB alone, on the catalog's views."""
    import duckdb

    duckdb.connect("w/catalog.duckdb", read_only=True).sql(text).to_csv("/dev/stdout")
