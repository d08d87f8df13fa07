"""How every kernel is compiled."""

from collections.abc import Callable
from typing import Any, TypeVar

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(**options: Any) -> Callable[[Function], Function]:
    """Numba's `njit`, cached on disk and free of the interpreter's lock."""
    return njit(cache=True, nogil=True, **options)
