"""A run of `call`, read back as arrays."""

import numpy as np

from ...warehouse.matrices import pivot
from ...warehouse.messages import UserError
from ...warehouse.store import Run, Warehouse
from .codes import from_floats

_CLONES = """
    SELECT sample, if(sample IN (SELECT sample FROM control_calls), 'control', 'clone') AS role
    FROM (SELECT DISTINCT sample FROM calls) ORDER BY sample
"""
_CALLED_PROBES = 'SELECT DISTINCT probe FROM calls WHERE "call" IS NOT NULL ORDER BY probe'


class StoredCalls:
    """Clones (`sample` and `role`) × the probes that called any of them.

    Both are sorted by name, so that no file's order matters.
    """

    def __init__(self, warehouse: Warehouse, run: Run) -> None:
        self._warehouse, self._run = warehouse, run
        self.clones = warehouse.frame(_CLONES, [run])
        self.probes = warehouse.frame(_CALLED_PROBES, [run])["probe"]
        if self.probes.is_empty():
            raise UserError(f"Every call of run {run.name!r} is N. Its table probe_rules says why.")
        self.fingerprints = from_floats(self._matrix("call"))

    def probability(self) -> np.ndarray:
        """Each spot's chance of being 1; NaN if it is missing."""
        return self._matrix("probability")

    def _matrix(self, column: str) -> np.ndarray:
        cells = f'SELECT sample, probe, "{column}" AS value FROM calls'
        rows, columns = self.clones[["sample"]], self.probes.to_frame()
        return pivot(self._warehouse, cells, [self._run], rows=rows, columns=columns, absent=np.nan)
