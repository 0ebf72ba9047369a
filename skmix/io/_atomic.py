"""Write a file whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory


@contextmanager
def replace_atomically(path: str | PathLike[str]) -> Iterator[Path]:
    """Give a temporary path of the same name, which replaces `path` if the block succeeds."""
    path = Path(path)
    if not path.parent.is_dir():
        raise FileNotFoundError(f"Cannot write {path}: the folder {path.parent} does not exist.")
    with TemporaryDirectory(dir=path.parent, prefix=".skmix-") as folder:
        temporary = Path(folder, path.name)
        yield temporary
        temporary.replace(path)
