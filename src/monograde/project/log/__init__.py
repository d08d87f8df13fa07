"""The entries: which of them count, how each kind is added, and how it reads."""
