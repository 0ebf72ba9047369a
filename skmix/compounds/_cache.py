"""The one process-wide cache. It holds pure functions of a SMILES, and nothing fitted."""

import sys
import threading
from collections.abc import Callable, Hashable, Iterable
from typing import Any, NamedTuple, TypeAlias, TypeVar

from cachetools import FIFOCache

T = TypeVar("T")
Entries: TypeAlias = dict[tuple[Hashable, str], Any]

_MAX_BYTES = 512 * 2**20
_BYTES_PER_KEY = 300


class Costly(NamedTuple):
    """A kind of value that is small and slow to compute, and so is worth sending to workers."""

    name: str


def _size(value: Any) -> int:
    if isinstance(value, tuple):
        return sum(map(_size, value))
    return _BYTES_PER_KEY + getattr(value, "nbytes", sys.getsizeof(value))


_cache: FIFOCache[tuple[Hashable, str], Any] = FIFOCache(_MAX_BYTES, getsizeof=_size)
_lock = threading.Lock()


def cached_map(
    kind: Hashable, smiles: Iterable[str], compute: Callable[[list[str]], Iterable[T]]
) -> list[T]:
    """Return one value per SMILES, calling `compute` once on those not met before.

    `kind` names the function and its options. Callers share the values, so none may change them.
    """
    smiles = list(smiles)
    with _lock:
        found = {text: _cache.get((kind, text)) for text in smiles}
    missing = [text for text, value in found.items() if value is None]
    if missing:
        computed = dict(zip(missing, compute(missing), strict=True))
        found.update(computed)
        with _lock:
            for text, value in computed.items():
                _cache[kind, text] = value
    return [found[text] for text in smiles]  # type: ignore[misc]


def costly_values() -> Entries:
    """Return this process's values of the `Costly` kinds, for `adopt_values` in another."""
    with _lock:
        return {key: _cache[key] for key in _cache if isinstance(key[0], Costly)}


def adopt_values(entries: Entries) -> None:
    """Cache what another process has computed."""
    with _lock:
        _cache.update(entries)


def clear_cache() -> None:
    """Forget everything computed so far, to free memory or to time a cold start."""
    with _lock:
        _cache.clear()
