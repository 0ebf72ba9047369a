"""Names and values against counts made with the `sirms` package."""

import json

import pytest

from skmix.features import SimplexTransformer
from tests.features.simplex.brute_force import as_dicts
from tests.support import SHARED, as_frame, needs_shared


@needs_shared
def test_every_row_equals_the_reference_program():
    paths = sorted((SHARED / "spec" / "sirms_golden").glob("*.json"))
    assert paths
    for path in paths:
        golden = json.loads(path.read_text())
        X = as_frame([list(zip(row["smiles"], row["x"], strict=True)) for row in golden["rows"]])
        found = as_dicts(SimplexTransformer(**golden["options"]), X)
        for values, row in zip(found, golden["rows"], strict=True):
            assert values == pytest.approx(row["values"], abs=1e-9), (path.name, row["smiles"])
