"""Arrays in, arrays out: dominance, counting, sampling, relabelling and metrics."""

from monograde.order.artificial import make_matrix_data, make_normal_data
from monograde.order.dominance import comparability, dominance_counts
from monograde.order.lower_sets import count_lower_sets, lower_set_shares
from monograde.order.sampling import sample_monotone

__all__ = [
    "comparability",
    "count_lower_sets",
    "dominance_counts",
    "lower_set_shares",
    "make_matrix_data",
    "make_normal_data",
    "sample_monotone",
]
