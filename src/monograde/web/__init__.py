"""The page: a local server over `Project`, and the static files that it serves."""
