"""Start-up, queries and upkeep."""

import shutil
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl

from microprint.schema.definitions import views
from microprint.warehouse.commit import build
from microprint.warehouse.draft import Draft
from microprint.warehouse.provenance import Plan
from microprint.warehouse.store import Warehouse

from . import inputs
from .harness import MICROPRINT, Figure, Timing, process
from .race import PARTS, ROOT, Bench, script

MODEL = "train d --label soil --group plot --features features --model lda --folds 5"

Rows = Iterator[Timing | Figure]


def run(scratch: Path, data: Path | None) -> Rows:
    small, large = (_study(scratch, scale) for scale in (1, 100))
    yield from start_up(small)
    yield from (small.race(command) for command in ("runs", "show model", "schema"))
    yield from queries(small)
    yield from queries(large)
    yield from many_runs(small)
    yield read_only_install(small)
    yield Bench(scratch, "all four analyses").race("demo")


def _study(scratch: Path, scale: int) -> Bench:
    (folder := scratch / f"study{scale}").mkdir()
    inputs.profiles(folder, 30 * scale)
    bench = Bench(folder, f"{90 * scale:,} profiles")
    bench.run("ingest profiles d peaks.txt")
    bench.run("ingest samples d samples.csv")
    bench.run("features d --name features")
    bench.run(f"{MODEL} --name model")
    return bench


def _shortest(command: Sequence[object], cwd: Path | None = None) -> float:
    return min(process(command, cwd=cwd).seconds for _ in range(7))


def _within(what: str, seconds: float, baseline: float, most: float) -> Figure:
    value = f"{seconds / baseline:.1f}× ({seconds:.2f} s and {baseline:.2f} s)"
    return Figure(what, value, f"at most {most}×", seconds <= most * baseline)


def start_up(bench: Bench) -> Rows:
    bare = _shortest([sys.executable, "-c", "import duckdb"])
    for words, most in ((["--help"], 3), (["sql", "SELECT count(*) FROM peaks"], 4)):
        seconds = _shortest([*MICROPRINT, "-w", "w", *words], bench.folder)
        yield _within(f"`{words[0]}` over `import duckdb`", seconds, bare, most)
    libraries = "numpy, polars, pyarrow.parquet, duckdb, typer"
    for what, code in (("Polars", "polars"), ("what every write needs", libraries)):
        seconds = _shortest([sys.executable, "-c", f"import {code}"])
        yield Figure(f"Importing {what}", f"{seconds:.2f} s")


def queries(bench: Bench) -> Rows:
    for view in sorted(views().keys() - {"probe_track"}):  # that one is timed with the tracks
        peer = script("others.query", f"FROM {view}", by="DuckDB on the catalog")
        yield bench.race(f"sql 'FROM {view}' --format csv", peer, job=f"`{view}`", target=None)
    for command in ("check", "export all"):
        yield bench.race(command)


def many_runs(bench: Bench) -> Rows:
    """The same commands on 10 runs and on 2,000. The added runs each hold one metric."""
    commands = {
        "sql": "sql 'SELECT count(*) FROM peaks'",
        "sql, of a table in every run": "sql 'SELECT avg(value) FROM metrics'",
        "runs": "runs",
        "show": "show model",
        "ingest": "ingest profiles e peaks.txt --name new",
        "features": "features d --min-height 60 --name new",
        "train": f"{MODEL} --name new",
    }
    times: dict[tuple[int, str], float] = {}
    for runs in (10, 2000):
        _fill_to(bench.folder / "w", runs)
        for name, command in [*commands.items()] * 2:
            steps = {name: command} | ({"rm": "rm new"} if command.endswith("new") else {})
            for step, words in steps.items():
                seconds = bench.run(words).seconds
                times[runs, step] = min(seconds, times.get((runs, step), seconds))
    for name in (*commands, "rm"):
        yield _within(f"2,000 runs over 10: {name}", times[2000, name], times[10, name], 2)


def _fill_to(root: Path, runs: int) -> None:
    """Commit one run, and copy it under new names and ids: far quicker than 2,000 commands."""
    warehouse = Warehouse(root)
    plan = Plan(kind="filler", dataset="other", seed=runs)
    first = build(warehouse, plan, lambda d: d.write("metrics", {"metric": ["m"], "value": [1.0]}))
    tables = {file.stem: pl.read_parquet(file) for file in first.folder.iterdir()}
    for order in range(len(warehouse.runs()), runs):
        (folder := warehouse.runs_folder / f"copy{order}").mkdir()
        draft, record = Draft(folder, folder.name, "other"), {"run_id": pl.lit(folder.name)}
        for name, rows in tables.items():
            own = record | {"run_order": first.order + order} if name == "runs" else {}
            draft.write(name, rows.with_columns(**own))
        draft.flush()
    warehouse.close()


def read_only_install(bench: Bench) -> Figure:
    """Files stand where cache folders would go, which stops even root from writing there."""
    site, cache = bench.folder / "site", bench.folder / "cache"
    for part in PARTS:
        ignore = shutil.ignore_patterns("__pycache__")
        shutil.copytree(ROOT / part, site / "microprint" / part, ignore=ignore)
    (site / "microprint" / "__init__.py").touch()
    for folder in [path for path in site.rglob("*") if path.is_dir()]:
        (folder / "__pycache__").touch()
    settings = ["-u", "NUMBA_CACHE_DIR", f"PYTHONPATH={site}", f"XDG_CACHE_HOME={cache}"]
    train = ["env", *settings, *MICROPRINT, "-w", "w", *MODEL.replace("lda", "knn").split()]
    first, second = (process([*train, "--seed", seed], cwd=bench.folder) for seed in (1, 2))
    said = [done.err.count("Compiling") for done in (first, second)]
    value = (
        f"{first.seconds:.1f} s, then {second.seconds:.1f} s; notices: {said[0]}, then {said[1]}"
    )
    met = said == [1, 0] and any(cache.rglob("*.nbi"))
    return Figure("`train` twice from a read-only install", value, "compiles once", met)
