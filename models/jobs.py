"""Independent jobs on this machine's threads or on a Dask cluster."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from ..warehouse.messages import UserError

Result = TypeVar("Result")

CONNECT_SECONDS = 5

# Options for joblib.Parallel. Empty inside a job, so that jobs within jobs run in turn.
_pool: ContextVar[dict[str, Any] | None] = ContextVar("pool", default=None)


@contextmanager
def workers(*, jobs: int | None = None, scheduler: str | None = None) -> Iterator[None]:
    """Run the enclosed `run_jobs` calls on `jobs` threads (default: every core) or a cluster."""
    with _cluster(scheduler) if scheduler else _threads(jobs) as options:
        token = _pool.set(options)
        try:
            yield
        finally:
            _pool.reset(token)


def run_jobs(
    function: Callable[..., Result], arguments: Iterable[tuple[Any, ...]], *, label: str
) -> list[Result]:
    """Return `function(*each)` for each tuple, in order, with a progress bar on a terminal.

    Jobs are pure module-level functions of arrays, paths and seeds, never of a connection.
    """
    tasks = list(arguments)
    options = _pool.get()
    if options is None or len(tasks) < 2:
        return [function(*task) for task in tasks]

    from joblib import Parallel, delayed
    from threadpoolctl import threadpool_limits

    token = _pool.set(None)
    try:
        with threadpool_limits(1):  # jobs fill the cores, and sums keep one order
            results: Any = Parallel(**options)(delayed(function)(*task) for task in tasks)
            if sys.stderr.isatty():
                from rich.console import Console
                from rich.progress import track

                console = Console(stderr=True)
                results = track(results, label, len(tasks), console=console, transient=True)
            return list(results)
    finally:
        _pool.reset(token)


@contextmanager
def _threads(jobs: int | None) -> Iterator[dict[str, Any]]:
    yield {"backend": "threading", "n_jobs": jobs or -1, "return_as": "generator"}


@contextmanager
def _cluster(address: str) -> Iterator[dict[str, Any]]:
    try:
        from distributed import Client
    except ImportError:
        raise UserError("--scheduler needs Dask: install microprint's `dask` extra.") from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS)
        client.wait_for_workers(1, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise UserError(
            f"No Dask scheduler with workers answers at {address} ({error}). "
            "Start one, or leave out --scheduler to work on this machine."
        ) from None
    from joblib import parallel_config

    with client, parallel_config(backend="dask"):
        yield {"n_jobs": -1}
