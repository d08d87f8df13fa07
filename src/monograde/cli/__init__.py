"""The command line. Each command is a plain function: it parses, calls Project and shows."""

import atexit
import gc
import io
import logging
import sys
from collections.abc import Callable
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from monograde.cli.answers import answer, next_questions, undo
from monograde.cli.ask import ask
from monograde.cli.check import check
from monograde.cli.demo import demo
from monograde.cli.editions import init, update
from monograde.cli.explain import explain
from monograde.cli.exports import apply, export, report, rules
from monograde.cli.output import say
from monograde.cli.recover import recover
from monograde.cli.run import run
from monograde.cli.scorecards import compare, scorecard, sign
from monograde.cli.serve import serve
from monograde.cli.simulate import simulate
from monograde.cli.stated_rules import add_rule, claim
from monograde.cli.status import history, status
from monograde.cli.teams import share
from monograde.errors import MonogradeError


class _Commands(TyperGroup):
    """Turns a mistake that the user can mend into one message and exit status 2."""

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except MonogradeError as error:
            message = str(error)
        except BrokenPipeError:
            raise  # the reader has gone, as after `| head`; Typer leaves quietly
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            message = f"{place}{error.strerror or error}."
        say(f"Error: {message}", "red", error=True)
        raise typer.Exit(2)


app = typer.Typer(
    name="monograde",
    cls=_Commands,
    help="Grade a few cases; the rest follow.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        say(f"monograde {version('monograde')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


# In the order of `--help`.
command: Callable[..., None]
for command in (demo, serve, init, ask):
    app.command()(command)
app.command("next")(next_questions)
app.command(context_settings={"ignore_unknown_options": True})(answer)  # a grade may be -1
for command in (add_rule, claim, undo, history, status, explain, export, update, share, run, apply):
    app.command()(command)
for command in (scorecard, sign, compare, rules, report, simulate, check, recover):
    app.command()(command)


class _Notices(logging.Handler):
    """Shows what the library logs, such as that it is compiling."""

    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage(), "dim", error=True)


def main() -> None:
    atexit.register(gc.freeze)  # or a quick command would spend a sixth of its time tidying up
    if sys.stdin is None:  # it was closed: there is nothing to read
        sys.stdin = io.StringIO()
    if sys.stdout is None:
        sys.stdout = io.TextIOWrapper(io.BytesIO())
    if isinstance(sys.stdout, io.TextIOWrapper):  # its code page may lack some of a table's letters
        sys.stdout.reconfigure(errors="backslashreplace")
    library = logging.getLogger("monograde")
    library.setLevel(logging.INFO)
    library.addHandler(_Notices())
    # On Windows, Typer would otherwise expand ~, $NAME and * in every grade and note.
    app(prog_name="monograde", windows_expand_args=False)
