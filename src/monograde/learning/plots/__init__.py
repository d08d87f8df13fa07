"""Plots of a learner and of a simulation.

Each function draws on the axes it is given and returns them. Only when given none does it ask
pyplot for a figure, so servers and threads can plot without any global state.
"""

from monograde.learning.plots.columns import curve_axes, plot_curves
from monograde.learning.plots.progress import plot_progress
from monograde.learning.plots.scatter import plot_map
from monograde.learning.plots.strategies import plot_learning_curves

__all__ = ["curve_axes", "plot_curves", "plot_learning_curves", "plot_map", "plot_progress"]
