"""The learned curves, scaled for drawing and labelled in the user's words."""

import numpy as np

from monograde.project import Casebook
from monograde.tables import Feature
from monograde.web.views import Json
from monograde.web.views.columns import Axis, axes
from monograde.web.views.maps import short_labels


def shown_curves(book: Casebook) -> list[Json]:
    """A curve for each feature that takes several values; none while all are flat.

    Its points run from 0 to 1 across, and up on a scale that all curves share. Those of a
    hierarchy are of the final grade's own inputs.
    """
    book = book.books[-1]
    if not len(book.learner.points):
        return []
    found = [curve for curve in book.learner.curves() if len(curve.values) > 1]
    spans = np.array([np.ptp(curve.effect) for curve in found])
    if not spans.any():
        return []
    drawn = []
    for curve, span in zip(found, spans, strict=True):
        feature, values = curve.feature, curve.values
        heights = (curve.effect - curve.effect.min()) / spans.max()
        at = (feature.sign * values - np.min(feature.sign * values)) / np.ptp(values)
        labels = _labels(axes(book.edition)[feature.column], feature, values)
        points = [
            {
                "at": round(at[i].item(), 4),
                "height": round(heights[i].item(), 4),
                "label": labels[i],
            }
            for i in np.argsort(heights if feature.unordered else at, kind="stable")
        ]
        kind = "unordered" if feature.unordered else "levels" if feature.words else "measured"
        share = float(span / spans.sum())
        drawn.append({"name": feature.column, "share": share, "kind": kind, "points": points})
    return drawn


def _labels(axis: Axis, feature: Feature, values: np.ndarray) -> list[str]:
    labels = [feature.label(value) for value in values]
    if feature.words:
        return labels
    known = np.flatnonzero(values != feature.blank_value)
    numbers: list[object] = list(map(feature.plain, values[known].tolist()))
    plain: list[object] = [labels[i] for i in known] if axis.plain.dtype.is_temporal() else numbers
    for i, label in zip(known, short_labels(axis, plain), strict=True):
        labels[i] = label
    return labels
