"""`.runs`: a disposable copy of the rows of `runs`, which spares opening thousands of files.

The folders alone say which runs exist, and a row is used only while its file's stamp is unchanged.
"""

import json
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

Stamp = tuple[int, ...] | None
Records = dict[str, tuple[Stamp, tuple[Any, ...]]]  # by run: its file's stamp, and its row


def load(root: Path) -> Records:
    """The cached rows, which end in a time; none if the cache is absent or cannot be read."""
    with suppress(OSError, ValueError, TypeError):
        return {
            row[0]: (tuple(stamp), (*row, datetime.fromisoformat(created)))
            for stamp, *row, created in json.loads((root / ".runs").read_bytes())
        }
    return {}


def save(root: Path, records: Records) -> None:
    """Rewrite the cache, unless the warehouse is read-only."""
    from .staging import staging_folder

    rows = [(stamp, *row) for stamp, row in records.values()]
    with suppress(OSError), staging_folder(root) as folder:
        (folder / ".runs").write_text(json.dumps(rows, default=datetime.isoformat))
        (folder / ".runs").replace(root / ".runs")
