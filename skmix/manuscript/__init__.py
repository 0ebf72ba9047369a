"""A validation as the tables and figures of a paper, one file each."""

from skmix.manuscript._figures import check_axis_labels
from skmix.manuscript._files import (
    FILE_NAMES,
    files_in,
    removing_manuscript,
    staged,
    write_manuscript,
)

__all__ = [
    "FILE_NAMES",
    "check_axis_labels",
    "files_in",
    "removing_manuscript",
    "staged",
    "write_manuscript",
]
