"""The API reference lists what the manual teaches, and numpydoc accepts its docstrings."""

import inspect
import re
import tomllib
from pathlib import Path
from pkgutil import resolve_name

import pytest
import yaml
from numpydoc.validate import validate

import skmix

ROOT = Path(__file__).resolve().parents[1]
SETTINGS = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
_, *WAIVED = SETTINGS["tool"]["numpydoc_validation"]["checks"]
LISTED = re.findall(r"^::: (\S+)", (ROOT / "docs/api.md").read_text(encoding="utf-8"), re.MULTILINE)
SITE = yaml.safe_load((ROOT / "mkdocs.yml").read_text(encoding="utf-8"))
HIDDEN = [
    rule.removeprefix("!")
    for rule in SITE["plugins"][1]["mkdocstrings"]["handlers"]["python"]["options"]["filters"]
]


def is_ours(item):
    return (getattr(item, "__module__", None) or "").startswith("skmix")


def shown_under(name):
    """Yield the name, and those of its members that the reference shows."""
    item = resolve_name(name)
    if inspect.ismodule(item):
        for member in item.__all__:
            yield from shown_under(f"{name}.{member}")
    elif callable(item):
        yield name
    if inspect.isclass(item):
        for member, method in inspect.getmembers(item, inspect.isroutine):
            if is_ours(method) and not any(re.search(rule, member) for rule in HIDDEN):
                yield f"{name}.{member}"


SHOWN = [shown for name in LISTED for shown in shown_under(name)]


@pytest.mark.parametrize("name", [name for name in SHOWN if is_ours(resolve_name(name))])
def test_docstring_is_valid(name):
    errors = [text for code, text in validate(name)["errors"] if code not in WAIVED]
    assert not errors, "\n".join(errors)


def test_reference_has_every_name_that_the_manual_imports():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    text = "\n".join(page.read_text(encoding="utf-8") for page in pages)
    imports = re.findall(r"^from (skmix[\w.]*) import (\([^)]*\)|.*)", text, re.MULTILINE)
    taught = {f"{module}.{name}" for module, names in imports for name in re.findall(r"\w+", names)}
    taught |= {f"skmix.{name}" for name in skmix.__all__}
    listed = [resolve_name(name) for name in SHOWN]
    missing = [
        name
        for name in taught
        if callable(item := resolve_name(name)) and not any(item == own for own in listed)
    ]
    assert sorted(missing) == []
