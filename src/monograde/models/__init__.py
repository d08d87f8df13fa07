"""scikit-learn estimators of grades, and the reconciling of experts' rankings."""

from importlib import import_module
from typing import Any

# Loaded on first use, so that the plain array modules here can be imported without scikit-learn.
_HOMES = {
    "ConeClassifier": "cone",
    "ConeRegressor": "cone",
    "IntervalNeighborsClassifier": "neighbors",
    "MonotoneClassifier": "monotone",
    "concord": "concordance",
    "weighted_copies": "copies",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'monograde.models' has no attribute {name!r}")
    return getattr(import_module(f"monograde.models.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})
