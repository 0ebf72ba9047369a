"""Show how far a long run has got, in a terminal or a notebook, and never in a log."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from multiprocessing import parent_process
from threading import current_thread, main_thread

from tqdm import tqdm

from skmix._utils.types import Progress

_FORMAT = "{desc}: {n_fmt}/{total_fmt} |{bar:20}| {remaining} left"
_SECONDS_BEFORE_UNASKED_BAR = 2

_is_inside_stage = ContextVar("is_inside_stage", default=False)


@contextmanager
def progress_bars(*, delay: float = 0) -> Iterator[Progress]:
    """Give a `progress` function that draws a bar on standard error while a stage lasts."""
    bars: dict[str, tqdm] = {}

    def show(stage: str, done: int, total: int) -> None:
        if stage not in bars:
            bar = tqdm(desc=stage, total=total, bar_format=_FORMAT, delay=delay, leave=False)
            bars[stage] = stack.enter_context(bar)
        bars[stage].update(done - bars[stage].n)
        if done == total:
            bars.pop(stage).close()

    with ExitStack() as stack:
        yield show if _is_watched() else _ignore


@contextmanager
def reporting_stage(progress: Progress | None) -> Iterator[Progress]:
    """Give the caller's function or else, for the outermost stage, one that draws a late bar."""
    is_outermost = (
        not _is_inside_stage.get() and current_thread() is main_thread() and not parent_process()
    )
    with ExitStack() as stack:
        stack.callback(_is_inside_stage.reset, _is_inside_stage.set(True))
        if progress is None and is_outermost:
            progress = stack.enter_context(progress_bars(delay=_SECONDS_BEFORE_UNASKED_BAR))
        yield progress or _ignore


def _is_watched() -> bool:
    is_notebook = type(sys.stderr).__module__.startswith("ipykernel.")
    return is_notebook or (sys.stderr is not None and sys.stderr.isatty())


def _ignore(stage: str, done: int, total: int) -> None:
    pass
