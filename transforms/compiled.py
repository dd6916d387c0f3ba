"""The one way that inner loops are compiled."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime.nrt import rtsys
from numba.np import linalg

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
# numba would import scipy.linalg, which is slow, only to learn that it is installed.
linalg.ensure_blas = lambda: None


class _Cache(FunctionCache):
    """numba's disk cache, less its slow loading of the whole compiler on a hit."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)  # the allocator is all that machine code needs
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


def compiled(**options: Any) -> Callable[[Function], Function]:
    """Compile with numba: cached on disk, and free of the GIL so that threads use every core.

    A read-only install caches in the user's cache folder.
    """

    def compile_lazily(function: Function) -> Function:
        # numba watches only a function's own file, and would serve stale code for its callees.
        function.__qualname__ += f"_{_loops_digest(Path(function.__code__.co_filename).parent)}"
        loop: Any = numba.njit(nogil=True, error_model="numpy", **options)(function)
        loop._cache = _Cache(function)
        return cast(Function, loop)

    return compile_lazily


@cache
def _loops_digest(folder: Path) -> str:
    sources = (path.read_bytes() for path in sorted(folder.glob("*.py")))
    return hashlib.sha256(b"".join(s for s in sources if b"@compiled(" in s)).hexdigest()[:8]
