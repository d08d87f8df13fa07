"""The columns that drive an estimated grade, and the smallest change that would alter it."""

from monograde.handover.drivers.explainer import Explainer
from monograde.handover.drivers.found import Changes, Drivers

__all__ = ["Changes", "Drivers", "Explainer"]
