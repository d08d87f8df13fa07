"""A table, its spec and its answers in one file, and all that is made from them.

`Project` itself imports no numeric library: each method imports what it works with, so that a
command such as `history` waits for nothing else.
"""

from typing import TYPE_CHECKING

import lazy_loader

from monograde.errors import StaleError
from monograde.project.project import Project

if TYPE_CHECKING:
    from monograde.project.editions.inputs import is_decision_table

__all__ = ["Project", "StaleError", "is_decision_table"]
__getattr__, _, _ = lazy_loader.attach(__name__, None, {"editions.inputs": ["is_decision_table"]})
