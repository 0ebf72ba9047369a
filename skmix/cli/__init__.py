"""The command line: arguments, progress and printing."""

from skmix.cli._main import main

__all__ = ["main"]
