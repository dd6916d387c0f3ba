"""Runs each analysis's demo as a user would type it.

A part is a module with TITLE, `simulate(folder, rng)`, COMMANDS and QUERIES. Its files go in a
folder of its own name, and its commands run one level above.
"""

import glob
import shlex
from collections.abc import Sequence
from contextlib import chdir
from importlib import import_module
from pathlib import Path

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
    print(f"\nWrote simulated files to {folder}.")
    return 0


def _words(command: str) -> list[str]:
    """Split and expand a command as a shell does."""
    return [name for word in shlex.split(command) for name in sorted(glob.glob(word)) or [word]]  # noqa: PTH207
