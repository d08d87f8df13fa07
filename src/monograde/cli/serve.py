"""The command that opens the page."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from monograde.cli.output import say


def serve(
    project: Annotated[
        Path | None, Argument(metavar="[PROJECT]", help="A project file to open at once.")
    ] = None,
    folder: Annotated[
        Path | None,
        Option(
            "--folder",
            metavar="FOLDER",
            help="Where projects are found and saved. By default PROJECT's folder, or this one.",
        ),
    ] = None,
    port: Annotated[
        int | None,
        Option("--port", min=0, max=65535, help="By default 8642, or any free one if it is taken."),
    ] = None,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
) -> None:
    """Open the page: from a spreadsheet to a graded table, with no code.

    \b
    Examples:
      monograde serve
      monograde serve loans.monograde --no-browser
    """
    import threading
    import webbrowser

    from monograde.project.warm_up import warm_up
    from monograde.web.server import Server

    server = Server(folder or (project.parent if project else Path.cwd()), project, port)
    say(f"The page is at {server.address}")
    say(f"Projects are saved in {server.workspace.folder}")
    say("Keep this window open while you work. Ctrl+C stops it; every answer is already saved.")
    threading.Thread(target=warm_up, daemon=True).start()  # while the user fills in the form
    with suppress(KeyboardInterrupt), server.entrance() as entrance:
        if not no_browser:
            say("If your browser does not show the page, copy the address above into it.")
            # In a thread, since some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=[entrance], daemon=True).start()
        server.run()
