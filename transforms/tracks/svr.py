"""ε-support vector regression along a sequence, in time linear in its length."""

import numpy as np

from ..compiled import compiled

REACH = 4.5  # bandwidths; past this the kernel is under 5e-5 and counts as zero
TOLERANCE = 0.01  # log2
MOST_SWEEPS = 5000


def smooth(
    position: np.ndarray,
    value: np.ndarray,
    bandwidth: float,
    *,
    cost: float = 1.0,
    epsilon: float = 0.1,
) -> np.ndarray:
    """Return the ε-SVR fit of `value` at each of the ascending integer positions.

    The kernel is exp(-d² / 2·bandwidth²) for probes d bases apart. The fit stops when no probe
    breaks its optimality condition by more than TOLERANCE, or far less on a short track.
    """
    reach = int(REACH * bandwidth)
    kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1) / bandwidth) ** 2)
    position = position.astype(np.int64)
    first = np.searchsorted(position, position - reach)
    last = np.searchsorted(position, position + reach, side="right")
    tolerance = TOLERANCE * min(len(value) / 20_000, 1)
    centred = value.astype(np.float64) - value.mean()
    return value + _descend(position, centred, first, last, kernel, cost, epsilon, tolerance)


@compiled()
def _descend(
    position: np.ndarray,
    value: np.ndarray,
    first: np.ndarray,
    last: np.ndarray,
    kernel: np.ndarray,
    cost: float,
    epsilon: float,
    tolerance: float,
) -> np.ndarray:
    """Return fit - value, by coordinate descent on the dual.

    The intercept is the multiplier of the constraint that the coefficients sum to zero.
    """
    size = len(value)
    reach = len(kernel) // 2
    beta = np.zeros(size)
    residual = -value
    intercept, total = 0.0, 0.0
    penalty = 1.0 / size
    for _ in range(MOST_SWEEPS):
        worst = 0.0
        for i in range(size):
            free = beta[i] - (residual[i] + intercept + penalty * total) / (1 + penalty)
            shrunk = min(max(abs(free) - epsilon / (1 + penalty), 0.0), cost)
            step = (shrunk if free > 0 else -shrunk) - beta[i]
            worst = max(worst, abs(step))
            if abs(step) > tolerance / 2:
                beta[i] += step
                total += step
                offset = reach - position[i]
                for j in range(np.uint64(first[i]), np.uint64(last[i])):
                    residual[j] += step * kernel[np.uint64(position[j] + offset)]
        intercept += penalty * total
        if max(worst, abs(penalty * total)) < tolerance:
            break
    return residual + intercept
