"""Grade a few cases; the rest follow."""

from typing import TYPE_CHECKING

from monograde.errors import MonogradeError
from monograde.lazy import on_first_use

if TYPE_CHECKING:
    from monograde.handover.scorecard import Scorecard
    from monograde.learning import Learner
    from monograde.project import Project
    from monograde.tables import Spec

__all__ = ["Learner", "MonogradeError", "Project", "Scorecard", "Spec"]

# Loaded on first use, so that `monograde --help` waits for neither Numba nor scikit-learn.
_HOMES = {
    "Learner": ".learning",
    "Project": ".project",
    "Scorecard": ".handover.scorecard",
    "Spec": ".tables",
}
__getattr__, __dir__ = on_first_use(__name__, _HOMES)
