"""A table, its spec and its answers in one file, and all that is made from them."""

from monograde.project.project import Project
from monograde.project.recording import StaleError

__all__ = ["Project", "StaleError"]
