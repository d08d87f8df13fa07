"""What is believed before any answer: one normal distribution over the parameters.

The parameters are, in order: the log weight of each feature; the centre of the cut points; the log
of each gap between cut points; and the log of the ratio of signal to noise.
"""

from statistics import NormalDist

import numpy as np

from monograde.models.bayes.basis import Basis

GROWN_LOG_WEIGHT = -1.2  # of a step or a join, where a whole column has about 1.2


def prior(basis: Basis, n_grades: int) -> tuple[np.ndarray, np.ndarray]:
    """The mean and the precision matrix."""
    equal_shares = [NormalDist().inv_cdf(cut / n_grades) for cut in range(1, n_grades)]
    ramps, grown, gaps = len(basis.weight), basis.n_grown, n_grades - 2
    parts = [  # the mean, the deviation of each by itself, and the one that a group shares
        (np.log(basis.weight), 0.45, 0.55),  # the ramps of a column move together
        (np.full(grown, GROWN_LOG_WEIGHT), 1.0, 0),
        ([0], 0.6, 0),  # the centre
        (np.log(np.diff(equal_shares)) + 0.3, 0.3, 0.35),  # the outer grades tend to be rarer
        ([np.log(1.6)], 0.9, 0),  # signal to noise
    ]
    mean = np.concatenate([part[0] for part in parts])
    own, shared = np.repeat([part[1:] for part in parts], [ramps, grown, 1, gaps, 1], axis=0).T
    group = np.concatenate([basis.column[:ramps], np.full(len(mean) - ramps, -1)])
    covariance = np.diag(own**2) + (group[:, None] == group) * np.outer(shared, shared)
    return mean, np.linalg.inv(covariance)
