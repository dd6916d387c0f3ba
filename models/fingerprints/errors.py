"""Calls against the truth."""

from dataclasses import dataclass

import numpy as np

from .codes import N


@dataclass(frozen=True)
class Confusion:
    """Spots by truth (0, 1) and call (0, 1, N)."""

    spots: np.ndarray

    @classmethod
    def of(cls, truth: np.ndarray, calls: np.ndarray) -> "Confusion":
        """Count the spots whose truth is not N."""
        by_code = np.bincount((3 * truth + calls).ravel(), minlength=9).reshape(3, 3)
        return cls(by_code[:N])

    @property
    def right(self) -> int:
        return int(self.spots[0, 0] + self.spots[1, 1])

    @property
    def error(self) -> float | None:
        """Wrong calls as a share of the calls made; None if all are N."""
        made = int(self.spots[:, :N].sum())
        return (made - self.right) / made if made else None

    @property
    def uncalled(self) -> float | None:
        return float(self.spots[:, N].sum() / self.spots.sum()) if self.spots.any() else None

    def rows(self, method: str, basis: str) -> list[dict[str, object]]:
        """The cells as rows of `call_confusion`."""
        return [
            {"method": method, "basis": basis, "truth": truth, "call": call, "spots": spots}
            for truth, row in enumerate(self.spots.tolist())
            for call, spots in zip((0, 1, None), row, strict=True)
        ]
