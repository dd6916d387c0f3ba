"""The paper's classification tree on one probe's intensities."""

import numpy as np

from ...transforms.compiled import compiled


@compiled()
def grow(
    z: np.ndarray, positive: np.ndarray, min_leaf: int, min_gain: float, monotone: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Split sorted controls by deviance. Return the cuts, and each leaf's share of positives.

    A split leaves at least `min_leaf` controls on each side, and removes more than `min_gain` of
    the root's deviance. `monotone` then pools each leaf with any fainter one of a higher share.
    """
    ones = np.zeros(len(z) + 1, np.int64)
    xlogx = np.zeros(len(z) + 1)
    for i in range(len(z)):
        ones[i + 1] = ones[i] + positive[i]
        xlogx[i + 1] = (i + 1) * np.log(i + 1)

    def deviance(start: int, stop: int) -> float:
        k = ones[stop] - ones[start]
        return 2 * (xlogx[stop - start] - xlogx[k] - xlogx[stop - start - k])

    def share(start: int, stop: int) -> float:
        return (ones[stop] - ones[start]) / (stop - start)

    edges, stops = [0], [len(z)]  # finished leaves on the left, waiting nodes on the right
    start = 0
    while stops:
        stop, cut = stops[-1], 0
        least = deviance(start, stop) - min_gain * deviance(0, len(z))
        for i in range(start + min_leaf, stop - min_leaf + 1):
            if z[i - 1] < z[i] and deviance(start, i) + deviance(i, stop) < least - 1e-9:
                cut, least = i, deviance(start, i) + deviance(i, stop)
        if cut:
            stops.append(cut)
            continue
        while monotone and len(edges) > 1 and share(edges[-2], edges[-1]) > share(edges[-1], stop):
            edges.pop()
        start = stops.pop()
        edges.append(start)

    cuts, shares = np.empty(len(edges) - 2), np.empty(len(edges) - 1)
    for leaf in range(len(shares)):
        shares[leaf] = share(edges[leaf], edges[leaf + 1])
        if leaf:
            cuts[leaf - 1] = (z[edges[leaf] - 1] + z[edges[leaf]]) / 2
    return cuts, shares
