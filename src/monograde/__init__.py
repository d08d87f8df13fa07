"""Grade a few cases; the rest follow."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from monograde.errors import MonogradeError

if TYPE_CHECKING:
    from monograde.handover.scorecard import Scorecard
    from monograde.learning import Learner
    from monograde.project import Project
    from monograde.tables import Spec

__all__ = ["Learner", "MonogradeError", "Project", "Scorecard", "Spec"]

# Loaded on first use, so that `monograde --help` waits for neither Numba nor scikit-learn.
_HOMES = {
    "Learner": "learning",
    "Project": "project",
    "Scorecard": "handover.scorecard",
    "Spec": "tables",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'monograde' has no attribute {name!r}")
    return getattr(import_module(f"monograde.{_HOMES[name]}"), name)
