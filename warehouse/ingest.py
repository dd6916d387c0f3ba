"""Ingest as one run: files are read once, and a sample's data is never replaced."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import accumulate, chain, groupby
from pathlib import Path
from typing import Any

import polars as pl

from .commit import build
from .datasets import DATA_KINDS
from .draft import Draft
from .intake import Batch, Intake, NothingNewError
from .look_ahead import look_ahead
from .messages import UserError, note, some
from .provenance import Plan, as_json, sha256
from .readers.spreadsheet import split_sheet
from .readers.text import refuse_oversize
from .store import Run, Warehouse

_READ_AHEAD = 2
_SMALL_FILE = 1 << 27  # larger ones are read one at a time, to bound memory
_GROUP_BYTES = 1 << 23  # of files that are read together


def ingest_data(
    warehouse: Warehouse,
    *,
    kind: str,
    dataset: str,
    paths: Sequence[Path],
    options: Mapping[str, Any],
    read: Callable[[list[Path]], Iterable[Batch]],
    companions: Sequence[Path] = (),
    prefix: str = "",
    name: str | None = None,
) -> Run | None:
    """Ingest data files as one run, or return None if they hold nothing new.

    A file with the content and `options` of an earlier one is skipped, and so is a sample whose
    data is already stored. `read` is given one file or several small ones; see `one_by_one`.
    `companions` are other files that it uses, such as a design.
    """
    earlier = warehouse.runs(dataset, *DATA_KINDS)
    extra = hash_files(companions)
    parameters = {**options, "prefix": prefix, "companions": sorted(extra.values())}
    if sheets := [sheet for path in paths if (sheet := split_sheet(path)[1])]:
        parameters["sheets"] = sheets
    files = _unseen(warehouse, earlier, hash_files(paths), parameters)
    if not files:
        return None
    plan = Plan(kind=kind, dataset=dataset, parameters=parameters, files=files | extra, name=name)
    intake = Intake(
        warehouse, plan, earlier, lambda group: (_prefixed(b, prefix) for b in read(group))
    )

    def fill(draft: Draft) -> None:
        intake.refuse_other_kind(earlier)
        for batch in _read_ahead([Path(path) for path in files], intake.read):
            intake.add(draft, batch)
        intake.finish(draft)

    try:
        return build(warehouse, plan, fill, recheck=intake.recheck)
    except NothingNewError:
        return None


def one_by_one(
    read: Callable[[Path], Iterable[Batch]],
) -> Callable[[list[Path]], Iterable[Batch]]:
    """A reader of single files as `ingest_data` takes it, with each sample's `path` filled in."""
    return lambda group: (
        replace(batch, samples=batch.samples.with_columns(path=pl.lit(str(path))))
        for path in group
        for batch in read(path)
    )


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
    read = warehouse.rows("SELECT path, sha256 FROM run_files", [run])
    same_options = as_json({name: run.parameters.get(name) for name in options}) == as_json(options)
    return same_options and {_content(*file) for file in read} == {
        _content(*file) for file in files.items()
    }


def hash_files(paths: Sequence[Path]) -> dict[str, str]:
    """Each path's SHA-256."""
    files = [split_sheet(path)[0] for path in paths]
    if absent := [file for file in files if not file.is_file()]:
        raise UserError(f"{absent[0]}: there is no such file. Check the path.")
    for file in files:
        refuse_oversize(file, file.stat().st_size)
    with ThreadPoolExecutor() as pool:
        return dict(zip(map(str, paths), pool.map(sha256, files), strict=True))


def _content(path: str, digest: str) -> tuple[str, str | None]:
    return digest, split_sheet(Path(path))[1]


def _unseen(
    warehouse: Warehouse, earlier: list[Run], files: dict[str, str], parameters: dict[str, Any]
) -> dict[str, str]:
    alike = [run for run in earlier if run.parameters_json == as_json(parameters)]
    rows = warehouse.rows("SELECT path, sha256, run FROM run_files", alike)
    seen = {_content(path, digest): f"{path} in run {run}" for path, digest, run in rows}
    unseen = {}
    for path, digest in files.items():
        content = _content(path, digest)
        if content in seen:
            note(f"{path}: skipped, as it is already ingested ({seen[content]}).")
        else:
            unseen[path], seen[content] = digest, f"the same content as {path}"
    return unseen


def _read_ahead(
    paths: list[Path], read: Callable[[list[Path]], Iterable[Batch]]
) -> Iterator[Batch]:
    """The files' batches in order, with the next groups of small files read on other threads."""
    sizes = [split_sheet(path)[0].stat().st_size for path in paths]
    if len(paths) == 1 or max(sizes) > _SMALL_FILE:
        return chain.from_iterable(read([path]) for path in paths)
    step = min(_GROUP_BYTES, sum(sizes) // _READ_AHEAD + 1)
    starts = zip(paths, accumulate(sizes, initial=0), strict=False)
    groups = ([path for path, _ in group] for _, group in groupby(starts, lambda s: s[1] // step))
    return chain.from_iterable(look_ahead(lambda g: list(read(g)), groups, depth=_READ_AHEAD))


def _prefixed(batch: Batch, prefix: str) -> Batch:
    renamed = (prefix + pl.col("sample").cast(pl.String)).alias("sample")
    return batch.changed(lambda frame: frame.with_columns(renamed)) if prefix else batch
