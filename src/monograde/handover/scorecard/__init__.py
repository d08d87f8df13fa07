"""The grading as points, cut-offs and override rules. Only `fitting` needs the model."""

from monograde.handover.scorecard.forms import Scorecard, form_for
from monograde.handover.scorecard.text import Outline

__all__ = ["Outline", "Scorecard", "form_for"]
