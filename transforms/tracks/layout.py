"""Lays every strand of every sequence on one axis, so that later steps know no strands."""

import numpy as np
import polars as pl

BIN = 10  # bases of coverage to a probe
UNSTRANDED = "."
FLIPPED = pl.col("strand").replace({"+": "-", "-": "+"})


class Layout:
    """Chains end to end, each running from 5′ to 3′. A chain is one strand of one sequence.

    A circular chain is opened in the middle of its longest gene-free stretch, so that what
    crosses the origin stays in one piece.
    """

    def __init__(self, sequences: pl.DataFrame, strands: list[str], genes: pl.DataFrame) -> None:
        """`sequences` has the columns sequence, length and circular."""
        self.stranded = UNSTRANDED not in strands
        self.chains = (
            sequences.select("sequence", "length", "circular")
            .join(pl.DataFrame({"strand": strands}), how="cross")
            .sort("sequence", "strand")
            .with_columns(origin=pl.col("length").cum_sum() - pl.col("length"))
        )
        self.size = int(self.chains["length"].sum())
        cuts = _longest_gaps(self._on_chains(genes))
        self.chains = self.chains.join(
            cuts, on=["sequence", "strand"], how="left", maintain_order="left"
        ).with_columns(cut=pl.col("cut").fill_null(0) * pl.col("circular"))

    @property
    def spans(self) -> np.ndarray:
        """Each chain's half-open span of the axis."""
        return self.chains.select("origin", last=pl.col("origin") + pl.col("length")).to_numpy()

    def place(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Add each row's half-open span of the axis, `first` and `last`. Rows off it are dropped."""
        start, end, cut = pl.col("start_pos"), pl.col("end_pos"), pl.col("cut")
        offset = pl.when(pl.col("chain_strand") == "-").then(cut - end).otherwise(start - 1 - cut)
        first = pl.col("origin") + offset % pl.col("length")
        return self._on_chains(rows).select(
            *rows.columns, first=first, last=first + end - start + 1
        )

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

    def _on_chains(self, rows: pl.DataFrame) -> pl.DataFrame:
        keys = ["sequence", "strand"] if self.stranded else ["sequence"]
        chains = self.chains.with_columns(chain_strand="strand").drop(
            [] if self.stranded else "strand"
        )
        return rows.join(chains, on=keys, maintain_order="left")


def _longest_gaps(genes: pl.DataFrame) -> pl.DataFrame:
    """Return, for each chain, the bin edge in the middle of its longest gap between genes."""
    start, end, length = pl.col("start_pos").sort(), pl.col("end_pos"), pl.col("length").first()
    gap_start = end.sort_by("start_pos").cum_max()
    gap_end = start.shift(-1).fill_null(start.first() + length)
    middle = ((gap_start + gap_end) // 2).get((gap_end - gap_start).arg_max())
    chains = genes.group_by("sequence", strand="chain_strand")
    return chains.agg(cut=middle % length // BIN * BIN)
