"""What is believed before any answer: one normal distribution over the parameters.

The parameters are, in order: the log weight of each feature; the centre of the cut points; the log
of each gap between cut points; and the log of the ratio of signal to noise.
"""

from statistics import NormalDist

import numpy as np

from monograde.models.bayes.basis import Basis

H = dict(col=0.6, ramp=0.5, join=1.0, joinw=0.3, centre=0.6, widen=0.2, spread=0.35, gap=0.25, signal=1.3, signal_sd=1.1)


def prior(basis: Basis, n_grades: int) -> tuple[np.ndarray, np.ndarray]:
    """The mean and the precision matrix."""
    equal_shares = [NormalDist().inv_cdf(cut / n_grades) for cut in range(1, n_grades)]
    ramps, joins, gaps = len(basis.column), len(basis.joins), n_grades - 2
    parts = [  # the mean, the deviation of each by itself, and the one that a group shares
        (np.log(basis.weight), H["ramp"], H["col"]),
        (np.full(joins, np.log(H["joinw"])), H["join"], 0),
        ([0], H["centre"], 0),
        (np.log(np.diff(equal_shares)) + H["widen"], H["gap"], H["spread"]),
        ([np.log(H["signal"])], H["signal_sd"], 0),
    ]
    mean = np.concatenate([part[0] for part in parts])
    own, shared = np.repeat([part[1:] for part in parts], [ramps, joins, 1, gaps, 1], axis=0).T
    group = np.concatenate([basis.column, np.full(len(mean) - ramps, -1)])
    covariance = np.diag(own**2) + (group[:, None] == group) * np.outer(shared, shared)
    return mean, np.linalg.inv(covariance)
