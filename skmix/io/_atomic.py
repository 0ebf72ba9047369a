"""Write a file whole or not at all."""

import errno
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike, fspath
from pathlib import Path
from uuid import uuid4


@contextmanager
def replace_atomically(path: str | PathLike[str]) -> Iterator[Path]:
    """Give a temporary path with the same suffix, which replaces `path` if the block succeeds.

    A new file gets the permissions that its folder gives any file, and a replaced one keeps its
    own. An `OSError` names `path`, and never the temporary file.

    Parameters
    ----------
    path : str or path
        The file to write.

    Yields
    ------
    Path
        Where to write it.
    """
    path = Path(path)
    if not path.parent.is_dir():
        raise FileNotFoundError(errno.ENOENT, "its folder does not exist", fspath(path))
    if path.exists() and not path.is_file():
        raise FileExistsError(errno.EEXIST, "it exists, and is not a file", fspath(path))
    # Not from `tempfile`, whose files and folders only their owner can read.
    temporary = path.with_name(f".skmix-{uuid4().hex}{path.suffix}")
    try:
        yield temporary
        if path.exists():
            shutil.copymode(path, temporary)
        temporary.replace(path)
    except OSError as error:
        if error.filename is not None and str(error.filename) != str(temporary):
            raise
        raise OSError(error.errno, error.strerror or str(error), fspath(path)) from None
    finally:
        if temporary.exists():
            temporary.unlink()
