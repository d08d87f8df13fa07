"""The command line. Each command is a plain function: it parses, calls Project and shows."""

from typing import Any

import typer
from typer.core import TyperGroup

from monograde.cli.show import say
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

# In the order of `--help`.


def main() -> None:
    app(prog_name="monograde")
