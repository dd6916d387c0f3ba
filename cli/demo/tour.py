"""Runs each analysis's demo as a user would type it.

A part is a module with TITLE, `simulate(folder, rng)`, COMMANDS and QUERIES. Its files go in a
folder of its own name, and its commands run one level above. Each run that they `--name` gets a
report.
"""

import glob
import shlex
from collections.abc import Iterable, Sequence
from contextlib import chdir
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from types import ModuleType

import numpy as np

from .. import session
from ..main import run

PARTS = ("profiles", "arrays", "fingerprints", "transcripts")
SEED = 1


def tour(folder: Path, names: Sequence[str], *, files_only: bool) -> int:
    """Simulate each part's files and run its commands. Return the first status that is not 0."""
    root = session.root.get()
    prefix = ["-w", str(root.resolve())]
    parts = {name: import_module(f".{name}", __package__) for name in names}
    for name, part in parts.items():
        (folder / name).mkdir(parents=True, exist_ok=True)
        part.simulate(folder / name, np.random.default_rng(SEED))
        if files_only:
            continue
        print(f"\n== {part.TITLE} (simulated data) ==")
        with chdir(folder):
            for command in part.COMMANDS:
                print(f"\n$ microprint {command}", flush=True)
                if status := run([*prefix, *_words(command)]):
                    return status
    if not files_only:
        print("\nQueries to try:")
        for query in (query for part in parts.values() for query in part.QUERIES):
            print(f'  microprint -w {shlex.quote(str(root))} sql "{query}"')
    print(f"\nWrote simulated files to {folder}.", flush=True)
    if not files_only:
        print(f"Wrote reports. Open {_write_reports(folder, parts.values())}")
    return 0


def _write_reports(folder: Path, parts: Iterable[ModuleType]) -> Path:
    """Write the report of each named run, and return their index page."""
    from ..reports.page import Page, View
    from ..reports.render import compose, write_index, write_report

    listed: dict[str, dict[str, Page]] = {}
    with session.reading() as warehouse:
        for part in parts:
            words = pairwise(shlex.split(" ".join(part.COMMANDS)))
            for name in (word for option, word in words if option == "--name"):
                page, address = (
                    compose(warehouse, warehouse.run(name), View()),
                    f"reports/{name}.html",
                )
                write_report(page, folder / address)
                listed.setdefault(part.TITLE, {})[address] = page
    write_index(listed, folder / "index.html")
    return folder / "index.html"


def _words(command: str) -> list[str]:
    """Split and expand a command as a shell does."""
    return [name for word in shlex.split(command) for name in sorted(glob.glob(word)) or [word]]  # noqa: PTH207
