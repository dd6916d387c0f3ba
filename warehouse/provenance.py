"""What identifies a run: its plan, its files' hashes, our code, and a name."""

import hashlib
import json
import os
import platform
import re
import sys
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import Any

from .messages import UserError
from .store import Run

_PARTS = ("schema", "warehouse", "transforms", "models", "cli")
_LIBRARIES = ("duckdb", "polars", "pyarrow", "numpy", "scipy", "numba", "sklearn")
_NAME = re.compile(r"[^\W_](?:[\w.+-]{0,78}[\w+-])?")


@dataclass(frozen=True, kw_only=True)
class Plan:
    """All that decides a run's tables. An equal plan under the same code reuses the run."""

    kind: str
    dataset: str
    parameters: Mapping[str, Any] = field(default_factory=dict)  # resolved, and fit for JSON
    seed: int | None = None
    inputs: Sequence[Run] = ()  # every run that is read, the sheets behind labels included
    files: Mapping[str, str] = field(default_factory=dict)  # path to SHA-256
    name: str | None = None  # the user's --name
    hint: str = ""  # words for a default name, after the dataset and the kind

    def __post_init__(self) -> None:
        if not self.dataset.strip():
            raise UserError("The dataset's name is empty. Give it a name, such as `soils`.")
        if self.name is not None and not _NAME.fullmatch(self.name):
            raise UserError(
                f"--name {self.name!r} cannot name a run's folder. Use up to 80 letters, digits "
                "and `. _ + -`, starting with a letter or a digit."
            )

    @cached_property
    def signature(self) -> str:
        inputs = sorted({run.id for run in self.inputs})
        files = sorted(self.files.values())
        parts = [self.kind, self.dataset, self.parameters, self.seed, inputs, files, code_digest()]
        return hashlib.sha256(as_json(parts).encode()).hexdigest()

    def free_name(self, taken: Collection[str]) -> str:
        """A readable name that is not among `taken`, which is in lower case."""
        words = f"{self.dataset[:24]}-{self.kind.removeprefix('ingest-')}-{self.hint[:24]}"
        stem = "-".join(re.findall(r"[^\W_]+", words))
        names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
        return next(name for name in names if name.casefold() not in taken)


def as_json(value: object) -> str:
    return json.dumps(value, sort_keys=True, ensure_ascii=False)


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def code_digest() -> str:
    """A hash of the product's Python and SQL."""
    root = Path(__file__).parent.parent
    folders = (found for part in _PARTS for found in os.walk(root / part))
    paths = [f"{at}/{n}" for at, _, names in folders for n in names if n.endswith((".py", ".sql"))]
    return hashlib.sha256(b"".join(Path(path).read_bytes() for path in sorted(paths))).hexdigest()


def versions() -> dict[str, str]:
    """Versions of the product and of the libraries that this command has loaded."""
    loaded = {name: sys.modules[name].__version__ for name in _LIBRARIES if name in sys.modules}
    ours = {"microprint": version("microprint"), "code": code_digest()[:12]}
    return ours | {"python": platform.python_version()} | loaded
