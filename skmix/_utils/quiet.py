"""Warnings that a caller can hold back in its own thread alone.

`warnings.catch_warnings` swaps the filters of the whole process, so two threads that overlap can
leave a warning silenced for good.
"""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_is_quiet = ContextVar("is_quiet", default=False)


@contextmanager
def quietly() -> Iterator[None]:
    """Hold back `warn`, for a caller that reports the same facts as data."""
    token = _is_quiet.set(True)
    try:
        yield
    finally:
        _is_quiet.reset(token)


def warn(message: str, category: type[Warning] = UserWarning, stacklevel: int = 1) -> None:
    """Warn of something that a row's reason or a result also says, unless called `quietly`."""
    if not _is_quiet.get():
        warnings.warn(message, category, stacklevel=stacklevel + 1)
