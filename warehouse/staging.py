"""The warehouse's lock, and staging folders that outlive no writer."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from .messages import UserError

LOCK_SECONDS = 120


@contextmanager
def locked(root: Path) -> Iterator[None]:
    """Hold the lock under which runs are committed and removed."""
    try:
        held = FileLock(root / ".lock", timeout=LOCK_SECONDS).acquire()
    except Timeout:
        raise UserError(f"Another command has kept {root} locked. End it, and try again.") from None
    with held:
        yield


@contextmanager
def staging_folder(root: Path) -> Iterator[Path]:
    """A new folder beside `runs/`, locked while in use and deleted unless it was renamed."""
    made = [path for path in (root / ".staging", root) if not path.exists()]
    folder = root / ".staging" / uuid.uuid4().hex
    folder.parent.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder.with_suffix(".lock")):
            folder.mkdir()
            yield folder
    finally:
        _delete(folder)
        if not (root / "runs").exists():  # a first ingest that fails leaves nothing
            with suppress(OSError):
                for path in made:
                    path.rmdir()


def sweep(root: Path) -> None:
    """Delete the staging folders of writers that died. A live writer holds its folder's lock."""
    for folder in (root / ".staging").glob("*"):
        if folder.is_dir():
            with suppress(Timeout, OSError), FileLock(folder.with_suffix(".lock"), timeout=0):
                _delete(folder)


def sync(path: Path) -> None:
    """Flush a file, or a folder's list of names, to the disk."""
    if os.name == "nt" and path.is_dir():
        return
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def publish(folder: Path, target: Path) -> None:
    """Flush a staging folder, and move it into place in one step."""
    for path in (*folder.iterdir(), folder):
        sync(path)
    target.parent.mkdir(exist_ok=True)
    folder.rename(target)
    sync(target.parent)


def _delete(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    with suppress(OSError):
        folder.with_suffix(".lock").unlink()
