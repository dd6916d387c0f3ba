"""What a benchmark module yields, and how it measures."""

import signal
import subprocess
import sys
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


def timed(job: Callable[[], object], *, repeats: int = 1) -> float:
    """The shortest wall time of a call."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


@dataclass(frozen=True)
class Process:
    seconds: float
    megabytes: float
    out: str
    err: str
    stopped: bool


def process(
    command: Sequence[object], *, cwd: Path | None = None, cap: float = 0, expect: int = 0
) -> Process:
    """Run a whole process, which must exit with `expect` unless stopped after `cap` seconds."""
    words = [sys.executable, "-S", Path(__file__).with_name("stopwatch.py"), cap, *command]
    done = subprocess.run([*map(str, words)], cwd=cwd, capture_output=True, text=True, check=True)
    err, measures = done.stderr.rstrip("\n").rsplit("\n", 1)
    status, seconds, kilobytes = map(float, measures.split())
    if status not in (expect, -signal.SIGTERM):
        raise RuntimeError(f"{command} failed:\n{err}")
    return Process(seconds, kilobytes / 1024, done.stdout, err, status != expect)


def microprint(warehouse: Path, *arguments: object) -> Process:
    return process([*MICROPRINT, "-w", warehouse, *arguments])
