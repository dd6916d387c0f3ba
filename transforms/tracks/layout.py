"""Lays every strand of every sequence on one axis, so that later steps know no strands."""

import numpy as np
import polars as pl

BIN = 10  # bases of coverage to a probe
QUIET = 150  # bases that are listened to on each side of a cut
UNSTRANDED = "."
FLIPPED = pl.col("strand").replace({"+": "-", "-": "+"})


class Layout:
    """Chains end to end, each running from 5′ to 3′. A chain is one strand of one sequence.

    A chain starts at its `cut`: the sequence's origin, unless `open_circles` has moved it.
    """

    def __init__(self, sequences: pl.DataFrame, strands: list[str]) -> None:
        """`sequences` has the columns sequence, length and circular."""
        self.stranded = UNSTRANDED not in strands
        self.chains = (
            sequences.select("sequence", "length", "circular")
            .join(pl.DataFrame({"strand": strands}), how="cross")
            .sort("sequence", "strand")
            .with_columns(origin=pl.col("length").cum_sum() - pl.col("length"), cut=0)
        )
        self.size = int(self.chains["length"].sum())

    def open_circles(self, genes: pl.DataFrame, values: pl.DataFrame) -> None:
        """Cut each circle where both strands are quiet, so that no transcript falls in two."""
        on_genes = genes.partition_by("sequence", as_dict=True)
        on_values = values.drop_nulls("value").partition_by("sequence", as_dict=True)
        cuts = {
            name: _quiet_place(on_genes[name,], on_values[name,], length)
            for name, length in self.chains.filter("circular")["sequence", "length"].unique().rows()
            if (name,) in on_genes and (name,) in on_values
        }
        cut = pl.col("sequence").replace_strict(cuts, default=0, return_dtype=pl.Int64)
        self.chains = self.chains.with_columns(cut=cut)

    @property
    def spans(self) -> np.ndarray:
        """Each chain's half-open span of the axis."""
        return self.chains.select("origin", last=pl.col("origin") + pl.col("length")).to_numpy()

    def place(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Add each row's half-open span of the axis, `first` and `last`, which stops at a cut.

        Rows on no chain are dropped.
        """
        start, end, cut, origin, length = map(
            pl.col, ("start_pos", "end_pos", "cut", "origin", "length")
        )
        offset = pl.when(pl.col("chain_strand") == "-").then(cut - end).otherwise(start - 1 - cut)
        first = origin + offset % length
        last = pl.min_horizontal(first + end - start + 1, origin + length)
        keys = ["sequence", "strand"] if self.stranded else ["sequence"]
        chains = self.chains.with_columns(chain_strand="strand")
        joined = rows.join(chains, on=keys, maintain_order="left")
        return joined.select(*rows.columns, first=first, last=last)

    def locate(self, spans: np.ndarray) -> pl.DataFrame:
        """Return the sequence, strand and positions of spans of the axis.

        Across the origin, `end_pos` is past the sequence's length, as in GFF3.
        """
        chain = np.searchsorted(self.chains["origin"].to_numpy(), spans[:, 0], side="right") - 1
        rows = self.chains[chain].with_columns(first=spans[:, 0], last=spans[:, 1])
        first, last = pl.col("first") - pl.col("origin"), pl.col("last") - pl.col("origin")
        offset = pl.when(pl.col("strand") == "-").then(-last).otherwise(first)
        start = (pl.col("cut") + offset) % pl.col("length") + 1
        return rows.select("sequence", "strand", start_pos=start, end_pos=start + last - first - 1)

    def opposite(self, rows: pl.DataFrame) -> np.ndarray:
        """Return the spans that face `rows` on the other strand: (0, 0) where there is no chain."""
        facing = rows.select("sequence", FLIPPED, "start_pos", "end_pos").with_row_index()
        spans = np.zeros((rows.height, 2), np.int64)
        if self.stranded:
            placed = self.place(facing)
            spans[placed["index"].to_numpy()] = placed.select("first", "last").to_numpy()
        return spans

    def orient(self, bases: np.ndarray) -> None:
        """Turn per-base values that run along each sequence, chain after chain, into axis order."""
        for strand, origin, length, cut in self.chains["strand", "origin", "length", "cut"].rows():
            chain = bases[origin : origin + length]
            chain[:] = np.roll(chain, -cut)[:: -1 if strand == "-" else 1]


def _quiet_place(genes: pl.DataFrame, values: pl.DataFrame, length: int) -> int:
    """Return the bin edge with the least signal around it in the longest gap between genes."""
    starts, ends = genes.sort("start_pos").select("start_pos", pl.col("end_pos").cum_max())
    gaps = np.append(starts[1:], starts[0] + length) - ends.to_numpy()
    begin, gap = ends[int(gaps.argmax())], gaps.max()
    first = (pl.col("start_pos") - begin) % length
    rows = values.select("value", first=first, last=first + pl.col("end_pos") - pl.col("start_pos"))
    value, firsts, lasts = (column.to_numpy() for column in rows.filter(pl.col("first") < gap))

    def loudness(place: float) -> float:
        near = (firsts < place + QUIET) & (lasts > place - QUIET)
        return value[near].mean() if near.any() else -np.inf

    places = sorted(np.linspace(0.1, 0.9, 25) * gap, key=lambda place: abs(place - gap / 2))
    return int(begin + min(places, key=loudness)) % length // BIN * BIN
