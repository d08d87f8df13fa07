"""Ways to choose the next question, one to a module."""

from collections.abc import Callable, Mapping
from typing import Any, Protocol

import numpy as np

from monograde.errors import MonogradeError
from monograde.learning.evidence.state import State
from monograde.learning.strategies.auto import Auto
from monograde.learning.strategies.gbs import GeneralizedBinarySearch
from monograde.learning.strategies.greedy import Greedy
from monograde.learning.strategies.random import Random, RandomNoInference


class Strategy(Protocol):
    def choose(self, state: State, rng: np.random.Generator) -> int | Mapping[Any, Any] | None:
        """The case to ask about, or None if nothing is left.

        It is the index of a distinct row, as a rule one of `state.open`, or else maps each column
        to a value.
        """


STRATEGIES: dict[str, Callable[[], Strategy]] = {
    "auto": Auto,
    "greedy": Greedy,
    "gbs": GeneralizedBinarySearch,
    "random": Random,
    "random-no-inference": RandomNoInference,
}


def make_strategy(strategy: str | Strategy) -> Strategy:
    """A strategy by name, or the user's own as it is."""
    if isinstance(strategy, str):
        if make := STRATEGIES.get(strategy.strip().casefold()):
            return make()
    elif callable(getattr(strategy, "choose", None)) and not isinstance(strategy, type):
        return strategy
    raise MonogradeError(
        f"{strategy!r} is no strategy. Choose from {', '.join(STRATEGIES)}, "
        "or give an object with a method choose(state, rng)."
    )
