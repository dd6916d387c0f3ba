"""One of our commands beside a plain script of `peers/`, each as a whole process."""

import compileall
import shlex
import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .harness import MICROPRINT, Figure, Process, Timing, process

CAP = 60  # seconds, for us and for a peer
PATIENCE = 8  # a peer is stopped after this long, once it has taken 2.5 times as long as we did
ROOT = Path(__file__).parent.parent
PARTS = ("schema", "warehouse", "transforms", "models", "cli")
PEERS = Path(__file__).parent / "peers"
LIBRARIES = {"tables": "Polars script", "learning": "scikit-learn script"}


def cache_bytecode() -> None:
    """Compile the source as pip does on install, which it has done for every peer."""
    for part in PARTS:
        compileall.compile_dir(ROOT / part, quiet=1)


@dataclass(frozen=True)
class Peer:
    name: str
    command: Sequence[str]


def script(name: str, *arguments: str, by: str = "") -> Peer:
    """The peer that calls the function `file.function` of `peers/`."""
    file, function = name.split(".")
    load = f"__import__('runpy').run_path({str(PEERS / file)!r} + '.py')"
    return Peer(
        by or LIBRARIES[file], [sys.executable, "-c", f"{load}[{function!r}](*{arguments!r})"]
    )


@dataclass(frozen=True)
class Bench:
    """A folder of inputs, with the warehouse `w` inside it."""

    folder: Path
    size: str

    def run(self, command: str) -> Process:
        """Run a command of ours, and once more in its place if it had loops to compile."""
        words = [w for word in shlex.split(command) for w in self._expanded(word)]
        before = set(self.folder.glob("w/runs/*"))
        done = process([*MICROPRINT, "-w", "w", *words], cwd=self.folder, cap=CAP)
        if "Compiling" not in done.err:
            return done
        for run in set(self.folder.glob("w/runs/*")) - before:
            shutil.rmtree(run)
        return process([*MICROPRINT, "-w", "w", *words], cwd=self.folder, cap=CAP)

    def race(
        self, command: str, peer: Peer | None = None, *, job: str = "", target: float | None = 2
    ) -> Timing | Figure:
        """Time a command, and then its peer."""
        words = command.split()
        job = f"{job or '`' + ' '.join(words[: 1 + (words[0] == 'ingest')]) + '`'}, {self.size}"
        ours = self.run(command)
        if ours.stopped:
            return Figure(job, f"stopped after {CAP} s", f"under {CAP} s", False)
        if not peer:
            return Timing(job, ours.seconds, megabytes=ours.megabytes)
        cap = min(max(PATIENCE, 2.5 * ours.seconds), CAP)
        theirs = process(peer.command, cwd=self.folder, cap=cap)
        by = peer.name + (", stopped" if theirs.stopped else "")
        return Timing(job, ours.seconds, by, theirs.seconds, target, ours.megabytes)

    def _expanded(self, word: str) -> list[str]:
        return sorted(path.name for path in self.folder.glob(word)) if word[0] == "*" else [word]
