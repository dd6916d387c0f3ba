"""Takes samples into a draft, keeping each sample and marker to one source."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import polars as pl
import polars.selectors as cs

from ..schema.definitions import tables
from .datasets import CURRENT, DATA_KINDS, SHEET_KIND, report_changes, respelled, spellings
from .draft import Draft
from .engine import identifier
from .messages import UserError, count, note, some
from .provenance import Plan
from .store import Run, Warehouse


@dataclass(frozen=True)
class Batch:
    """Whole samples, each once."""

    samples: pl.DataFrame  # sample, marker, path: each that was run, with or without signal
    tables: Mapping[str, pl.DataFrame]  # rows by table; the first table holds the samples' data
    attributes: pl.DataFrame | None = None  # sample, attribute, value

    def changed(self, change: Callable[[pl.DataFrame], pl.DataFrame]) -> "Batch":
        """The batch after a change to each of its frames that has a `sample` column."""
        return Batch(
            change(self.samples),
            {name: change(f) if "sample" in f.columns else f for name, f in self.tables.items()},
            None if self.attributes is None else change(self.attributes),
        )


@dataclass(frozen=True)
class _Source:
    path: str
    run: str

    def __str__(self) -> str:
        return f"{self.path} (run {self.run})"


class NothingNewError(Exception):
    """Every sample in the files is stored already."""


class Intake:
    """Writes batches to a draft, keeping each sample and marker to one source."""

    def __init__(
        self,
        warehouse: Warehouse,
        plan: Plan,
        earlier: list[Run],
        read: Callable[[list[Path]], Iterable[Batch]],
    ) -> None:
        self.warehouse, self.plan, self.earlier, self.read = warehouse, plan, earlier, read
        self.stored = self._sources(earlier)
        self.added: dict[tuple[str, str], str] = {}
        self.attributes: list[pl.DataFrame] = []

    def add(self, draft: Draft, batch: Batch) -> None:
        rows = batch.samples.select("sample", "marker", "path").iter_rows()
        paths = {(sample, marker): path for sample, marker, path in rows}
        if known := {k: path for k, path in paths.items() if k in self.stored or k in self.added}:
            batch = self._without(batch, known)
            holders = {self.stored[key].run for key in known if key in self.stored}
            draft.inputs += [run for run in self.earlier if run.name in holders]
        self.added |= {key: path for key, path in paths.items() if key not in known}
        source_table = pl.lit(next(iter(batch.tables)))
        draft.write("samples", batch.samples.with_columns(source_table=source_table))
        for table, frame in batch.tables.items():
            draft.write(table, frame)
        if batch.attributes is not None and batch.attributes.height:
            self.attributes.append(batch.attributes.select("sample", "attribute", "value"))

    def finish(self, draft: Draft) -> None:
        if not self.added:
            raise NothingNewError
        if self.attributes:
            known = spellings(self.warehouse, self.plan.dataset)
            cells = respelled(pl.concat(self.attributes), known)
            draft.write("file_attributes", cells.unique(maintain_order=True))
            draft.flush()
            query = (
                "SELECT attribute, min(sample) FROM (SELECT sample, attribute FROM file_attributes"
                " GROUP BY ALL HAVING min(value) <> max(value)) GROUP BY ALL ORDER BY ALL"
            )
            for name, sample in self.warehouse.rows(query, [*self.earlier, draft]):
                note(f"Files disagree on {name} (as for {sample}): it is unset until a sheet says.")
        if sheets := self.warehouse.runs(self.plan.dataset, SHEET_KIND):
            draft.flush()
            sources = [*self.earlier, *sheets]
            report_changes(
                *(self.warehouse.frame(CURRENT, runs) for runs in (sources, [*sources, draft]))
            )
        samples, markers = (dict.fromkeys(names) for names in zip(*self.added, strict=True))
        note(f"Read {count(len(samples), 'sample')}. Markers: {some(markers)}.")

    def recheck(self) -> None:
        current = self.warehouse.runs(self.plan.dataset, *DATA_KINDS)
        arrived = [run for run in current if run not in self.earlier]
        self.refuse_other_kind(arrived)
        for key, source in self._sources(arrived).items():
            if key in self.added:
                raise _conflict(self.added[key], key, source)

    def refuse_other_kind(self, runs: list[Run]) -> None:
        if other := next((run.kind for run in runs if run.kind != self.plan.kind), None):
            raise UserError(
                f"The dataset {self.plan.dataset!r} holds {other.removeprefix('ingest-')}. "
                "Put these files in another dataset."
            )

    def _sources(self, runs: list[Run]) -> dict[tuple[str, str], _Source]:
        rows = self.warehouse.rows("SELECT sample, marker, path, run FROM samples", runs)
        return {(sample, marker): _Source(path, run) for sample, marker, path, run in rows}

    def _read_again(self, paths: Iterable[str], like: pl.DataFrame) -> pl.DataFrame:
        """The rows that this command took from these files, which its draft cannot yet give."""
        plain = (cs.categorical() | cs.enum()).cast(pl.String)
        frames = [like.clear().with_columns(plain)]
        for path in paths:
            taken = [key for key, source in self.added.items() if source == path]
            for batch in self.read([Path(path)]):
                rows = next(iter(_among(batch, taken, "semi").tables.values()))
                frames.append(rows.with_columns(plain))
        return pl.concat(frames, how="diagonal_relaxed")

    def _without(self, batch: Batch, known: dict[tuple[str, str], str]) -> Batch:
        """The batch less its `known` samples (with their paths), whose rows must be as stored."""
        table, frame = next(iter(batch.tables.items()))
        repeats = pl.DataFrame([*known], ["sample", "marker"], orient="row")
        on = "sample, marker" if "marker" in frame.columns else "sample"
        types = {column.name: column.type for column in tables()[table].columns}
        compared = [column for column in frame.columns if column != "position"]
        names = ", ".join(f"{identifier(c)}::{types[c]} AS {identifier(c)}" for c in compared)
        # A cumulative matrix gains columns, in which its earlier samples are zero.
        signal = "WHERE value IS DISTINCT FROM 0" if table == "measurements" else ""
        old, new = (
            f"SELECT {names} FROM {source} SEMI JOIN repeats USING ({on}) {signal}"
            for source in (table, "incoming")
        )
        query = f"SELECT sample FROM (({old} EXCEPT ALL {new}) UNION ALL ({new} EXCEPT ALL {old}))"
        given = {"repeats": repeats, "incoming": frame}
        if others := dict.fromkeys(self.added[key] for key in known if key in self.added):
            given[table] = self._read_again(others, frame)
        for (sample,) in self.warehouse.rows(f"{query} ORDER BY 1 LIMIT 1", self.earlier, **given):
            clash = next(key for key in known if key[0] == sample)
            raise _conflict(known[clash], clash, self.stored.get(clash) or self.added[clash])
        paths, samples = dict.fromkeys(known.values()), dict.fromkeys(repeats["sample"])
        note(f"{some(paths)}: skipped samples that are stored already: {some(samples)}.")
        return _among(batch, [*known], "anti")


def _among(batch: Batch, keys: list[tuple[str, str]], how: Literal["semi", "anti"]) -> Batch:
    """The batch's rows that are ("semi") or are not ("anti") of these samples and markers."""
    listed = pl.DataFrame(keys, ["sample", "marker"], orient="row")

    def choose(rows: pl.DataFrame) -> pl.DataFrame:
        on = [name for name in listed.columns if name in rows.columns]
        return rows.cast(dict.fromkeys(on, pl.String)).join(
            listed, on=on, how=how, maintain_order="left"
        )

    return batch.changed(choose)


def _conflict(path: str, key: tuple[str, str], source: object) -> UserError:
    return UserError(
        f"{path}: the sample {key[0]!r} already has other data for marker {key[1]!r}, from "
        f"{source}. For another marker or strand, name it in --marker or --strand; for another "
        "sample of that name, add a --prefix; to replace it, `rm` the earlier run."
    )
