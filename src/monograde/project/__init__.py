"""A table, its spec and its answers in one file, and all that is made from them.

`Project` itself imports no numeric library: each method imports what it works with, so that a
command such as `history` waits for nothing else.
"""

from typing import TYPE_CHECKING, Any

from monograde.errors import StaleError
from monograde.project.project import Project

if TYPE_CHECKING:
    from monograde.project.inputs import is_decision_table

__all__ = ["Project", "StaleError", "is_decision_table"]


def __getattr__(name: str) -> Any:
    if name != "is_decision_table":
        raise AttributeError(f"module 'monograde.project' has no attribute {name!r}")
    from monograde.project.inputs import is_decision_table

    return is_decision_table
