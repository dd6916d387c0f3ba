"""A warehouse folder: its runs, and queries over them."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

import duckdb

from ..schema.definitions import FORMAT_VERSION, digest
from . import run_cache
from .engine import Engine, table_file
from .messages import UserError, some

if TYPE_CHECKING:
    import polars as pl

Result = TypeVar("Result")

RESERVED = re.compile(r"_format-(\d+)-\w+")
ATTEMPTS = 5
UNCACHED_RUNS = 50  # so many are quick to read from their own files
_RUN_ROWS = (
    "SELECT run, run_id, run_order, kind, dataset, command, parameters, seed, signature, created_at"
    " FROM runs"
)


class Located(Protocol):
    """A committed run or a draft."""

    @property
    def folder(self) -> Path: ...


@dataclass(frozen=True)
class Run:
    """A committed run: its row of `runs`, and where its tables are."""

    name: str
    id: str
    order: int
    kind: str
    dataset: str
    command: str
    parameters_json: str
    seed: int | None
    signature: str
    created_at: datetime
    runs_folder: Path = field(repr=False)

    @property
    def folder(self) -> Path:
        return self.runs_folder / self.name

    @cached_property
    def parameters(self) -> dict[str, Any]:
        return json.loads(self.parameters_json)


class Warehouse:
    """Reads a warehouse. `commit.build` writes to it."""

    def __init__(self, root: Path, *, command: str = "") -> None:
        self.root = root.resolve()
        self.runs_folder = self.root / "runs"
        self.command = command
        self.outcomes: dict[Run, bool] = {}  # runs this command wrote (True) or reused
        self._as_run = cache(lambda row: Run(*row, runs_folder=self.runs_folder))
        self._whole: set[str] = set()  # ids of the runs that are known to have all their files
        self.exists = self._check_format()

    @cached_property
    def engine(self) -> Engine:
        return Engine()

    @cached_property
    def _records(self) -> run_cache.Records:
        return run_cache.load(self.root)

    def close(self) -> None:
        if "engine" in vars(self):
            self.engine.close()

    @property
    def reserved_folder(self) -> Path:
        """The run that holds this release's tables with no rows."""
        return self.runs_folder / f"_format-{FORMAT_VERSION}-{digest()}"

    def run_names(self) -> list[str]:
        return [name for name in self._entries() if name[0].isalnum()]

    def survey(self) -> tuple[list[Run], list[str]]:
        """The runs in commit order, and the names of folders whose record cannot be read."""
        stamps, known = {name: self._stamp(name) for name in self.run_names()}, self._records
        stale = [name for name, stamp in stamps.items() if known.get(name, (0,))[0] != stamp]
        for name in (*stale, *(known.keys() - stamps.keys())):
            known.pop(name, None)
        rows = self.readable_rows(_RUN_ROWS, stale)
        known |= {row[0]: (stamps[row[0]], row) for row in rows if row[0] in stamps}
        if len(rows) > UNCACHED_RUNS:
            run_cache.save(self.root, known)
        runs = [self._as_run(row) for _, row in known.values()]
        unread = [name for name in stamps if name not in known]
        # A folder that was removed or replaced meanwhile is not damaged.
        damaged = [n for n in unread if (self.runs_folder / n).exists()]
        damaged = [name for name in damaged if self._stamp(name) == stamps[name]]
        return sorted(runs, key=lambda run: run.order), damaged

    def runs(self, dataset: str | None = None, *kinds: str) -> list[Run]:
        """Runs in commit order: all, or those of a dataset and of the given kinds."""
        runs, damaged = self.survey()
        if damaged:
            raise UserError(f"Cannot read the run {some(damaged)}. Run `microprint check`.")
        return [r for r in runs if dataset in (None, r.dataset) and (not kinds or r.kind in kinds)]

    def run(self, name: str, *kinds: str) -> Run:
        """The run of that name, which must be of one of `kinds` if any are given."""
        found = self._read_runs([name]) if name in self.run_names() else []
        if not found:
            known = [run.name for run in reversed(self.runs(None, *kinds))]
            raise UserError(f"There is no run named {name!r}. The latest that fit: {some(known)}.")
        if kinds and found[0].kind not in kinds:
            raise UserError(
                f"Run {name!r} is of kind {found[0].kind}; this takes a run of kind "
                f"{' or '.join(kinds)}. See `microprint runs`."
            )
        return found[0]

    def inputs(self, run: Run, *kinds: str) -> list[Run]:
        """The runs that `run` was built from, in commit order: all, or those of the given kinds."""
        names = [name for (name,) in self.rows("SELECT input_run FROM run_inputs", [run])]
        found = sorted(self._read_runs(names), key=lambda parent: parent.order)
        return [parent for parent in found if not kinds or parent.kind in kinds]

    def frame(self, query: str, runs: Sequence[Located] | None, /, **given: Any) -> pl.DataFrame:
        """A query's result as a Polars frame. See `fetch`."""
        import polars as pl

        return self.fetch(pl.DataFrame, query, runs, **given)

    def rows(self, query: str, runs: Sequence[Located] | None, /, **given: Any) -> list[Any]:
        """A query's result as tuples. See `fetch`."""
        return self.fetch(duckdb.DuckDBPyRelation.fetchall, query, runs, **given)

    def fetch(
        self,
        consume: Callable[[duckdb.DuckDBPyRelation], Result],
        query: str,
        runs: Sequence[Located] | None,
        /,
        **given: Any,
    ) -> Result:
        """Run a query whose tables hold the rows of `runs` alone (None: of every run).

        Each frame in `given` is a table of that name, or adds rows to the warehouse's table of that
        name. Any other value is a `$parameter`.
        """
        self._require_whole(
            [r for r in runs or () if isinstance(r, Run) and r.id not in self._whole]
        )
        for attempt in range(1, ATTEMPTS + 1):
            before = self.run_names() if runs is None else []
            folders = [self.runs_folder / name for name in before] + [r.folder for r in runs or ()]
            try:
                result = consume(self._relation(query, folders, given))
            except duckdb.Error:
                if runs is None and before != self.run_names() and attempt < ATTEMPTS:
                    continue  # a file vanished: list again
                _require_present(runs or ())
                raise
            _require_present(runs or ())
            return result
        raise AssertionError("unreachable")

    def _require_whole(self, runs: list[Run]) -> None:
        """A table with no file reads as empty, so each file that a run wrote must be there."""
        query = "SELECT run, list(table_name) FROM run_tables GROUP BY run"
        written = dict(self.readable_rows(query, [run.name for run in runs]))
        for run in runs:
            tables = written.get(run.name)
            if not tables or not all(table_file(run.folder, name).exists() for name in tables):
                _require_present([run])
                raise UserError(f"The run {run.name} has lost a file. Run `microprint check`.")
            self._whole.add(run.id)

    def _relation(
        self, query: str, folders: Sequence[Path], given: dict[str, Any]
    ) -> duckdb.DuckDBPyRelation:
        parameters = self.engine.prepare(query, folders, given)
        return self.engine.connection.sql(query, params=parameters or None)

    def readable_rows(self, query: str, names: list[str]) -> list[Any]:
        """A query's rows from the named runs, leaving out each run that cannot be read."""
        if not names:
            return []
        try:
            return self._relation(query, [self.runs_folder / n for n in names], {}).fetchall()
        except duckdb.Error:
            half = len(names) // 2
            halves = (names[:half], names[half:]) if half else ()
            return [row for part in halves for row in self.readable_rows(query, part)]

    def _read_runs(self, names: list[str]) -> list[Run]:
        return [self._as_run(row) for row in self.readable_rows(_RUN_ROWS, names)]

    def _stamp(self, name: str) -> run_cache.Stamp:
        try:
            status = os.stat(f"{self.runs_folder}/{name}/runs.parquet")  # noqa: PTH116 (hot loop)
        except (FileNotFoundError, NotADirectoryError):
            return None
        return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns

    def _entries(self) -> list[str]:
        if not self.runs_folder.is_dir():
            return []
        with os.scandir(self.runs_folder) as entries:
            return sorted(entry.name for entry in entries if entry.is_dir())

    def _check_format(self) -> bool:
        entries = self._entries()
        versions = [int(found[1]) for name in entries if (found := RESERVED.fullmatch(name))]
        if entries and not versions:
            raise UserError(f"{self.root} holds a runs/ folder but is no warehouse. Change -w.")
        if versions and max(versions) > FORMAT_VERSION:
            raise UserError(
                f"{self.root} has warehouse format {max(versions)}, and this microprint reads up "
                f"to format {FORMAT_VERSION}. Upgrade microprint to open it."
            )
        return bool(versions)


def _require_present(runs: Sequence[Located]) -> None:
    if gone := [run.folder.name for run in runs if not run.folder.is_dir()]:
        raise UserError(f"The run {some(gone)} was removed while this command read it. Try again.")
