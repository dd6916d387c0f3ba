"""Ingest as one run: files are read once, and a sample's data is never replaced."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl

from ..schema.definitions import tables
from .commit import build
from .datasets import DATA_KINDS, attribute_runs
from .draft import Draft
from .engine import identifier
from .messages import UserError, count, note, some
from .provenance import Plan, as_json, sha256
from .readers.spreadsheet import split_sheet
from .store import Run, Warehouse

_READ_AHEAD = 2
_SMALL_FILE = 1 << 26  # larger ones are read one at a time, to bound memory


@dataclass(frozen=True)
class Batch:
    """Whole samples from one file."""

    samples: pl.DataFrame  # sample, marker: each that was run, with or without signal
    tables: Mapping[str, pl.DataFrame]  # rows by table; the first table holds the samples' data
    attributes: pl.DataFrame | None = None  # sample, attribute, value


@dataclass(frozen=True)
class _Source:
    path: str
    run: str

    def __str__(self) -> str:
        return f"{self.path} (run {self.run})"


class _NothingNewError(Exception):
    pass


def ingest_data(
    warehouse: Warehouse,
    *,
    kind: str,
    dataset: str,
    paths: Sequence[Path],
    options: Mapping[str, Any],
    read: Callable[[Path], Iterable[Batch]],
    companions: Sequence[Path] = (),
    prefix: str = "",
    name: str | None = None,
) -> Run | None:
    """Ingest data files as one run, or return None if they hold nothing new.

    A file with the content and `options` of an earlier one is skipped, and so is a sample whose
    data is already stored. `companions` are other files that `read` uses, such as a design.
    """
    earlier = warehouse.runs(dataset, *DATA_KINDS)
    extra = hash_files(companions)
    parameters = {**options, "prefix": prefix, "companions": sorted(extra.values())}
    files = _unseen(warehouse, earlier, hash_files(paths), parameters)
    if not files:
        return None
    plan = Plan(kind=kind, dataset=dataset, parameters=parameters, files=files | extra, name=name)
    intake = _Intake(warehouse, plan, earlier)

    def fill(draft: Draft) -> None:
        intake.refuse_other_kind(earlier)
        for path, batches in _read_ahead([Path(path) for path in files], read):
            for batch in batches:
                intake.add(draft, path, _prefixed(batch, prefix))
        intake.finish(draft)

    try:
        return build(warehouse, plan, fill, recheck=intake.recheck)
    except _NothingNewError:
        return None


def ingest_reference(
    warehouse: Warehouse,
    *,
    kind: str,
    dataset: str,
    paths: Sequence[Path],
    options: Mapping[str, Any],
    fill: Callable[[Draft], object],
    name: str | None = None,
) -> Run | None:
    """Ingest a file of which the latest counts, such as an annotation. None if it already does."""
    files, earlier = hash_files(paths), warehouse.runs(dataset, kind)
    if earlier and is_ingest_of(warehouse, earlier[-1], files, options):
        note(f"{some(files)}: already ingested, in run {earlier[-1].name}.")
        return None
    parameters = {**options, "follows": earlier[-1].id if earlier else None}
    plan = Plan(kind=kind, dataset=dataset, parameters=parameters, files=files, name=name)
    return build(warehouse, plan, fill)


def is_ingest_of(
    warehouse: Warehouse, run: Run, files: Mapping[str, str], options: Mapping[str, Any]
) -> bool:
    """Whether `run` read files with this content, under these options."""
    hashes = {digest for (digest,) in warehouse.rows("SELECT sha256 FROM run_files", [run])}
    same_options = as_json({name: run.parameters.get(name) for name in options}) == as_json(options)
    return same_options and hashes == set(files.values())


def hash_files(paths: Sequence[Path]) -> dict[str, str]:
    """Each path's SHA-256."""
    files = [split_sheet(path)[0] for path in paths]
    if absent := [file for file in files if not file.is_file()]:
        raise UserError(f"{absent[0]}: there is no such file. Check the path.")
    with ThreadPoolExecutor() as pool:
        return dict(zip(map(str, paths), pool.map(sha256, files), strict=True))


def spellings(warehouse: Warehouse, dataset: str) -> dict[str, str]:
    """The dataset's attribute names by their lower case, so that each keeps one spelling."""
    query = (
        "SELECT attribute FROM file_attributes UNION SELECT attribute FROM name_patterns "
        "UNION SELECT attribute FROM sheet_cells"
    )
    rows = warehouse.rows(query, attribute_runs(warehouse, dataset))
    return {name.casefold(): name for (name,) in rows}


def _unseen(
    warehouse: Warehouse, earlier: list[Run], files: dict[str, str], parameters: dict[str, Any]
) -> dict[str, str]:
    alike = [run for run in earlier if run.parameters_json == as_json(parameters)]
    rows = warehouse.rows("SELECT path, sha256, run FROM run_files", alike)
    seen = {
        (digest, split_sheet(Path(path))[1]): f"{path} in run {run}" for path, digest, run in rows
    }
    unseen = {}
    for path, digest in files.items():
        content = (digest, split_sheet(Path(path))[1])
        if content in seen:
            note(f"{path}: skipped, as it is already ingested ({seen[content]}).")
        else:
            unseen[path], seen[content] = digest, f"the same content as {path}"
    return unseen


def _read_ahead(
    paths: list[Path], read: Callable[[Path], Iterable[Batch]]
) -> Iterator[tuple[Path, Iterable[Batch]]]:
    """Each file's batches in order, with the next few small files read on other threads."""
    if len(paths) == 1 or any(split_sheet(p)[0].stat().st_size > _SMALL_FILE for p in paths):
        yield from ((path, read(path)) for path in paths)
        return
    with ThreadPoolExecutor(_READ_AHEAD) as pool:
        pending = []
        for path in paths:
            pending.append((path, pool.submit(lambda path: list(read(path)), path)))
            if len(pending) > _READ_AHEAD:
                done, future = pending.pop(0)
                yield done, future.result()
        yield from ((path, future.result()) for path, future in pending)


def _prefixed(batch: Batch, prefix: str) -> Batch:
    renamed = (prefix + pl.col("sample").cast(pl.String)).alias("sample")
    return _each_frame(batch, lambda frame: frame.with_columns(renamed)) if prefix else batch


def _each_frame(batch: Batch, change: Callable[[pl.DataFrame], pl.DataFrame]) -> Batch:
    return replace(
        batch,
        samples=change(batch.samples),
        tables={n: change(f) if "sample" in f.columns else f for n, f in batch.tables.items()},
        attributes=None if batch.attributes is None else change(batch.attributes),
    )


class _Intake:
    """Writes batches to a draft, keeping each sample and marker to one source."""

    def __init__(self, warehouse: Warehouse, plan: Plan, earlier: list[Run]) -> None:
        self.warehouse, self.plan, self.earlier = warehouse, plan, earlier
        self.stored = self._sources(earlier)
        self.added: dict[tuple[str, str], str] = {}
        self.attributes: list[pl.DataFrame] = []

    def add(self, draft: Draft, path: Path, batch: Batch) -> None:
        keys = batch.samples.select("sample", "marker").rows()
        for clash in (key for key in keys if key in self.added):
            raise _conflict(path, clash, self.added[clash])
        if known := [key for key in keys if key in self.stored]:
            batch = self._without(batch, known, path)
            holders = {self.stored[key].run for key in known}
            draft.inputs += [run for run in self.earlier if run.name in holders]
        self.added |= {key: str(path) for key in keys if key not in self.stored}
        source = {"path": pl.lit(str(path)), "source_table": pl.lit(next(iter(batch.tables)))}
        draft.write("samples", batch.samples.with_columns(**source))
        for table, frame in batch.tables.items():
            draft.write(table, frame)
        if batch.attributes is not None and batch.attributes.height:
            self.attributes.append(batch.attributes.select("sample", "attribute", "value"))

    def finish(self, draft: Draft) -> None:
        if not self.added:
            raise _NothingNewError
        if self.attributes:
            cells, known = pl.concat(self.attributes), spellings(self.warehouse, self.plan.dataset)
            names = cells["attribute"].unique(maintain_order=True)
            spelled = {name: known.setdefault(name.casefold(), name) for name in names}
            cells = cells.with_columns(pl.col("attribute").replace(spelled))
            draft.write("file_attributes", cells.unique(maintain_order=True))
            draft.flush()
            query = (
                "SELECT attribute, min(sample) FROM (SELECT sample, attribute FROM file_attributes"
                " GROUP BY ALL HAVING min(value) <> max(value)) GROUP BY ALL ORDER BY ALL"
            )
            for name, sample in self.warehouse.rows(query, [*self.earlier, draft]):
                note(f"Files disagree on {name} (as for {sample}): it is unset until a sheet says.")
        samples, markers = (dict.fromkeys(names) for names in zip(*self.added, strict=True))
        note(f"Read {count(len(samples), 'sample')}. Markers: {some(markers)}.")

    def recheck(self) -> None:
        current = self.warehouse.runs(self.plan.dataset, *DATA_KINDS)
        arrived = [run for run in current if run not in self.earlier]
        self.refuse_other_kind(arrived)
        for key, source in self._sources(arrived).items():
            if key in self.added:
                raise _conflict(Path(self.added[key]), key, source)

    def refuse_other_kind(self, runs: list[Run]) -> None:
        if other := next((run.kind for run in runs if run.kind != self.plan.kind), None):
            raise UserError(
                f"The dataset {self.plan.dataset!r} holds {other.removeprefix('ingest-')}. "
                "Put these files in another dataset."
            )

    def _sources(self, runs: list[Run]) -> dict[tuple[str, str], _Source]:
        rows = self.warehouse.rows("SELECT sample, marker, path, run FROM samples", runs)
        return {(sample, marker): _Source(path, run) for sample, marker, path, run in rows}

    def _without(self, batch: Batch, known: list[tuple[str, str]], path: Path) -> Batch:
        """The batch less its stored samples, whose rows must be the stored ones."""
        table, frame = next(iter(batch.tables.items()))
        repeats = pl.DataFrame(known, ["sample", "marker"], orient="row")
        on = "sample, marker" if "marker" in frame.columns else "sample"
        types = {column.name: column.type for column in tables()[table].columns}
        names = ", ".join(f"{identifier(c)}::{types[c]} AS {identifier(c)}" for c in frame.columns)
        old, new = (
            f"SELECT {names} FROM {source} SEMI JOIN repeats USING ({on})"
            for source in (table, "incoming")
        )
        query = f"SELECT sample FROM (({old} EXCEPT ALL {new}) UNION ALL ({new} EXCEPT ALL {old}))"
        given = {"repeats": repeats, "incoming": frame}
        for (sample,) in self.warehouse.rows(f"{query} ORDER BY 1 LIMIT 1", self.earlier, **given):
            clash = next(key for key in known if key[0] == sample)
            raise _conflict(path, clash, self.stored[clash])
        note(
            f"{path}: skipped samples that are stored already: {some(repeats['sample'].unique())}."
        )

        def drop(rows: pl.DataFrame) -> pl.DataFrame:
            keys = [name for name in repeats.columns if name in rows.columns]
            return rows.cast(dict.fromkeys(keys, pl.String)).join(repeats, on=keys, how="anti")

        return _each_frame(batch, drop)


def _conflict(path: Path, key: tuple[str, str], source: object) -> UserError:
    return UserError(
        f"{path}: the sample {key[0]!r} already has other data for marker {key[1]!r}, from "
        f"{source}. For another marker or strand, name it in --marker or --strand; for another "
        "sample of that name, add a --prefix; to replace it, `rm` the earlier run."
    )
