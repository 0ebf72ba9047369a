"""Show how far a long run has got."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext

from skmix._utils.quiet import is_quiet
from skmix._utils.types import Progress

_FORMAT = "{desc}: {n_fmt}/{total_fmt} |{bar:20}| {remaining} left"
_SECONDS_BETWEEN_UPDATES = 1
_SECONDS_BEFORE_UNASKED_BAR = 2


@contextmanager
def progress_bars(*, delay: float = 0, leave: bool = True) -> Iterator[Progress]:
    """Give a `progress` function that draws a bar for each stage on standard error."""
    from tqdm.auto import tqdm  # in a notebook, this import loads the widgets

    bars: dict[str, tqdm] = {}

    def show(stage: str, done: int, total: int) -> None:
        if stage not in bars:
            bar = tqdm(
                desc=stage,
                total=total,
                bar_format=_FORMAT,
                mininterval=_SECONDS_BETWEEN_UPDATES,
                delay=delay,
                leave=leave,
            )
            bars[stage] = stack.enter_context(bar)
        bars[stage].update(done - bars[stage].n)
        if done == total:
            bars.pop(stage).close()

    with ExitStack() as stack:
        yield show


def progress_or_bars(progress: Progress | None) -> AbstractContextManager[Progress | None]:
    """Keep the caller's function. Without one, draw bars for slow stages if someone is watching."""
    if progress is not None or is_quiet() or not _is_interactive():
        return nullcontext(progress)
    return progress_bars(delay=_SECONDS_BEFORE_UNASKED_BAR, leave=False)


def _is_interactive() -> bool:
    is_notebook = type(sys.stderr).__module__.startswith("ipykernel.")
    return is_notebook or (sys.stderr is not None and sys.stderr.isatty())
