"""A column of the model's values, and the way back to the user's words."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

import numpy as np

from monograde.tables.names import spelling


@dataclass(frozen=True)
class Feature:
    """One column of `Cases.values`, and the way back to the user's words."""

    column: str
    unordered: bool = False
    words: dict[int, str] = field(default_factory=dict)  # for levels
    measure: str = "number"  # or "percent", "date" or "duration"
    sign: int = 1  # -1 if the column is "down"
    blank_value: float | None = None  # where blanks are put, if at an end

    def label(self, value: float) -> str:
        """A value of this feature as the user would write it."""
        if np.isnan(value) or value == self.blank_value:
            return "blank"
        if self.words:
            return self.words[min(max(round(value), min(self.words)), max(self.words))]
        value = self.sign * float(value) + 0.0
        if self.measure == "date":
            return spelling(datetime(1970, 1, 1) + timedelta(seconds=round(value * 86_400)))
        if self.measure == "duration":
            return str(timedelta(seconds=round(value * 86_400)))
        return f"{100 * value:.12g}%" if self.measure == "percent" else f"{value:.15g}"
