"""What a model does not know is outside its domain, or inside its interval."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.pipeline import make_pipeline

from skmix import (
    ApplicabilityDomain,
    BlendingRuleRegressor,
    FlashPointRegressor,
    GAMLRRegressor,
    MixingRuleTransformer,
    MixtureRegressor,
    design_blends,
    load_model,
)
from skmix.datasets import load_flash_point
from skmix.design import NoBlendWarning
from skmix.domain import Checks, assess_as_data, fit_and_hold_out
from skmix.mixtures import parse_mixtures
from tests.support import SOLVENTS, blends, heavy_atoms

HERE = Path(__file__).parent
OCTANE, DODECANE = "C" * 8, "C" * 12
ALKANES = ["C" * n for n in range(5, 17)]
FLASH_X, FLASH_Y = load_flash_point(return_X_y=True)
RNG = np.random.default_rng(0)


def default_model(X, y, **options):
    return ApplicabilityDomain(MixtureRegressor(), coverage=0.9, **options).fit(X, y)


def forest():
    return make_pipeline(MixingRuleTransformer(), ExtraTreesRegressor(10, random_state=0))


def codes(model, X):
    return [{why.code.name for why in own} for own in assess_as_data(model, X)["reasons"]]


def holds(rows, values):
    return (rows["lower"] <= values) & (values <= rows["upper"])


def ethanol_in(other, fractions):
    return pd.DataFrame({"smiles_1": "CCO", "smiles_2": other, "x_1": fractions}).eval("x_2=1-x_1")


class Exact(RegressorMixin, BaseEstimator):
    """Predicts the mean number of heavy atoms, whatever it was fitted on."""

    def fit(self, X, y, censored=None):
        self.is_fitted_ = True
        return self

    def predict(self, X):
        return np.asarray(heavy_atoms(X))


@pytest.fixture(scope="module")
def flash_points():
    return default_model(FLASH_X, FLASH_Y)


def test_a_little_ethanol_in_dodecane_is_covered_or_outside(flash_points):
    # Modified UNIFAC gives 299 K at 2 %, and 293.4 K was measured at 18 %.
    rows = flash_points.assess(ethanol_in(DODECANE, [0.02, 0.04, 0.06, 0.08]))
    assert set(rows["novelty"]) == {"beyond_range"}
    assert (~rows["in_domain"] | (rows["lower"] <= 299)).all()
    assert flash_points.in_domain(ethanol_in(DODECANE, [0.2, 0.5])).all()


def test_design_recommends_no_ethanol_in_dodecane_for_333_kelvin(flash_points):
    options = {"amount_of": "CCO", "at_least": 333, "step": 0.01}
    with pytest.warns(NoBlendWarning):
        assert design_blends(flash_points, ["CCO", DODECANE], "maximize", **options).empty


def test_a_version_1_model_refuses_the_ends_and_keeps_its_interval():
    model = load_model(HERE.parent / "io" / "model_files_v1" / "flash_points.skmix")
    row = model.assess(ethanol_in(DODECANE, [0.02])).iloc[0]
    assert_allclose([row.lower, row.prediction, row.upper], [335.655, 337.645, 339.636], atol=1e-3)
    assert (
        "fraction of CCO is too far beyond those measured for this mixture, 0.18 to" in row.reason
    )


def test_the_ends_of_the_flash_points_are_covered_from_their_middle():
    is_end = FLASH_X[["x_1", "x_2"]].max(axis=1).between(0.801, 0.999)
    rows = default_model(FLASH_X[~is_end], FLASH_Y[~is_end]).assess(FLASH_X[is_end])
    assert rows["in_domain"].mean() > 0.5
    assert holds(rows, FLASH_Y[is_end])[rows["in_domain"]].mean() >= 0.85


def test_a_lone_measurement_is_not_contradicted_in_silence():
    pair = FLASH_X[["smiles_1", "smiles_2"]].isin(["CCO", OCTANE]).all(axis=1)
    X = pd.concat([FLASH_X[~pair], ethanol_in(OCTANE, [0.05])])
    model = default_model(X, [*FLASH_Y[~pair], 279.05])
    rows = model.assess(ethanol_in(OCTANE, [0.05, 0.052]))
    assert (holds(rows, 279.05) | rows["reason"].str.contains("contradicts .* 279.05")).all()
    seen = model.assess(X[:-1])
    is_alone = ~X[:-1].duplicated(["smiles_1", "smiles_2", "x_1"], keep=False)
    assert holds(seen, FLASH_Y[~pair])[seen["in_domain"] & is_alone].all()


def test_a_gross_miss_spoils_the_rows_nearest_to_it():
    X = blends(ALKANES[:5], [0.1, 0.3, 0.5, 0.7, 0.9])
    y = heavy_atoms(X) + RNG.uniform(-0.01, 0.01, len(X)) + (X.index == 2)
    model = ApplicabilityDomain(Exact(), coverage=0.9).fit(X, y)
    found = codes(model, blends(ALKANES[:2], [0.5, 0.56, 0.66]))
    assert found == [{"contradicted"}, {"contradicted"}, set()]


def test_reach_is_measured_in_log_odds_for_any_number_of_components():
    columns = ["smiles_1", "smiles_2", "smiles_3", "x_1", "x_2", "x_3", "temperature_K"]

    def table(*rows):
        return parse_mixtures(
            pd.DataFrame([[*SOLVENTS[:3], *row] for row in rows], columns=columns)
        )

    checks = Checks.fit(table([0.19, 0.41, 0.4, 300], [0.4, 0.2, 0.4, 320], [0.3, 0.2, 0.5, 300]))
    checked = checks(table([0.3, 0.25, 0.45, 300], [0.09, 0.41, 0.5, 300], [0.4, 0.2, 0.4, 321]))
    assert checked.novelty.tolist() == ["known_mixture", "beyond_range", "beyond_range"]
    assert_allclose(checked.reach.own, [0, np.log(0.194 / 0.82) - np.log(0.094 / 0.92), 2 / 20])


def test_a_condition_far_beyond_a_mixtures_own_is_outside():
    X = pd.concat([blends(ALKANES[:4]).assign(temperature_K=t) for t in (300.0, 350.0)])
    X = X.reset_index(drop=True).drop(index=[18, 19, 20])  # pentane with hexane, when hot
    model = ApplicabilityDomain(Exact(), coverage=0.9).fit(X, heavy_atoms(X))
    pairs = [blends(pair, [0.5]) for pair in (ALKANES[:2], ALKANES[1:3])]
    reasons = model.assess(pd.concat(pairs).assign(temperature_K=345.0))["reason"].tolist()
    assert reasons == [
        "temperature_K is too far beyond the values measured for this mixture, 300 to 300",
        "",
    ]


@pytest.fixture(scope="module")
def cleaners():
    sheet = pd.read_csv(HERE / "aqueous_cleaners.csv").fillna(0)
    compounds = ["O", "CCO", "CCCCOCCO", "CC(C)=O", "CC(C)O"]
    X = pd.DataFrame({f"w_{k + 1}": sheet.iloc[:, k + 1] / 100 for k in range(5)})
    X = X.assign(**{f"smiles_{k + 1}": smiles for k, smiles in enumerate(compounds)})
    return default_model(X, sheet.iloc[:, -1])


def test_water_does_not_get_a_flash_point_from_its_solutions(cleaners):
    rows = ethanol_in("O", [0, 0.001]).rename(columns={"x_1": "w_1", "x_2": "w_2"})
    assert not cleaners.in_domain(rows).any()


def test_ranges_are_judged_and_worded_in_the_basis_of_the_training_table(cleaners):
    rows = ethanol_in("O", [0.62, 0.7]).rename(columns={"x_1": "w_1", "x_2": "w_2"})
    near, far = cleaners.assess(rows)["reason"]
    assert "outside the training range" not in near  # within half the range of 0 to 44 wt%
    assert "the mass fraction of CCO is outside the training range, 0 to 0.44" in far


def test_ranges_can_be_judged_by_volume():
    X = ethanol_in("O", np.linspace(0.4, 0.5, 6))
    line = make_pipeline(MixingRuleTransformer(), Ridge())
    model = ApplicabilityDomain(line, basis="liquid_volume", densities={"OCC": 0.789, "O": 0.998})
    # A mole of ethanol is 58.39 mL and one of water 18.05 mL.
    reason = model.fit(X, heavy_atoms(X)).assess(ethanol_in("O", [0.9]))["reason"][0]
    assert "the volume fraction of CCO is outside the training range, 0.683 to 0.764" in reason
    with pytest.raises(ValueError, match="positive density, in g/mL, for O"):
        model.set_params(densities={"CCO": 0.789}).fit(X, heavy_atoms(X))


def test_a_value_beyond_all_trained_ones_is_outside():
    X = blends(ALKANES[:6])
    model = ApplicabilityDomain(Exact(), coverage=0.8).fit(X, heavy_atoms(X))
    assert (
        "beyond the training values, 5.2 to 9.8" in model.assess(blends(ALKANES[5:7]))["reason"][0]
    )


def test_a_blend_does_not_hide_a_compound_beyond_all_trained_ones():
    X = blends(ALKANES[2:9], pure=True)
    model = ApplicabilityDomain(MixtureRegressor(), n_splits=2).fit(X, heavy_atoms(X))
    assert "extreme_compound" in codes(model, blends([ALKANES[0], ALKANES[7]], [0.2]))[0]


@pytest.mark.parametrize(("coverage", "is_issued"), [(0.9, True), (0.99, False)])
def test_ten_compounds_support_a_coverage_of_ten_elevenths_at_most(coverage, is_issued):
    X = blends(ALKANES[:7] + ALKANES[8:11])
    model = ApplicabilityDomain(Exact(), coverage=coverage)
    model.fit(X, heavy_atoms(X) + RNG.normal(0, 0.1, len(X)))
    row = model.assess(blends(ALKANES[6:8], [0.5])).iloc[0]
    assert (row.in_domain, np.isfinite(row.lower)) == (is_issued, is_issued)
    assert ("99 % needs 99 held-out compounds, and there were 10" in row.reason) != is_issued
    assert ("enough for 90 %" in row.reason) != is_issued


def test_a_positive_target_gets_positive_intervals():
    sheet = pd.read_csv(HERE / "positive_target.csv")
    smiles = sheet["Solvent A"].map({"ethanol": "CCO", "methanol": "CO", "acetone": "CC(C)=O"})
    X = pd.DataFrame({"smiles_1": smiles, "smiles_2": "O", "w_1": sheet["wt% A"] / 100})
    model = default_model(X.eval("w_2=1-w_1"), sheet["Modulus"])
    rows = model.assess(X[:2].assign(w_1=[0.58, 0.75]).eval("w_2=1-w_1"))
    assert (rows["lower"] > 0).all()


def test_the_intervals_of_a_logarithmic_model_are_even_in_the_logarithm():
    X = RNG.uniform(0, 8, (300, 1))
    y = np.exp(X[:, 0] + RNG.normal(0, 0.5, len(X)))
    logarithmic = TransformedTargetRegressor(LinearRegression(), func=np.log, inverse_func=np.exp)
    model = ApplicabilityDomain(logarithmic, coverage=0.9)
    held_out = fit_and_hold_out(model, X, y).assessed()
    for rows in (model.assess([[1.0], [7.0]]), held_out):
        ratios = [rows["upper"] / rows["prediction"], rows["prediction"] / rows["lower"]]
        assert_allclose(np.log(ratios), 1.645 * 0.5, rtol=0.2)


@pytest.mark.parametrize(
    "name",
    [
        *("y1", "y_2 (mol/mol)", "gamma1", "ln γ2", "Partial pressure 1 (kPa)", "activity_1"),
        *("yA", "gamma_B", "y1calc", "γ∞1", "phi1", "p1 (kPa)", "Vapour fraction 1"),
        "activity coefficient of solvent A",
    ],
)
def test_a_target_of_one_slot_is_refused(name):
    sheet = pd.read_csv(HERE / "target_of_one_slot.csv")[:7]
    X = blends(["CO", "O"], sheet["x1"])
    with pytest.raises(ValueError, match=r"belongs to component .* no property of the mixture"):
        ApplicabilityDomain(Exact()).fit(X, sheet["y1"].rename(name))


@pytest.mark.parametrize(
    "name",
    ["Y1", "Response 2", "T50", "CO2", "log10_viscosity_cP", "Shore A", "P1", "pKa", "gamma"],
)
def test_a_numbered_property_of_the_mixture_is_not_refused(name):
    X = blends()
    model = ApplicabilityDomain(Exact()).fit(X, pd.Series(heavy_atoms(X), name=name))
    assert model.in_domain(X).all()


@pytest.mark.parametrize(
    "estimator",
    [
        Exact(),
        GAMLRRegressor(),
        BlendingRuleRegressor("linear", pure_values=dict.fromkeys(SOLVENTS, 3.0)),
        make_pipeline(make_column_transformer(("passthrough", ["x_1"])), DummyRegressor()),
    ],
    ids=["opaque", "equation", "rule", "columns"],
)
def test_a_condition_that_the_model_never_had_is_an_error(estimator):
    X = blends()
    model = ApplicabilityDomain(estimator, n_splits=2).fit(X, heavy_atoms(X))
    with pytest.raises(ValueError, match="'pressure_kPa', which the training data did not"):
        model.assess(X.assign(pressure_kPa=20.0))


def test_bounds_do_not_calibrate_as_measurements():
    X = blends(ALKANES)
    truth = heavy_atoms(X) + RNG.choice([-0.1, 0.1], len(X))
    y, censored = np.minimum(truth, 11), (truth > 11).astype(int)
    model = ApplicabilityDomain(Exact(), coverage=0.9).fit(X, y, censored=censored)
    low, high = (model.assess(blends(pair, [0.5])).iloc[0] for pair in (ALKANES[:2], ALKANES[-2:]))
    assert low.upper - low.prediction == pytest.approx(0.1)
    assert high.in_domain and high.lower >= 11
    assert_allclose([high.lower, high.upper], [11, 20])  # from the bound, around 15.5
    assert "contradicts" not in high.reason
    with pytest.raises(ValueError, match="would take a bound"):
        ApplicabilityDomain(Ridge()).fit([[0], [1]], [0, 1], censored=[0, 1])


def test_a_models_own_reasons_reach_the_verdict():
    X = blends(["CCO", "CCCO", "CCCCO"], pure=True)
    physics, row = FlashPointRegressor().fit(X), blends(["CCO", "OO"], [0.5])
    model = ApplicabilityDomain(FlashPointRegressor(), n_splits=2).fit(X, physics.predict(X))
    assert (own := physics.outside_reasons(row)[0])
    assert own in model.assess(row)["reason"][0]


def test_a_stray_measurement_among_close_ones_spoils_only_its_own_blend():
    X = pd.concat([blends(ALKANES[:4]).assign(temperature_K=t) for t in range(300, 351, 5)])
    X = X.reset_index(drop=True)
    is_stray = (X.index % 18 == 1) & (X["temperature_K"] == 325)
    y = heavy_atoms(X) + RNG.choice([-0.01, 0.01], len(X)) + is_stray
    model = ApplicabilityDomain(Exact(), coverage=0.9).fit(X, y)
    rows = blends(ALKANES[:2], [0.5, 0.6]).assign(temperature_K=325)
    assert codes(model, rows) == [{"contradicted"}, set()]


@pytest.mark.parametrize("estimator", [GAMLRRegressor(), forest()], ids=["equation", "forest"])
def test_a_volatile_in_a_heavy_liquid_is_covered_or_outside(estimator):
    model = ApplicabilityDomain(estimator, coverage=0.9).fit(FLASH_X, FLASH_Y)
    # Pentane flashes at 224 K. By Raoult's law, a tenth of it flashes below 280 K.
    rows = model.assess(blends(["CCCCC", "C" * 17 + "C(=O)OC"], [0.1, 0.2, 0.5]))
    assert (~rows["in_domain"] | (rows["lower"] <= 280)).all()
    assert rows["reason"].str.contains("was never measured in a blend with").all()


def test_a_new_pair_of_unlike_compounds_gets_a_wider_interval():
    X = blends(ALKANES)
    X = X[~(X["smiles_1"].eq(ALKANES[1]) & X["smiles_2"].isin([ALKANES[2], ALKANES[9]]))]
    y = heavy_atoms(X) + RNG.normal(0, 0.05, len(X))
    model = ApplicabilityDomain(make_pipeline(MixingRuleTransformer(), Ridge()), coverage=0.9)
    pairs = pd.concat(blends([ALKANES[1], ALKANES[k]], [0.5]) for k in (2, 9))
    alike, unlike = model.fit(X, y).assess(pairs).eval("upper - lower")
    assert unlike / alike == pytest.approx(8 / 4, rel=0.1)  # the median pair is 4 carbons apart


def test_a_forests_interval_widens_in_a_gap_between_measurements():
    X = blends(ALKANES[:6], [0.1, 0.15, 0.2, 0.8, 0.85, 0.9])
    model = ApplicabilityDomain(forest(), coverage=0.9).fit(X, heavy_atoms(X))
    at, between = model.assess(blends(ALKANES[:2], [0.2, 0.5])).eval("upper - lower")
    gap, usual = np.log(0.81 / 0.21), np.log(0.21 / 0.81) - np.log(0.16 / 0.86)
    assert between / at == pytest.approx((1 + gap) / (1 + usual))


def test_a_pressure_in_a_gap_of_decades_is_outside():
    X = pd.concat([blends().assign(pressure_kPa=p) for p in (10.0, 1000.0)])
    model = ApplicabilityDomain(GAMLRRegressor(), n_splits=2)
    model.fit(X, heavy_atoms(X) + np.log(X["pressure_kPa"]))
    rows = X[:4].assign(pressure_kPa=[15.0, 101.0, 400.0, 900.0])
    assert ["condition_gap" in own for own in codes(model, rows)] == [False, True, True, False]


def test_a_temperature_and_a_pressure_that_never_met_are_outside():
    def at(*states):
        return pd.concat(blends().assign(temperature_K=t, pressure_kPa=p) for t, p in states)

    checks = Checks.fit(parse_mixtures(at((300, 100), (400, 100), (300, 300))))
    reasons = checks(parse_mixtures(at((350, 100), (320, 250), (400, 300)))).reasons
    assert reasons.texts()[:: len(blends())].tolist() == [
        "",
        "",
        "no training row has both a similar temperature_K and a similar pressure_kPa",
    ]


def test_an_interval_that_holds_every_training_value_is_outside():
    X = blends(ALKANES[:5])
    model = ApplicabilityDomain(Exact(), coverage=0.9).fit(X, 7 + RNG.uniform(-0.1, 0.1, len(X)))
    assert codes(model, blends([ALKANES[0], ALKANES[4]], [0.5])) == [{"too_wide"}]


def test_a_mixture_beyond_its_range_may_be_as_remote_as_a_new_one(flash_points):
    kinds = flash_points.calibration_.kinds
    assert kinds["beyond_range"].remoteness_limit >= kinds["new_mixture"].remoteness_limit


def test_a_compound_without_a_given_pure_value_is_checked_for_an_extreme():
    X = blends(ALKANES[2:9], pure=True)
    given = {smiles: float(len(smiles)) for smiles in ALKANES[1:9]}
    model = ApplicabilityDomain(MixtureRegressor(pure_values=given), n_splits=2)
    rows = pd.concat(blends([new, ALKANES[7]], [0.2]) for new in ALKANES[:2])
    found = codes(model.fit(X, heavy_atoms(X)), rows)
    assert ["extreme_compound" in own for own in found] == [True, False]


@pytest.mark.parametrize("split", ["points_out", "mixtures_out", "compounds_out"])
def test_a_folds_measured_values_do_not_reach_its_own_checks(split):
    X = blends(ALKANES[:7])
    y = heavy_atoms(X) + RNG.normal(0, 0.1, len(X))

    def first_fold(y):
        rows = fit_and_hold_out(ApplicabilityDomain(forest(), n_splits=3), X, y).rows
        rows = rows.assign(departures=[own.reach.tolist() for own in rows["departures"]])
        return rows[(rows["split"] == split) & (rows["fold"] == 0)]

    before = first_fold(y)
    after = first_fold(y + 50 * X.index.isin(before["row"]))
    measured = ["observed", "error"]
    pd.testing.assert_frame_equal(after.drop(columns=measured), before.drop(columns=measured))


def test_the_trained_range_reaches_to_the_rows_that_are_only_bounded():
    X = blends(fractions=(0.2, 0.4, 0.6, 0.8))
    truth = heavy_atoms(X)
    y, censored = np.minimum(truth, 4.5), (truth > 4.5).astype(int)
    model = ApplicabilityDomain(MixtureRegressor(), n_splits=2).fit(X, y, censored=censored)
    found = model.assess(X[truth > 5])
    assert (found["prediction"] > 4.8).all() and found["in_domain"].all()
    assert "beyond the training values" in model.assess([["CCCCCCCCO", 1.0]])["reason"][0]


@pytest.mark.parametrize(("thickener", "is_inside"), [(0, False), (1e-5, False), (0.002, True)])
def test_a_minor_ingredient_of_every_training_row_cannot_be_left_out(thickener, is_inside):
    def paints(w):
        names = {"name_1": "Thickener", "name_2": "Latex", "name_3": "Base"}
        return pd.DataFrame({"w_1": w, "w_2": 0.3, "w_3": 0.7 - np.array(w)}).assign(**names)

    w = np.linspace(0.002, 0.018, 12)
    model = ApplicabilityDomain(DummyRegressor(), n_splits=2).fit(paints(w), w)
    reason = model.assess(paints([thickener]))["reason"][0]
    assert ("is outside the training range, 0.002" not in reason) == is_inside


def test_the_objections_of_the_physics_stand_until_such_a_blend_is_measured():
    amine, acid, butanol = "CCN(CC)CC", "CCC(=O)O", "CCCCO"
    X = pd.concat([blends([amine, butanol]), blends([acid, butanol])], ignore_index=True)
    y = [295.0, 280.0, 270.0, 311.0, 315.0, 320.0]
    model = MixtureRegressor(baseline=FlashPointRegressor())
    asked = [[amine, acid, 0.1, 0.9], [amine, butanol, 0.4, 0.6], ["CCCCN", acid, 0.1, 0.9]]
    reasons = model.fit(X, y).outside_reasons(asked)
    assert ["may react" in reason for reason in reasons] == [True, False, True]
    model.fit(pd.concat([X, blends([amine, acid], [0.2])]), [*y, 325.0])
    assert not any("may react" in reason for reason in model.outside_reasons(asked))


@pytest.mark.parametrize("highest", [0.2, 0.02, 2e-5])
def test_a_tenfold_dilution_of_an_additive_reaches_as_far_at_any_dose(highest):
    def table(*shares):
        return parse_mixtures([["CCCCO", "O", x, 1 - x] for x in highest * np.array(shares)])

    with_pure_additive = table(0.05, 0.2, 1, 1 / highest)
    reach = Checks.fit(with_pure_additive)(table(0.1, 0.005)).reach.own
    assert_allclose(reach, [0, np.log(0.06 / 0.015)], atol=0.01)


@pytest.mark.parametrize("seed", range(4))
def test_the_row_that_sets_the_limit_of_leverage_is_accepted_alone_too(seed):
    temperatures = pd.Series(np.linspace(300, 340, 6), name="temperature_K")
    X = blends(SOLVENTS[:6], (0.5,)).merge(temperatures, how="cross")
    y = heavy_atoms(X) + X["temperature_K"] / 20 + np.random.default_rng(seed).normal(0, 0.05, 90)
    domain = ApplicabilityDomain(MixtureRegressor(), coverage=None).fit(X, y)
    leverage = domain.assess(X)["leverage"]
    assert domain.assess(X.loc[[leverage.idxmax()]])["leverage"].item() == leverage.max() == 1
