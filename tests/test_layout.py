import ast
import subprocess
import sys
from pathlib import Path

import pytest

import skmix

PACKAGE = Path(skmix.__file__).parent
LAYERS = [
    {"__main__"},
    {"cli"},
    {"manuscript"},
    {"report", "plots"},
    {"io"},
    {"design", "explanation"},
    {"validation"},
    {"targets"},
    {"domain"},
    {"models"},
    {"_folds"},
    {"selection"},
    {"features"},
    {"splitters", "metrics", "_inspect"},
    {"mixtures"},
    {"handbook", "datasets"},
    {"compounds"},
    {"_utils", "__init__", "__version__"},
]
DEPTH = {name: depth for depth, names in enumerate(LAYERS) for name in names}


def imported_names(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


@pytest.fixture(scope="module")
def imports():
    return [
        (path.relative_to(PACKAGE), name)
        for path in PACKAGE.rglob("*.py")
        for name in imported_names(path)
    ]


def test_imports_point_down(imports):
    upward = [
        (str(path), name[1])
        for path, name in imports
        if name[0] == "skmix" and name[1:] and DEPTH[name[1]] < DEPTH[Path(path.parts[0]).stem]
    ]
    assert upward == []


def reaches_into_a_package(importer, name):
    """Tell whether a private part of `name` belongs to a package that `importer` is not in."""
    package = ("skmix", *importer.parent.parts)
    return any(
        part.startswith("_") and not part.startswith("__") and tuple(name[:k]) != package[:k]
        for k, part in enumerate(name)
    )


def test_no_package_imports_the_private_module_of_another(imports):
    assert reaches_into_a_package(Path("report/_page.py"), ["skmix", "plots", "_display"])
    assert not reaches_into_a_package(Path("plots/_errors.py"), ["skmix", "plots", "_display"])
    private = [
        (str(path), ".".join(name))
        for path, name in imports
        if name[0] == "skmix" and reaches_into_a_package(path, name)
    ]
    assert private == []


def test_only_public_scikit_learn_is_imported(imports):
    parts = {part for _, name in imports if name[0] == "sklearn" for part in name}
    assert {part for part in parts if part.startswith("_")} <= {"_safe_indexing"}  # documented


def test_every_public_name_can_be_imported():
    assert all(getattr(skmix, name) for name in skmix.__all__)


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "skmix", "--help"]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    modules = {line.split("|")[-1].strip() for line in loaded.splitlines()}
    assert "skmix.cli" in modules
    assert not modules & {"numpy", "pandas", "sklearn", "rdkit", "matplotlib", "chemicals"}
