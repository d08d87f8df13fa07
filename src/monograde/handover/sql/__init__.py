"""The SQL that rules and the scorecard share. docs/scorecard.md says how each cell is read."""

from monograde.handover.sql.cells import any_of
from monograde.handover.sql.nesting import through_parts
from monograde.handover.sql.writer import DIALECTS, Writer

__all__ = ["DIALECTS", "Writer", "any_of", "through_parts"]
