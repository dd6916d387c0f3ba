"""`export`."""

from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

from ...warehouse.messages import count, some
from ..session import Verbatim, output_path, reading

app = typer.Typer()

# Files that a kind of run adds to its tables. Each module has `export(warehouse, run, folder)`.
_WRITERS = {"cluster": "tree_files", "transcripts": "transcript_files"}


@app.command()
def export(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder to write to.")],
    run: Annotated[
        str | None,
        typer.Option(
            "--run",
            metavar="RUN",
            help="Only this run, with its files for other programs: matrices, trees or tracks.",
        ),
    ] = None,
    verbatim: Verbatim = False,
) -> None:
    """Write one Parquet file a table, and each feature table as a wide matrix."""
    from ...warehouse.writers import feature_files, parquet_files

    with reading() as warehouse:
        chosen = warehouse.run(run) if run else None
        output_path(warehouse, folder).mkdir(parents=True, exist_ok=True)
        written = parquet_files.export(warehouse, chosen, folder)
        if chosen is None:
            for features in warehouse.runs(None, "features"):
                written += feature_files.export(
                    warehouse, features, folder / "matrices" / features.name
                )
        elif chosen.kind == "features":
            written += feature_files.export(warehouse, chosen, folder, text=True, verbatim=verbatim)
        elif chosen.kind in _WRITERS:
            writer = import_module(f"...warehouse.writers.{_WRITERS[chosen.kind]}", __package__)
            written += writer.export(warehouse, chosen, folder)
    names = (path.relative_to(folder) for path in reversed(written))
    print(f"Wrote {count(len(written), 'file')} to {folder}: {some(names, most=12)}.")
