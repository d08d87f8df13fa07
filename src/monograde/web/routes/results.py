"""How `Project`'s results and files are sent."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from fastapi import Response
from fastapi.routing import APIRoute


class AsReturned(APIRoute):
    """A route whose return type is for mypy alone: pydantic neither checks nor rebuilds it."""

    def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        options["response_model"] = None
        super().__init__(path, endpoint, **options)


def attachment(path: Path) -> Response:
    """The page names the download itself."""
    headers = {"Content-Disposition": "attachment"}
    return Response(path.read_bytes(), headers=headers, media_type="application/octet-stream")
