"""Arrays in, arrays out: dominance, counting, sampling, relabelling and metrics."""

from monograde.order.dominance import comparability, dominance_counts

__all__ = ["comparability", "dominance_counts"]
