"""Half-open ranges of probes, held as the rows of an (n, 2) array."""

import numpy as np

from ..compiled import compiled

GOLDEN_RATIO = (1 + 5**0.5) / 2  # its multiples scatter evenly between whole numbers


def runs(mask: np.ndarray, within: np.ndarray | None = None) -> np.ndarray:
    """Return the stretches where `mask` holds. None crosses an edge of the spans `within`."""
    edges = np.flatnonzero(np.diff(mask.astype(bool), prepend=False, append=False))
    edges = edges if within is None else np.union1d(edges, within)
    spans = np.column_stack([edges[:-1], edges[1:]])
    return spans[mask[spans[:, 0]].astype(bool)]


def cover(spans: np.ndarray, size: int) -> np.ndarray:
    """Mark the probes that lie in any of the spans, which may overlap."""
    spans = spans[lengths(spans) > 0].clip(0, size)
    depth = np.zeros(size + 1, np.int32)
    np.add.at(depth, spans[:, 0], 1)
    np.add.at(depth, spans[:, 1], -1)
    return depth.cumsum(dtype=np.int32)[:-1] > 0


def lengths(spans: np.ndarray) -> np.ndarray:
    return spans[:, 1] - spans[:, 0]


def means(values: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """Return each span's mean of the finite values: NaN where there is none."""
    return _means(
        np.require(values, np.float32, ["C", "W"]), np.require(spans, np.int64, ["C", "W"])
    )


def chop(spans: np.ndarray, longest: int) -> np.ndarray:
    """Cut each span into as few equal pieces as leave none over `longest`."""
    counts = -(-lengths(spans) // longest)
    whole, piece = _enumerate(counts)
    cuts = np.column_stack([piece, piece + 1]) * lengths(spans)[whole, None]
    return spans[whole, :1] + cuts // counts[whole, None]


def thin(spans: np.ndarray, most_probes: int) -> np.ndarray:
    """Return scattered spans that hold about `most_probes` in all, or every span, in their order.

    Each is ranked by a hash of its start, so a span more or less hardly changes the sample.
    """
    order = np.argsort(spans[:, 0] * GOLDEN_RATIO % 1, kind="stable")
    sizes = lengths(spans)[order]
    return spans[np.sort(order[sizes.cumsum() - sizes < most_probes])]


def overlaps(ours: np.ndarray, theirs: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return, for each pair that overlaps, the row of `ours`, that of `theirs` and the overlap."""
    order = np.argsort(theirs[:, 0], kind="stable")
    first = np.searchsorted(np.maximum.accumulate(theirs[order, 1]), ours[:, 0], side="right")
    counts = (np.searchsorted(theirs[order, 0], ours[:, 1]) - first).clip(0)
    row, nth = _enumerate(counts)
    other = order[first[row] + nth]
    a, b = ours[row], theirs[other]
    shared = np.minimum(a[:, 1], b[:, 1]) - np.maximum(a[:, 0], b[:, 0])
    return row[shared > 0], other[shared > 0], shared[shared > 0]


def _enumerate(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's index `counts` times over, beside 0, 1, … for each row."""
    row = np.repeat(np.arange(len(counts)), counts)
    return row, np.arange(len(row)) - (counts.cumsum() - counts)[row]


@compiled()
def _means(values: np.ndarray, spans: np.ndarray) -> np.ndarray:
    out = np.empty(len(spans))
    for row in range(len(spans)):
        total, count = 0.0, 0
        for value in values[spans[row, 0] : spans[row, 1]]:
            if np.isfinite(value):
                total, count = total + value, count + 1
        out[row] = total / count
    return out
