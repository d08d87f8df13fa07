"""Everything that the commands print. Text is never read as markup or as control codes."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console
from rich.text import Text

# Control characters, and the marks that make a terminal reorder what follows them.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def safe(value: object) -> str:
    """A value as one line of text, with control characters spelt out.

    >>> print(safe("a\\x1b[2Jb"))
    a\\x1b[2Jb
    """
    text = "" if value is None else str(value)
    return _UNSAFE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def say(text: str = "", style: str = "", *, error: bool = False) -> None:
    """Print text as it is, in a Rich `style`. Line breaks are the only control codes kept."""
    lines = "\n".join(safe(line) for line in text.split("\n"))
    Console(stderr=error).print(Text(lines, style), soft_wrap=True)


def print_json(result: object) -> None:
    print(json.dumps(result, indent=2, allow_nan=False))


def print_code(code: str) -> None:
    """Print text for a program to read: exactly, in UTF-8, unless a terminal would obey it."""
    if sys.stdout.isatty():
        say(code)
    else:
        sys.stdout.buffer.write(f"{code}\n".encode())
        sys.stdout.buffer.flush()


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print aligned columns; long cells fold, so that nothing is cut off."""
    from rich.table import Table

    table = Table(box=None, show_header=any(headers), padding=(0, 0, 0, 2), header_style="bold")
    for header in headers:
        table.add_column(Text(safe(header)), overflow="fold")
    for row in rows:
        table.add_row(*(Text(safe(cell)) for cell in row))
    console = Console()
    if not console.is_terminal:
        console.width = 10_000  # in a pipe, a row is one line
    console.print(table)


@contextmanager
def progress_bar(description: str) -> Iterator[Callable[..., None]]:
    """Show a bar on a terminal's standard error while the block runs.

    Yields `report(done, total=None)`. Until a total is reported, the bar pulses.
    """
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    console = Console(stderr=True)
    with Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TextColumn("{task.fields[done]}"),
        TimeElapsedColumn(),
        console=console,
        transient=True,
        disable=not console.is_terminal,
        redirect_stdout=False,
    ) as progress:
        task = progress.add_task(safe(description), total=None, done="")

        def report(done: int, total: int | None = None) -> None:
            text = f"{done:,}" if total is None else f"{done:,} of {total:,}"
            progress.update(task, completed=done, total=total, done=text)

        yield report
