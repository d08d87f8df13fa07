"""Listening on this machine only, under a token that is new at every launch."""

import html
import secrets
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlencode

import uvicorn

from monograde.errors import MonogradeError, ProjectError
from monograde.web.app import create_app
from monograde.web.workspace import Workspace

HOST = "127.0.0.1"
USUAL_PORT = 8642  # the same at each launch if it is free, so that open tabs can carry on


class Server:
    """Listens from the moment that it is made, so `address` may be opened before `run`."""

    def __init__(self, folder: Path, project: Path | None = None, port: int | None = None) -> None:
        if not folder.is_dir():
            raise ProjectError(f"There is no folder {folder}. Make it, or name another.")
        self.workspace = Workspace(folder, project)
        self.token = secrets.token_urlsafe(24)
        arrival = {"token": self.token}
        if project is not None:
            with self.workspace.lanes(project.name).asking.turn():  # raises if it is no project
                arrival["project"] = project.name
        self._socket = _listen(port)
        self.port: int = self._socket.getsockname()[1]
        # A browser sends nothing after the #, so the token is in no request line or log.
        self.address = f"http://{HOST}:{self.port}/#{urlencode(arrival)}"
        self._uvicorn = uvicorn.Server(
            uvicorn.Config(
                create_app(self.workspace, self.token),
                log_level="warning",
                lifespan="off",
                ws="none",
                proxy_headers=False,
            )
        )

    @contextmanager
    def entrance(self) -> Iterator[str]:
        """The address of a private file that leads to the page, for a browser's command line.

        Every user of a machine can read its command lines, so `address` must not be in one.
        """
        with TemporaryDirectory(prefix="monograde-") as folder:  # only its owner may enter it
            file, address = Path(folder, "open.html"), html.escape(self.address)
            file.write_text(
                f'<!doctype html><meta http-equiv="refresh" content="0; url={address}">'
                f'<title>monograde</title><a href="{address}">Open monograde</a>',
                encoding="ascii",
            )
            yield file.as_uri()

    def run(self) -> None:
        """Serve until interrupted, or until `stop`."""
        self._uvicorn.run([self._socket])

    def stop(self) -> None:
        self._uvicorn.should_exit = True


def _listen(port: int | None) -> socket.socket:
    try:
        listener = socket.create_server((HOST, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(0)
        raise MonogradeError(
            f"Cannot listen on port {port}: {error.strerror}.",
            remedy="Give another --port, or none.",
            setting="port",
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # small replies go out at once
    return listener
