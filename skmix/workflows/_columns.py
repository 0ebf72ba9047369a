"""Put columns of ours beside the user's."""

from collections.abc import Container

import pandas as pd


def beside(
    given: pd.DataFrame, *, after: pd.DataFrame, before: pd.DataFrame | None = None
) -> pd.DataFrame:
    """Join by position. A column whose name the user has taken gets the prefix ``skmix_``."""
    taken = set(given.columns)

    def renamed(ours: pd.DataFrame) -> pd.DataFrame:
        return ours.rename(columns=lambda name: _unused(name, taken))

    parts = [*([] if before is None else [renamed(before)]), given, renamed(after)]
    return pd.concat([part.reset_index(drop=True) for part in parts], axis=1)


def _unused(name: str, taken: Container[str]) -> str:
    return _unused(f"skmix_{name}", taken) if name in taken else name
