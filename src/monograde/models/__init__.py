"""scikit-learn estimators of grades, and the reconciling of experts' rankings."""

from monograde.lazy import on_first_use

# Loaded on first use, so that the plain array modules here can be imported without scikit-learn.
_HOMES = {
    "ConeClassifier": ".cone",
    "ConeRegressor": ".cone",
    "IntervalNeighborsClassifier": ".neighbors",
    "MonotoneClassifier": ".monotone",
    "concord": ".concordance",
    "weighted_copies": ".copies",
}

__all__ = list(_HOMES)
__getattr__, __dir__ = on_first_use(__name__, _HOMES)
