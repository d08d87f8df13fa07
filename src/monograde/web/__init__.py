"""The page: a local server over `Project`, and the static files that it serves."""

from typing import Any

Json = dict[str, Any]
