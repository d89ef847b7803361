"""The one way in which this package compiles a function."""

import logging
from collections.abc import Callable
from functools import partial
from typing import Any

import numba
from numba.core import event

logger = logging.getLogger(__name__)


def compiled(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """Compile with numba, without the GIL, and keep the machine code on disk.

    Use as `@compiled` or `@compiled(fastmath=...)`, with any option of `numba.njit`. Division by
    zero gives inf or nan, as in NumPy.

    numba watches only the function's own file: after editing a compiled function that another
    file calls, delete that file's `__pycache__`.
    """
    if function is None:
        return partial(compiled, **options)
    options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, **options}
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # neither the installation nor the user's cache folder is writable
        _notice.is_cached = False
        return numba.njit(**options)(function)


class _CompilationNotice(event.Listener):
    """Explains the pause, once. numba raises this event only when its cache has missed."""

    is_cached = True
    is_given = False

    def on_start(self, started: event.Event) -> None:
        module = started.data["dispatcher"].py_func.__module__ or ""
        if not module.startswith(f"{__package__}."):
            return
        logger.warning(  # the one level that reaches a caller who has not set up logging
            "Compiling for this processor, which takes a few seconds. %s",
            "Later runs reuse the result."
            if self.is_cached
            else "Set NUMBA_CACHE_DIR to a writable folder to keep the result.",
        )

    def on_end(self, ended: event.Event) -> None:
        """numba's listeners must define this."""

    def is_first(self, _: logging.LogRecord) -> bool:
        """As a filter, it also meets the notices that worker processes pass on."""
        is_first, self.is_given = not self.is_given, True
        return is_first


_notice = _CompilationNotice()
logger.addFilter(_notice.is_first)
event.register("numba:compile", _notice)
