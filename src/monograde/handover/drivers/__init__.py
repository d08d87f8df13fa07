"""The columns that drive a grade, and the smallest change in one column that would alter it."""

from monograde.handover.drivers.changes import Changes
from monograde.handover.drivers.explainer import Explainer, driven

__all__ = ["Changes", "Explainer", "driven"]
