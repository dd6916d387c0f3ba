import io
import json
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from microprint.cli.main import run

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"


def pytest_make_parametrize_id(val, argname):
    """Compressed bytes hold the time, and parallel workers must agree on the tests' names."""
    return argname if isinstance(val, bytes) else None


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets beside the checkout. Tests that need it skip without it."""
    if not (SHARED / "data").is_dir():
        pytest.skip("no public data beside the checkout")
    return SHARED / "data"


@pytest.fixture(scope="session")
def oracles():
    """Generated inputs with the answers of independent tools."""
    return Path(__file__).parent / "oracles"


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def text(self):
        return self.out + self.err


class Cli:
    """The real command line on one warehouse, run in this process. A traceback fails the test."""

    def __init__(self, root):
        self.root = Path(root)

    def attempt(self, *arguments):
        out, err = io.StringIO(), io.StringIO()
        with redirect_stdout(out), redirect_stderr(err):
            status = run(["-w", str(self.root), *map(str, arguments)])
        return Outcome(status, out.getvalue(), err.getvalue())

    def __call__(self, *arguments):
        """Run a command that must succeed."""
        outcome = self.attempt(*arguments)
        assert outcome.status == 0, outcome.text
        return outcome

    def fails(self, *arguments):
        """Run a command that must fail and change nothing, and return its message."""
        before = self.folders()
        outcome = self.attempt(*arguments)
        assert outcome.status != 0, outcome.text
        assert self.folders() == before
        return outcome.err

    def sql(self, query):
        """A query's rows, as tuples."""
        return [
            tuple(row.values()) for row in json.loads(self("sql", query, "--format", "json").out)
        ]

    def value(self, query):
        ((value,),) = self.sql(query)
        return value

    def folders(self):
        return sorted(path.name for path in self.root.glob("runs/*"))

    def command_line(self, *arguments):
        """The same command, for a process of its own."""
        return [sys.executable, "-m", "microprint.cli", "-w", str(self.root), *map(str, arguments)]


@pytest.fixture(scope="session")
def cli_at():
    """Makes a `Cli` for a folder: for fixtures that several tests share."""
    return Cli


@pytest.fixture
def cli(tmp_path):
    return Cli(tmp_path / "warehouse")


@pytest.fixture
def write(tmp_path):
    """Writes text or bytes to a file in the test's folder, and returns its path."""

    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write_file
