"""The one way that inner loops are compiled."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from ..warehouse.messages import note

Function = TypeVar("Function", bound=Callable[..., Any])


class _Announcer(event.Listener):
    """Explains the wait, once a process, when a loop is not in the cache."""

    announced = False

    def on_start(self, event: event.Event) -> None:
        if not self.announced:
            self.announced = True
            note("Compiling inner loops for this machine. This happens once.")

    def on_end(self, event: event.Event) -> None:
        pass


event.register("numba:compile", _Announcer())


def compiled(**options: Any) -> Callable[[Function], Function]:
    """Compile with numba: cached on disk, and free of the GIL so that threads use every core.

    A read-only install caches in the user's cache folder.
    """

    def compile_lazily(function: Function) -> Function:
        # numba watches only a function's own file, and would serve stale code for its callees.
        function.__qualname__ += f"_{_loops_digest(Path(function.__code__.co_filename).parent)}"
        jit = numba.njit(cache=True, nogil=True, error_model="numpy", **options)
        return cast(Function, jit(function))

    return compile_lazily


@cache
def _loops_digest(folder: Path) -> str:
    sources = (path.read_bytes() for path in sorted(folder.glob("*.py")))
    return hashlib.sha256(b"".join(s for s in sources if b"@compiled(" in s)).hexdigest()[:8]
