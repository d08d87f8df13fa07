"""A table, its spec and its answers in one file, and all that is made from them."""

from monograde.errors import StaleError
from monograde.project.inputs import is_decision_table
from monograde.project.project import Project

__all__ = ["Project", "StaleError", "is_decision_table"]
