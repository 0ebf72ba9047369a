"""``skmix design``: rank blends with a saved model, or choose the next experiments."""

from skmix.cli._design.command import run

__all__ = ["run"]
