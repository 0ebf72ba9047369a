"""Search for the blends that best meet a goal."""

from skmix.design._search import MAX_BLENDS, design_blends

__all__ = ["MAX_BLENDS", "design_blends"]
