"""Progress, notes and errors on standard error."""

import sys

from skmix.io import for_command_line


def say(message: str) -> None:
    print(for_command_line(message), file=sys.stderr, flush=True)


def show_progress(stage: str, done: int, total: int) -> None:
    """Count up in place on a terminal; elsewhere write a line at each fifth of the way."""
    if sys.stderr.isatty():
        print(f"\r{stage}: {done}/{total}", end="\n" * (done == total), file=sys.stderr, flush=True)
    elif total and (not done or 5 * done // total > 5 * (done - 1) // total):
        say(f"{stage}: {done}/{total}")
