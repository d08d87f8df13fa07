"""Put several rows to an oracle at once, be it a program or a function, and collect the replies."""

import json
import locale
import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from tempfile import TemporaryFile
from threading import Thread
from typing import IO, Any

from monograde.errors import MonogradeError
from monograde.project.shapes import Question, Values

MAX_OUTPUT = 65_536  # bytes; a program that prints more is giving no grade, and is stopped
POLL = 0.01  # seconds


@dataclass(frozen=True)
class Failure:
    """Why a call gave no reply."""

    reason: str


class Put(dict[str, Any]):
    """A case's values, as an oracle gets them; with its `part` and the `grades` to choose from."""

    def __init__(self, question: Question) -> None:
        super().__init__(question["values"])
        self.part, self.grades = question["part"], question["grades"]

    @property
    def environment(self) -> dict[str, str]:
        """The same two, for a program."""
        return {"MONOGRADE_PART": self.part or "", "MONOGRADE_GRADES": json.dumps(self.grades)}


# Each row's index among those asked, with its reply or Failure, in the order of arrival.
Replies = Generator[tuple[int, Any], None, None]


def command_words(command: str | Sequence[str]) -> list[str]:
    """A command's program and arguments. Quotes group words as in a shell, but none is run."""
    words = command
    if isinstance(command, str):
        try:
            words = shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)
        except ValueError as error:
            raise MonogradeError(f"Cannot read the command {command!r}: {error}.") from None
    if not words:
        raise MonogradeError('The oracle\'s command is empty. Give one like "python grade.py".')
    if shutil.which(words[0]) is None:
        raise MonogradeError(
            f"The oracle {str(words[0])!r} is not a program that can be run. Check its name, give "
            'its path as in "./grade.sh", or name its interpreter as in "python grade.py".'
        )
    return list(words)


def call_program(words: list[str], rows: Sequence[Put], timeout: float | None) -> Replies:
    """One process for each row. None outlives the time-out, or the closing of this generator."""
    with ExitStack() as cleanup:
        running = {index: _Call(words, row, cleanup) for index, row in enumerate(rows)}
        deadline = time.monotonic() + (timeout or float("inf"))
        while running:
            time.sleep(POLL)
            for index, call in list(running.items()):
                late = time.monotonic() > deadline
                reply = call.reply()
                if reply is not None or late:
                    running.pop(index).stop()
                    yield index, _late(timeout) if reply is None else reply


class _Call:
    """A process with files for its three streams, so that no full or open pipe can hang a run."""

    def __init__(self, words: list[str], row: Put, cleanup: ExitStack) -> None:
        given, self.output, self.errors = (cleanup.enter_context(TemporaryFile()) for _ in range(3))  # noqa: SIM115
        given.write(json.dumps(row).encode() + b"\n")
        given.seek(0)
        try:
            self.process = subprocess.Popen(
                words,
                stdin=given,
                stdout=self.output,
                stderr=self.errors,
                start_new_session=True,
                # A code page may lack a letter.
                env={"PYTHONIOENCODING": "utf-8", **os.environ, **row.environment},
            )
        except OSError as error:
            raise MonogradeError(
                f"Cannot start the oracle {words[0]!r}: {error.strerror}. "
                'If it is a script, name its interpreter, as in "python grade.py".'
            ) from None
        cleanup.callback(self.stop)

    def reply(self) -> str | Failure | None:
        """What it printed, or None while it runs."""
        status = self.process.poll()
        if os.fstat(self.output.fileno()).st_size > MAX_OUTPUT:
            return Failure(f"It printed over {MAX_OUTPUT:,} bytes. Print only the grade.")
        if status is None:
            return None
        if status == 0:
            return _tail(self.output).strip()
        how = f"exit status {status}" if status > 0 else f"signal {-status}"
        last_line = _tail(self.errors).strip().rpartition("\n")[2]
        return Failure(f"It ended with {how}{': ' + last_line if last_line else '.'}")

    def stop(self) -> None:
        """Kill the process, if it still runs, and all that it started."""
        if self.process.poll() is None:
            if sys.platform == "win32":
                whole_tree = ["taskkill", "/F", "/T", "/PID", str(self.process.pid)]
                with suppress(OSError):
                    subprocess.run(whole_tree, capture_output=True, check=False)
            else:
                with suppress(ProcessLookupError):
                    os.killpg(self.process.pid, signal.SIGKILL)
            self.process.kill()
            self.process.wait()


def _tail(file: IO[bytes]) -> str:
    file.seek(max(os.fstat(file.fileno()).st_size - MAX_OUTPUT, 0))
    printed = file.read(MAX_OUTPUT)
    try:
        return printed.decode("utf-8-sig")
    except UnicodeDecodeError:  # on Windows, many programs write to a file in the code page
        return printed.decode(locale.getencoding(), errors="replace")


def call_function(
    function: Callable[[Values], Any], rows: Sequence[Values], timeout: float | None
) -> Replies:
    """One thread for each row. A thread cannot be killed, so a late reply is left unread."""
    if len(rows) == 1 and timeout is None:  # in the caller's thread, where a debugger can follow
        yield 0, _attempt(function, rows[0])
        return
    arrived: SimpleQueue[tuple[int, Any]] = SimpleQueue()

    def work(index: int) -> None:
        arrived.put((index, _attempt(function, rows[index])))

    waiting = set(range(len(rows)))
    for index in waiting:
        Thread(target=work, args=[index], daemon=True).start()
    deadline = time.monotonic() + (timeout or 0)
    with suppress(Empty):
        while waiting:
            index, reply = arrived.get(timeout=timeout and max(deadline - time.monotonic(), 0))
            waiting.remove(index)
            yield index, reply
    for index in sorted(waiting):
        yield index, _late(timeout)


def _attempt(function: Callable[[Values], Any], row: Values) -> Any:
    try:
        return function(row)
    except (Exception, SystemExit) as error:
        return Failure(f"It raised {type(error).__name__}: {error}")


def _late(timeout: float | None) -> Failure:
    return Failure(f"It timed out: no reply within {timeout:g} s.")
