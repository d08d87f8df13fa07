"""The scorecard as linked decision tables in DMN 1.3, the Decision Model and Notation."""

from monograde.handover.scorecard.dmn.decisions import as_dmn

__all__ = ["as_dmn"]
