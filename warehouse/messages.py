"""What every part says to the user: errors and notes."""

import sys
from collections.abc import Iterable
from pathlib import Path


class UserError(Exception):
    """A problem that the user can mend. The message gives the place, the cause and the remedy."""


def file_error(path: Path, line: int | None, problem: str) -> UserError:
    """An error that names the file and line. `problem` gives the cause, then the remedy."""
    return UserError(f"{path}, line {line}: {problem}" if line else f"{path}: {problem}")


def note(text: str) -> None:
    """Tell the user something on stderr, so that stdout holds results alone."""
    print(text, file=sys.stderr)


def some(names: Iterable[object], *, most: int = 8) -> str:
    """List the first few names, and count the rest."""
    listed = list(names)
    shown = ", ".join(map(str, listed[:most])) or "none"
    return shown if len(listed) <= most else f"{shown} and {len(listed) - most:,} more"


def count(number: int, noun: str, plural: str | None = None) -> str:
    """Say "1 peak" or "1,200 peaks"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
