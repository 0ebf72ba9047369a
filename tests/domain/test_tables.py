"""The domain on every kind of table, its reasons as data, and its state in a model file."""

import msgspec
import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline

from skmix import (
    ApplicabilityDomain,
    GAMLRRegressor,
    MixingRuleTransformer,
    design_blends,
    load_model,
    save_model,
)
from skmix._utils.wording import Wording
from skmix.domain import Checks, _calibration, _chemistry, _margins, _ruler, assess_as_data, worded
from skmix.mixtures import parse_mixtures
from tests.support import SOLVENTS, blends, heavy_atoms

SHARES = np.linspace(0.1, 0.9, 9)
GRADES = pd.DataFrame({"grade": [1.0, 2, 4, 3]}, index=["Resin A", "Resin B", "Wax", "Resin C"])


def resins(pairs=(("Resin A", "Resin B"), ("Resin A", "Wax"), ("Resin B", "Wax")), shares=SHARES):
    rows = [(a, b, w, 1 - w) for a, b in pairs for w in shares]
    return pd.DataFrame(rows, columns=["name_1", "name_2", "w_1", "w_2"])


def grade_of(X):
    return sum(X[f"w_{k}"] * X[f"name_{k}"].map(GRADES["grade"]) for k in (1, 2))


def line(**options):
    return ApplicabilityDomain(make_pipeline(MixingRuleTransformer(**options), Ridge(1e-6)))


@pytest.fixture(scope="module")
def solvents():
    X = blends(SOLVENTS)
    y = heavy_atoms(X) + np.random.default_rng(0).normal(0, 0.05, len(X))
    return ApplicabilityDomain(GAMLRRegressor(), coverage=0.8, n_splits=3).fit(X, y)


def test_reasons_are_data_until_they_are_worded_with_the_users_names(solvents):
    row, wording = [["O", "CCO", 0.5, 0.5]], Wording({"O": "tap water"})
    data = assess_as_data(solvents, row)
    assert ("foreign_atom", "O") in [(why.code.name, why.compound) for why in data["reasons"][0]]
    assessed = solvents.assess(row, wording=wording)
    assert assessed["reason"][0].startswith("tap water (O) is chemically foreign")
    pd.testing.assert_frame_equal(worded(data, wording).drop(columns="reasons"), assessed)


def test_design_words_its_reasons_with_the_candidates_names(solvents):
    candidates = {"tap water": "O", "spirit": "CCO"}
    best = design_blends(solvents, candidates, "maximize", in_domain=False, cautious=False)
    assert best["reason"][0].startswith("tap water (O) is chemically foreign")


def test_the_checks_need_no_model_and_no_target():
    checks = Checks.fit(parse_mixtures(blends(SOLVENTS)))
    rows = parse_mixtures([["O", "CCO", 0.5, 0.5], ["CO", "CCO", 0.5, 0.5]])
    assert checks(rows).reasons.is_outside.tolist() == [True, False]


def test_other_default_margins_leave_a_stored_model_as_it_was(solvents, tmp_path, monkeypatch):
    rows = pd.concat([blends(["CCCCCCCCO", "CO"]), blends(SOLVENTS[:3], [0.1, 0.5])])
    expected = solvents.assess(rows)
    save_model(solvents, tmp_path / "model.skmix")
    none = dict.fromkeys(msgspec.structs.asdict(_margins.MARGINS), 0.0)
    monkeypatch.setattr(_margins, "MARGINS", _margins.Margins(**none))
    monkeypatch.setattr(_ruler, "RULER", _ruler.Ruler(0.1, 1.0, 0.1, 0.5))
    monkeypatch.setattr(_chemistry, "_SIZE_FACTOR", 1.0)
    monkeypatch.setattr(_calibration, "_ACCEPTED_SHARE", 0.5)
    monkeypatch.setattr(_calibration, "_MARGIN_IN_STANDARD_ERRORS", 2.0)
    loaded = load_model(tmp_path / "model.skmix")
    pd.testing.assert_frame_equal(loaded.assess(rows), expected)
    refitted = loaded.fit(X := blends(SOLVENTS), heavy_atoms(X)).assess(rows)
    assert "heavy atoms" in "".join(refitted["reason"])
    assert "heavy atoms" not in "".join(expected["reason"])


def test_a_new_ingredient_without_a_structure_needs_descriptors():
    X, new = resins(), resins([("Resin C", "Wax")], [0.5])
    assert line(descriptors=GRADES).fit(X, grade_of(X)).in_domain(new).all()
    reasons = Checks.fit(parse_mixtures(X))(parse_mixtures(new)).reasons.texts()
    assert '"resin c" is in no training row, and has no structure' in reasons[0]


def test_design_takes_ingredients_without_a_structure_by_name():
    model = line(descriptors=GRADES).fit(X := resins(), grade_of(X))
    best = design_blends(model, ["Resin A", "Wax"], 2.5, basis="mass", cautious=False)
    assert best.loc[0, ["compound_1", "mass_fraction_1", "w_1"]].tolist() == ["Resin A", 0.5, 0.5]


def test_a_repeat_unit_is_foreign_among_small_molecules():
    checks = Checks.fit(parse_mixtures(blends(["CCO", "CCOCC"])))
    assert checks(parse_mixtures([["*CCO*", "CCO", 0.5, 0.5]])).reasons.is_outside.all()


def test_an_unseen_level_of_a_category_is_outside():
    X = pd.concat([resins().assign(mixer=level) for level in ("fast", "slow")])
    model = line(descriptors=GRADES, conditions="mixer").fit(X, grade_of(X))
    rows = resins(shares=[0.5]).assign(mixer=["fast", "slow", "none"])
    assert model.in_domain(rows).tolist() == [True, True, False]
    assert list(model.training_.categories) == ["mixer"]


def test_a_compound_keeps_its_role_as_solute_or_solvent():
    checks = Checks.fit(parse_mixtures(blends(SOLVENTS[:3]).assign(smiles_solute="CCCCO")))
    rows = blends(SOLVENTS[:2], [0.5] * 3).assign(smiles_solute=["CCCCO", SOLVENTS[2], None])
    reasons = checks(parse_mixtures(rows)).reasons.per_row()
    assert [[why.code.name for why in own] for own in reasons] == [
        [],
        ["new_solute"],
        ["no_solute"],
    ]
