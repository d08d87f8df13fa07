"""Run pieces of work on a Dask cluster, given its scheduler's address."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from monograde.errors import MonogradeError

Shared = TypeVar("Shared")
Piece = TypeVar("Piece")
Result = TypeVar("Result")

PATIENCE = 10  # seconds to wait for the scheduler, and again for its first worker

# The kernels use every core already, and Numba's fallback thread pool aborts the process when
# two threads enter it at once. So a worker process takes one piece at a time.
_ONE_AT_A_TIME = threading.Lock()


def map_on_cluster(
    work: Callable[[Shared, Piece], Result], shared: Shared, pieces: Iterable[Piece], scheduler: str
) -> Iterator[Result]:
    """Yield `work(shared, piece)` for each piece, in order, computed by the cluster's workers.

    At most two pieces per worker are under way at once, so memory stays bounded however many
    there are. Workers need monograde installed, but no access to this machine's files.
    """
    with _connect(scheduler) as client:
        window = 2 * len(client.nthreads())
        # In a tuple, so that Dask takes it for one object whatever its type.
        (sent,) = client.scatter([(work, shared)], broadcast=True, hash=False)
        under_way: deque[Any] = deque()
        for piece in pieces:
            (part,) = client.scatter([(piece,)], hash=False)
            under_way.append(client.submit(_work_alone, sent, part, pure=False))
            if len(under_way) >= window:
                yield under_way.popleft().result()
        while under_way:
            yield under_way.popleft().result()


def _work_alone(job: tuple[Callable[[Any, Any], Result], Any], part: tuple[Any]) -> Result:
    work, shared = job
    with _ONE_AT_A_TIME:
        return work(shared, *part)


def _connect(scheduler: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise MonogradeError(
            "Running on a cluster needs Dask. Install it with: pip install 'dask[distributed]'"
        ) from None
    try:
        client = Client(scheduler, timeout=PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise MonogradeError(
            f"No Dask scheduler answers at {scheduler!r} ({error}). Give the address that "
            "`dask scheduler` prints, such as tcp://127.0.0.1:8786."
        ) from None
    try:
        client.wait_for_workers(1, timeout=PATIENCE)
    except TimeoutError:
        client.close()
        raise MonogradeError(
            f"The Dask scheduler at {scheduler!r} has no workers. "
            f"Start some with: dask worker {scheduler}"
        ) from None
    return client
