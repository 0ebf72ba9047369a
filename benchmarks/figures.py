"""Redraw the manual's pictures with the code that the manual shows.

``python benchmarks/figures.py docs/gallery.md`` runs a page's examples, as the tests do. Where the
page shows ``images/NAME.png`` and an example wrote ``NAME.png``, that becomes the picture. So does
``FOLDER/**/NAME.png`` for ``images/FOLDER-NAME.png``. Of a ``NAME.html`` it takes the first screen,
which needs Chromium. By default all pages are run.
"""

import argparse
import os
import re
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from PIL import Image

ROOT = Path(__file__).resolve().parents[1]
IMAGES = ROOT / "docs" / "images"
TEST = f"{ROOT}/tests/test_docs.py::test_examples_print_what_the_manual_shows"
CHROMIUM = ["chromium", "--headless", "--disable-gpu", "--hide-scrollbars"]
CHROMIUM += ["--disable-background-networking", "--window-size=1000,1030"]
if hasattr(os, "geteuid") and os.geteuid() == 0:  # Chromium has no sandbox for root
    CHROMIUM.append("--no-sandbox")
MOST_PIXELS, COLOURS = (1400, 1400), 256


def redraw(page: Path) -> None:
    if not (names := re.findall(r"images/([\w-]+)\.png", page.read_text(encoding="utf-8"))):
        return
    with TemporaryDirectory() as folder:
        pytest.main(["-q", f"{TEST}[{page.name}]", f"--basetemp={folder}"])
        for name in names:
            for html in Path(folder).rglob(f"{name}.html"):
                command = [*CHROMIUM, f"--screenshot={html.with_suffix('.png')}", html.as_uri()]
                subprocess.run(command, check=True, capture_output=True)
            patterns = f"{name}.png", f"{name.replace('-', '/**/', 1)}.png"
            if pictures := [path for own in patterns for path in Path(folder).rglob(own)]:
                shrink(pictures[0], IMAGES / f"{name}.png")
                print(f"Drew {name}.png")


def shrink(source: Path, target: Path) -> None:
    with Image.open(source) as opened:
        picture = opened.convert("RGB")
    picture.thumbnail(MOST_PIXELS)
    picture.quantize(COLOURS, Image.Quantize.MAXCOVERAGE).save(target, optimize=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="*", type=Path, default=sorted(ROOT.glob("docs/*.md")))
    for page in parser.parse_args().pages:
        redraw(page.resolve())


if __name__ == "__main__":
    main()
