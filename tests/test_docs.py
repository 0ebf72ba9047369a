"""Run the examples of the manual: each page's blocks in order, in an empty folder."""

import re
import shlex
import sys
import types
from pathlib import Path

import matplotlib
import pytest

from skmix.cli import main

ROOT = Path(__file__).resolve().parents[1]
BLOCK = re.compile(
    r'^```(python|console|csv)(?: title="([^"]+)")?\n(.*?)^```', re.MULTILINE | re.DOTALL
)
PAGES = [
    page
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    if BLOCK.search(page.read_text(encoding="utf-8"))
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    matplotlib.use("agg")
    monkeypatch.chdir(tmp_path)
    module = types.ModuleType("example")
    monkeypatch.setitem(sys.modules, "example", module)
    for kind, title, code in BLOCK.findall(page.read_text(encoding="utf-8")):
        if kind == "python":
            exec(compile(code, page.name, "exec"), vars(module))
        elif kind == "csv" and title:
            Path(title).write_text(code, encoding="utf-8")
        elif kind == "console":
            for command in re.findall(r"^\$ skmix (.*)", code.replace("\\\n", " "), re.MULTILINE):
                assert main(shlex.split(command, comments=True)) == 0, command
