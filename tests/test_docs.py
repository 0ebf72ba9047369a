"""Run the examples of the manual, and compare what they print with what the manual shows.

Each page's blocks run in order, in an empty folder. The output of a ``python`` block is the
``text`` block right after it, and that of a command is the lines below it. ``...`` stands for any
text. A command that is meant to fail ends in a comment such as ``# exit status 2``.
"""

import re
import shlex
import sys
import types
from decimal import Decimal
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

from skmix.cli import main

ROOT = Path(__file__).resolve().parents[1]
BLOCK = re.compile(
    r'^```(python|console|csv)(?: title="([^"]+)")?\n(.*?)^```\n(?:\n```text\n(.*?)^```)?',
    re.MULTILINE | re.DOTALL,
)
COMMAND = re.compile(r"^\$ skmix (.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
NUMBER = r"(-?\d+(?:,\d{3})*(?:\.\d+)?)"
# Fitted numbers differ a little between versions of the libraries, and between processors.
TOLERANCE = 0.03
PAGES = [
    page
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    if BLOCK.search(page.read_text(encoding="utf-8"))
]


def shows(shown, printed):
    """Whether the words are the same, and the numbers nearly."""
    parts = re.split(rf"{NUMBER}|(\s*\.\.\.\s*)|(\s+)", shown.strip())
    pattern, numbers = "", []
    for part in filter(None, parts):
        if re.fullmatch(NUMBER, part):
            pattern += NUMBER
            numbers.append(part)
        else:
            pattern += ".*?" if "..." in part else r"\s+" if part.isspace() else re.escape(part)
    found = re.fullmatch(pattern, printed.strip(), re.DOTALL)
    return bool(found) and all(map(is_near, numbers, found.groups()))


def is_near(shown, printed):
    shown, printed = (Decimal(text.replace(",", "")) for text in (shown, printed))
    decimals = -shown.as_tuple().exponent
    last_digit = Decimal(10) ** -decimals if decimals else 0
    return abs(shown - printed) <= max(last_digit, abs(shown) * Decimal(TOLERANCE))


@pytest.mark.parametrize(
    ("shown", "printed", "expected"),
    [
        ("MAE 1.02 K", "MAE   1.03 K\n", True),
        ("MAE 1.02 K", "MAE 1.20 K", False),
        ("3 rows", "4 rows", False),
        ("inside", "outside", False),
        ("first\n...\nlast", "first\nsecond\nthird\nlast", True),
        ("first", "first\nsecond", False),
    ],
)
def test_outputs_are_compared(shown, printed, expected):
    assert shows(shown, printed) == expected


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_print_what_the_manual_shows(page, tmp_path, monkeypatch, capsys):
    plt.switch_backend("agg")
    monkeypatch.chdir(tmp_path)
    module = types.ModuleType("example")
    monkeypatch.setitem(sys.modules, "example", module)
    outdated = []

    def compare(example, shown):
        out, err = capsys.readouterr()
        if shown.strip() and not (shows(shown, out) or shows(shown, err + out)):
            outdated.append(f"{example}\n--- shows\n{shown}--- but prints\n{err}{out}")

    for kind, title, code, shown in BLOCK.findall(page.read_text(encoding="utf-8")):
        if kind == "python":
            exec(compile(code, page.name, "exec"), vars(module))
            compare(code, shown)
        elif kind == "csv" and title:
            Path(title).write_text(code, encoding="utf-8")
        elif kind == "console":
            for command, below in COMMAND.findall(code.replace("\\\n", " ") + shown):
                status = re.search(r"# exit status (\d+)", command)
                expected = int(status[1]) if status else 0
                assert main(shlex.split(command, comments=True)) == expected, command
                compare(command, below)
    plt.close("all")
    if outdated:
        pytest.fail("\n\n".join(outdated), pytrace=False)
