"""Where output goes. What cannot or must not be written is refused before the work is done."""

from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from skmix._utils.errors import InputError
from skmix._utils.wording import Option
from skmix.cli._options.values import InputFile

MODEL_FILE = "model.skmix"


def check_file(arguments: Namespace, option: str = "out") -> None:
    """Check the file that `option` names, if it was given."""
    if (name := getattr(arguments, option)) is None:
        return
    _refuse_overwriting(path := Path(name), arguments, option)
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: the folder {path.parent} does not exist.")


def check_folder(folder: Path, names: Iterable[str], arguments: Namespace) -> None:
    """Check a folder, which need not exist yet, for files of these names."""
    for path in (folder, *(folder / name for name in names)):
        _refuse_overwriting(path, arguments, "out", may_be_folder=path == folder)
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not existing.is_dir():
        raise InputError(f"Cannot write to {folder}: {existing} is not a folder.")


@contextmanager
def created_for_writing(folder: Path) -> Iterator[None]:
    """Create a folder and its parents, and remove those that the block leaves empty."""
    new = [path for path in (folder, *folder.parents) if not path.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    try:
        yield
    finally:
        with suppress(OSError):
            for path in new:
                path.rmdir()


def _refuse_overwriting(
    path: Path, arguments: Namespace, option: str, may_be_folder: bool = False
) -> None:
    """Compare files and not paths, which links and letter case can make differ."""
    if not path.exists():
        return
    is_read = any(source.exists() and path.samefile(source) for source in _inputs(arguments))
    if is_read or (path.is_dir() and not may_be_folder):
        raise InputError(f"The output would overwrite {path}. Choose another ", Option(option), ".")


def _inputs(arguments: Namespace) -> list[Path]:
    lists = (value if isinstance(value, list) else [value] for value in vars(arguments).values())
    return [Path(value) for values in lists for value in values if isinstance(value, InputFile)]
