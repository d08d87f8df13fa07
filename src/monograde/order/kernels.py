"""How every kernel is compiled.

Compiling is most of a newcomer's first wait, so kernels are written to compile quickly. They hold
plain loops: the caller allocates the arrays, and does whatever NumPy can do. Each is called with
one set of types only, since every other set would be compiled anew.
"""

import logging
import os
import tempfile
import threading
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numba import config, njit
from numba.core import event  # documented, as Numba's "Event API"
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

KERNELS: list[Any] = []  # those of the modules that are imported so far


def kernel(**options: Any) -> Callable[[Function], Function]:
    """Numba's `njit`, free of the interpreter's lock, and cached on disk where that is possible."""
    options = {"nogil": True, "no_cfunc_wrapper": True} | options

    def decorate(function: Function) -> Function:
        # Numba names the cache after the kernel, and notices changes in that kernel's file alone.
        function.__qualname__ += f"_{_digest(Path(function.__code__.co_filename).parent)}"
        try:
            compiled = njit(cache=True, **options)(function)
        except RuntimeError:  # Numba found no folder that it may write to
            compiled = _cached_in_temporary_folder(function, options)
        KERNELS.append(compiled)
        return compiled

    return decorate


@cache
def _digest(folder: Path) -> str:
    """Of the source that a folder's kernels may call, so that an upgrade never meets old code."""
    return f"{zlib.crc32(b''.join(map(Path.read_bytes, sorted(folder.rglob('*.py'))))):08x}"


def _cached_in_temporary_folder(function: Function, options: dict[str, Any]) -> Function:
    """The cache holds code, so the folder must be this user's alone. Failing that, none is kept."""
    settings: Any = config
    usual, user = settings.CACHE_DIR, os.getuid() if hasattr(os, "getuid") else 0
    try:
        folder = Path(tempfile.gettempdir(), f"monograde-kernels-{user}")
        folder.mkdir(0o700, exist_ok=True)
        status = folder.lstat()
        if os.name == "posix" and (status.st_uid != user or status.st_mode & 0o077):
            raise PermissionError(folder)
        settings.CACHE_DIR = str(folder)
        return njit(cache=True, **options)(function)
    except (OSError, RuntimeError):
        return njit(**options)(function)
    finally:
        settings.CACHE_DIR = usual


def is_compiled(compiled: Any) -> bool:
    """Whether a kernel is in memory or in its cache, and so can run without a wait."""
    folder, index = compiled.stats.cache_path, f"*.{compiled.py_func.__qualname__}-*.nbi"
    return bool(compiled.signatures or (folder and any(Path(folder).glob(index))))


def kernel_part(**options: Any) -> Callable[[Function], Function]:
    """A function that only kernels call. With no way in from Python, it compiles faster."""
    return register_jitable(no_cfunc_wrapper=True, **options)


def as_input(array: np.ndarray, dtype: type) -> np.ndarray:
    """An array as kernels read it. To Numba, its layout and being writable are part of its type."""
    view: np.ndarray = np.ascontiguousarray(array, dtype).view()
    view.flags.writeable = False
    return view


class _Notice(event.Listener):
    """Says once that a kernel is being compiled, unless that is in the background."""

    given = False

    def on_start(self, started: Any) -> None:
        compiled = started.data["dispatcher"]
        if self.given or compiled not in KERNELS or threading.current_thread().daemon:
            return
        self.given = True
        logging.getLogger(__name__).info(
            "Compiling, which takes a few seconds. It is done once, and kept."
            if compiled.stats.cache_path
            else "Compiling, which takes a few seconds. No folder is writable to keep the result "
            "in: name one in the environment variable NUMBA_CACHE_DIR."
        )

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _Notice())
