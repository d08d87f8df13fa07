"""The app: its routes, its static files, and how a mistake reaches the page."""

import mimetypes
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.types import ASGIApp

from monograde.errors import MonogradeError
from monograde.project import StaleError
from monograde.web.guard import Guard
from monograde.web.mistakes import Mistake, in_page_words
from monograde.web.routes import (
    NewEdition,
    audit,
    files,
    scorecards,
    screens,
    start,
    steps,
    updates,
)
from monograde.web.workspace import Workspace

STATIC = Path(__file__).with_name("static")


def create_app(workspace: Workspace, token: str) -> ASGIApp:
    """The whole server, behind its guard."""
    mimetypes.add_type("text/javascript", ".js")  # Windows may have another type on record
    app = FastAPI(
        openapi_url=None,
        # Nothing leaves the machine, whatever the environment asks of OpenTelemetry.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.workspace = workspace
    for requests in (start, audit, screens, scorecards, steps, updates, files):
        app.include_router(requests.router, prefix="/api")
    for mistake in (MonogradeError, OSError, RequestValidationError):
        app.add_exception_handler(mistake, _explain)
    app.mount("/", StaticFiles(directory=STATIC, html=True))
    return Guard(app, token)


def _explain(request: Request, error: Exception) -> JSONResponse:
    status = 409 if isinstance(error, StaleError) else 400
    if isinstance(error, MonogradeError):
        mistake = in_page_words(error)
        mistake.new_edition = isinstance(error, NewEdition)
    elif isinstance(error, RequestValidationError):
        faults = (": ".join(map(str, [*fault["loc"], fault["msg"]])) for fault in error.errors())
        mistake = Mistake(message=f"The request is malformed ({'; '.join(faults)}).")
    else:
        cause = getattr(error, "strerror", None) or error
        status, mistake = 500, Mistake(message=f"The computer reports: {cause}.")
    return JSONResponse(mistake.model_dump(mode="json"), status)
