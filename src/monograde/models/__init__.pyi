from .concordance import concord as concord
from .cone import ConeClassifier as ConeClassifier
from .cone import ConeRegressor as ConeRegressor
from .copies import weighted_copies as weighted_copies
from .monotone import MonotoneClassifier as MonotoneClassifier
from .neighbors import IntervalNeighborsClassifier as IntervalNeighborsClassifier
