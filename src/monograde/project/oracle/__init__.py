"""A program or a function that answers."""
