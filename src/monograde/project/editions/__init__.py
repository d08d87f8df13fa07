"""A table with its spec, and how one such edition leads to the next."""
