"""Run pieces of work on a Dask cluster, given its scheduler's address."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import Any, TypeVar

from monograde.errors import MonogradeError

Shared = TypeVar("Shared")
Piece = TypeVar("Piece")
Result = TypeVar("Result")

PATIENCE = 10  # seconds to wait for the scheduler, and again for its first worker
ATTEMPTS = 3  # at one piece, since it may be the piece that brings workers down

# The kernels use every core already, and Numba's fallback thread pool aborts the process when
# two threads enter it at once. So a worker process takes one piece at a time.
_ONE_AT_A_TIME = threading.Lock()


def map_on_cluster(
    work: Callable[[Shared, Piece], Result], shared: Shared, pieces: Iterable[Piece], scheduler: str
) -> Iterator[Result]:
    """Yield `work(shared, piece)` for each piece, in order, computed by the cluster's workers.

    At most two pieces per worker are under way at once, so memory stays bounded however many
    there are. Workers need monograde installed, but no access to this machine's files. What a
    lost worker held is sent again to the others.
    """
    with _connect(scheduler) as client:
        window = 2 * len(client.nthreads())
        job = _Job(client, scheduler, (work, shared))
        under_way: deque[tuple[Piece, Any]] = deque()
        for piece in pieces:
            under_way.append((piece, job.send(piece)))
            if len(under_way) >= window:
                yield job.result(*under_way.popleft())
        while under_way:
            yield job.result(*under_way.popleft())


class _Job:
    """Dask repeats a lost task, but not the sending of its data. This does."""

    def __init__(self, client: Any, scheduler: str, shared: tuple[Any, Any]) -> None:
        self.client, self.scheduler, self.shared = client, scheduler, shared
        self.sent: Any = None

    def send(self, piece: Any) -> Any:
        """The piece's future, or None if a worker or the scheduler went away meanwhile."""
        try:
            self.client.wait_for_workers(1, timeout=PATIENCE)
            if self.sent is None or self.sent.status != "finished":
                (self.sent,) = self.client.scatter([self.shared], broadcast=True, hash=False)
            # In a tuple, so that Dask takes it for one object whatever its type.
            (part,) = self.client.scatter([(piece,)], hash=False, timeout=PATIENCE)
            return self.client.submit(_work_alone, self.sent, part, pure=False)
        except TimeoutError:
            raise self._lost() from None
        except (OSError, CancelledError, KeyError):  # a KeyError names a worker that has just left
            return None
        except Exception:
            if self.client.status != "running":
                raise self._lost() from None
            raise

    def result(self, piece: Any, future: Any) -> Any:
        from distributed import KilledWorker

        for attempt in range(ATTEMPTS):
            future = self.send(piece) if attempt else future
            if future is not None:
                with suppress(CancelledError, KilledWorker):
                    return future.result()
        raise self._lost()

    def _lost(self) -> MonogradeError:
        return MonogradeError(
            f"The Dask cluster at {self.scheduler!r} lost its workers or its scheduler.",
            remedy="See in their logs whether memory ran out, start them again, and try again.",
            setting="scheduler",
        )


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
