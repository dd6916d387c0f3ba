"""What a benchmark module yields, and how it measures."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

MICROPRINT = (sys.executable, "-m", "microprint.cli")


@dataclass(frozen=True)
class Timing:
    """Our time for a job, beside a peer's in the same run."""

    job: str  # with its size; say if the data are simulated
    seconds: float
    peer: str = ""
    peer_seconds: float | None = None
    target: float | None = None  # the least ratio of the peer's time to ours
    megabytes: float | None = None  # our peak memory


@dataclass(frozen=True)
class Figure:
    """An accuracy or any other measured figure."""

    what: str  # with its data and options; say if the data are simulated
    value: str
    target: str = ""
    met: bool | None = None


@dataclass(frozen=True)
class Process:
    seconds: float
    megabytes: float
    out: str


def timed(job: Callable[[], object], *, repeats: int = 1) -> float:
    """The shortest wall time of a call."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def process(command: Sequence[object], *, cwd: Path | None = None) -> Process:
    """Run a whole process, which must succeed."""
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        start = time.perf_counter()
        child = subprocess.Popen([str(word) for word in command], cwd=cwd, stdout=out, stderr=err)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        if child.returncode:
            raise RuntimeError(f"{command} failed:\n{err.read()}")
        return Process(seconds, usage.ru_maxrss / 1024, out.read())


def microprint(warehouse: Path, *arguments: object) -> Process:
    return process([*MICROPRINT, "-w", warehouse, *arguments])
