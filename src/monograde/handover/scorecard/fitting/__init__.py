"""How a scorecard is made from a learner. docs/scorecard.md describes the method."""

from monograde.handover.scorecard.fitting.making import make_scorecard

__all__ = ["make_scorecard"]
