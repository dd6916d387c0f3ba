"""Lays every strand of every sequence on one axis, so that later steps know no strands."""

import numpy as np
import polars as pl

from ...warehouse.columns import coded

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
        self.has_both_strands = len(strands) == 2
        self.chains = (
            sequences.select("sequence", "length", "circular")
            .join(pl.DataFrame({"strand": strands}), how="cross")
            .sort("sequence", "strand")
            .with_columns(origin=pl.col("length").cum_sum() - pl.col("length"))
            .with_columns(cut=pl.lit(0, pl.Int64))
            .with_row_index("chain")
        )
        self.size = int(self.chains["length"].sum())

    def open_circles(self, genes: pl.DataFrame, values: pl.DataFrame) -> None:
        """Cut each circle where both strands are quiet, so that no transcript falls in two.

        `values` has the columns chain, start_pos, end_pos and value.
        """
        values = values.with_columns(self._names("sequence", values["chain"]))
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
        """Add `first` and `last` to rows that name a sequence and strand. Those on no chain go."""
        keys = ["sequence", "strand"] if self.stranded else ["sequence"]
        rows = rows.join(self.chains.select(*keys, "chain"), on=keys, maintain_order="left")
        first, last = self.spans_of(rows).T
        return rows.drop("chain").with_columns(first=first, last=last)

    def spans_of(self, rows: pl.DataFrame) -> np.ndarray:
        """Return the half-open spans of rows of chain, start_pos and end_pos. A cut ends them."""
        chain, start, end = (column.to_numpy() for column in rows["chain", "start_pos", "end_pos"])
        origin, length, cut, backwards = self._geometry(chain)
        first = origin + np.where(backwards, cut - end, start - 1 - cut) % length
        return np.column_stack([first, np.minimum(first + (end - start + 1), origin + length)])

    def locate(self, spans: np.ndarray) -> pl.DataFrame:
        """Return the sequence, strand and positions of spans of the axis.

        Across the origin, `end_pos` is past the sequence's length, as in GFF3.
        """
        return self.locate_coded(spans).cast({"sequence": pl.String, "strand": pl.String})

    def locate_coded(self, spans: np.ndarray) -> pl.DataFrame:
        """As `locate`, with the names as Enums: for tables with a row a probe."""
        chain, (first, last) = self._chain_of(spans), spans.T
        origin, length, cut, backwards = self._geometry(chain)
        start = (cut + np.where(backwards, origin - last, first - origin)) % length + 1
        names = [self._names(column, chain) for column in ("sequence", "strand")]
        return pl.DataFrame(names).with_columns(start_pos=start, end_pos=start + last - first - 1)

    def facing(self, spans: np.ndarray) -> np.ndarray:
        """Return the spans that face these on the other strand: (0, 0) where there is no chain."""
        if not self.has_both_strands:
            return np.zeros_like(spans)
        # A sequence's two chains lie side by side, and mirror each other where they meet.
        meeting = self.spans[::2, 1].repeat(2)[self._chain_of(spans)]
        return 2 * meeting[:, None] - spans[:, ::-1]

    def orient(self, values: np.ndarray, width: int = 1) -> None:
        """Turn values that run along each sequence, chain after chain, into axis order.

        Each value is of `width` bases, or fewer at the end of a sequence.
        """
        done = 0
        for strand, length, cut in self.chains["strand", "length", "cut"].rows():
            chain = values[done : done + -(-length // width)]
            chain[:] = np.roll(chain, -cut // width)[:: -1 if strand == "-" else 1]
            done += len(chain)

    def _chain_of(self, spans: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.spans[:, 1], spans[:, 0], side="right")

    def _geometry(self, chain: np.ndarray) -> list[np.ndarray]:
        """Return the origin, length and cut of each chain listed, and whether it runs backwards."""
        columns = self.chains.select("origin", "length", "cut", pl.col("strand") == "-")
        return [column.to_numpy()[chain] for column in columns]

    def _names(self, column: str, chain: np.ndarray | pl.Series) -> pl.Series:
        return coded(self.chains[column], chain).alias(column)


def along_chains(rows: pl.DataFrame) -> np.ndarray:
    """Return the order of rows by chain and start_pos. It is quick if long stretches are in it."""
    place = rows["chain"].to_numpy().astype(np.int64)
    place <<= 31
    place += rows["start_pos"].to_numpy()
    return np.argsort(place, kind="stable")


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
