"""Routes that send `Project`'s results as they are."""

from collections.abc import Callable
from typing import Any

from fastapi.routing import APIRoute


class AsReturned(APIRoute):
    """A route whose return type is for mypy alone: pydantic neither checks nor rebuilds it."""

    def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        options["response_model"] = None
        super().__init__(path, endpoint, **options)
