"""How well each policy keeps to the shares that the user expects.

The prior places a policy's cuts by those shares, but its rules may then move any number of rows.
"""

import numpy as np

from monograde.models.grades import grade_chances
from monograde.models.policy.features import Features
from monograde.models.policy.policies import F, Policies
from monograde.models.policy.votes import vote

COUNTED = 512  # rows of the pool, on which a policy's shares are counted
WORTH = 60  # the expected shares count as so many random rows would
MISTAKEN = 0.003  # the least weight, which lets answers overrule them


def log_keeping(
    policies: Policies, features: Features, values: np.ndarray, expected: np.ndarray
) -> np.ndarray:
    """Each policy's log weight, which falls with the Kullback-Leibler divergence of its shares.

    Those are counted on the rows `values`. `expected` has NaN for a grade with no expected share.
    """
    each = np.arange(len(policies.heads))
    luck = np.zeros((len(each), len(features) + 1), F)
    reach = vote(policies, features, values, luck, each).mean(axis=2, dtype=float)
    shares, stated = grade_chances(reach) + 1 / len(values), ~np.isnan(expected)
    # The grades with no expected share count as one.
    found = np.column_stack([shares[:, stated], shares[:, ~stated].sum(axis=1)])
    wanted = np.append(expected[stated], 0 if stated.all() else 1 - np.nansum(expected))
    found = found[:, wanted > 0] / found.sum(axis=1, keepdims=True)
    wanted = wanted[wanted > 0] / wanted.sum()
    return np.log(np.exp(WORTH * np.log(found / wanted) @ wanted) + MISTAKEN)
