"""`runs`, `show`, `rm` and `check`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from ...warehouse.messages import UserError, count
from ..session import RunName, reading
from ..terminal import print_table

if TYPE_CHECKING:
    from ...warehouse.store import Run, Warehouse

app = typer.Typer()


@app.command()
def runs(
    dataset: Annotated[
        str | None, typer.Argument(metavar="[DATASET]", help="List only this dataset's runs.")
    ] = None,
) -> None:
    """List the runs, oldest first."""
    with reading() as warehouse:
        listed = warehouse.runs(dataset)
    rows = [(r.name, r.kind, r.dataset, f"{r.created_at:%Y-%m-%d %H:%M}") for r in listed]
    print_table(("run", "kind", "dataset", "created (UTC)"), rows)


@app.command()
def show(name: RunName) -> None:
    """Show a run: its command, parameters, tables, metrics and lineage."""
    with reading() as warehouse:
        run = warehouse.run(name)
        (versions,) = warehouse.rows("SELECT versions FROM runs", [run])[0]
        facts = {
            "kind": run.kind,
            "dataset": run.dataset,
            "created": f"{run.created_at:%Y-%m-%d %H:%M:%S} UTC",
            "command": run.command,
            "parameters": run.parameters_json,
            "seed": "none" if run.seed is None else run.seed,
            "versions": versions,
        }
        print(run.name, *(f"  {fact}: {value}" for fact, value in facts.items()), sep="\n")
        for header, query in (
            (("table", "rows"), "SELECT table_name, row_count FROM run_tables ORDER BY 1"),
            (
                ("metric", "value", "lower", "upper"),
                "SELECT metric, value, lower, upper FROM metrics WHERE class IS NULL",
            ),
        ):
            if rows := warehouse.rows(query, [run]):
                print()
                print_table(header, rows)
        print("\nLineage")
        _print_lineage(warehouse, run, "  ", set())


def _print_lineage(warehouse: Warehouse, run: Run, indent: str, shown: set[str]) -> None:
    print(f"{indent}{run.name} ({'see above' if run.name in shown else run.kind})")
    if run.name not in shown:
        shown.add(run.name)
        for path, digest in warehouse.rows("SELECT path, sha256 FROM run_files", [run]):
            print(f"{indent}  {path} (SHA-256 {digest})")
        for parent in reversed(warehouse.inputs(run)):
            _print_lineage(warehouse, parent, indent + "  ", shown)


@app.command()
def rm(
    name: RunName,
    cascade: Annotated[
        bool, typer.Option("--cascade", help="Also remove every run that was built from it.")
    ] = False,
) -> None:
    """Remove a run."""
    from ...warehouse.maintenance import remove

    with reading() as warehouse:
        print(f"Removed {', '.join(remove(warehouse, name, cascade=cascade))}.")


@app.command()
def check() -> None:
    """Verify every run's files and lineage, clear abandoned staging, and rebuild the catalog."""
    from ...warehouse.catalog import ensure_catalog
    from ...warehouse.maintenance import problems
    from ...warehouse.staging import sweep

    with reading() as warehouse:
        sweep(warehouse.root)
        ensure_catalog(warehouse, rebuild=True)
        if found := problems(warehouse):
            print(*found, sep="\n")
            raise UserError(
                f"{count(len(found), 'run')} failed the check. Restore each folder from a backup, "
                "or remove the run with `microprint rm RUN --cascade` and make it again."
            )
        print(f"OK: {count(len(warehouse.run_names()), 'run')}, each whole.")
