import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from sklearn.dummy import DummyRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import cross_val_predict
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline

from skmix import (
    DIRECT_RULES,
    MIXING_RULES,
    BlendingRuleRegressor,
    CompoundsOut,
    GAMLRRegressor,
    GeneticSelector,
    MixingRuleTransformer,
    MixturesOut,
    mixture_groups,
    out_of_fold_predict,
    validate,
)
from tests.support import ALCOHOLS, SOLVENTS, blends, heavy_atoms

RNG = np.random.default_rng(0)
TABLE = pd.DataFrame(RNG.uniform(1, 2, (10, 3)), index=SOLVENTS, columns=list("abc"))
MIXER = MixingRuleTransformer(descriptors=TABLE)
X = blends(SOLVENTS)
Y = MIXER.fit_transform(X) @ [3, -1, 0] + RNG.normal(0, 0.05, len(X))


@pytest.fixture(scope="module")
def result():
    return validate(GAMLRRegressor(MIXER), X, Y, n_permutations=9)


def test_scores_equal_those_of_scikit_learns_cross_validation(result):
    for name, estimator in {
        "model": GAMLRRegressor(MIXER),
        "training mean": DummyRegressor(),
    }.items():
        errors = Y - cross_val_predict(estimator, X, Y, cv=CompoundsOut())
        expected = [len(Y), np.abs(errors).mean(), np.mean(errors**2) ** 0.5]
        expected += [1 - np.mean(errors**2) / Y.var()]
        assert_allclose(result.scores.loc["compounds_out", name], expected)


def test_errors_are_grouped_by_novelty_and_by_held_out_compound(result):
    assert result.by_novelty["n"].sum() == 3 * len(X)
    assert sorted(result.by_compound.index) == sorted(SOLVENTS)
    assert result.by_compound["mae"].is_monotonic_decreasing
    assert result.by_split["coverage"].between(0.8, 1).all()


def test_the_equation_comes_with_its_statistics_and_a_test_of_chance(result):
    assert_allclose(result.equation.terms["coefficient"], [3, -1], atol=0.06)
    assert result.equation.statistics["h_star"] == pytest.approx(9 / len(X))
    assert result.equation.statistics["q2_loo"] < result.equation.statistics["r2"]
    assert result.y_randomization.p_value == 0.1


def test_the_hold_out_reaches_no_fit_and_no_calibration():
    is_test = np.arange(len(X)) % 5 == 0
    honest, poisoned = (
        validate(GAMLRRegressor(MIXER), X, y, test=is_test, n_splits=2)
        for y in (Y, Y + 99 * is_test)
    )
    columns = ["row", "prediction", "lower", "upper"]
    pd.testing.assert_frame_equal(honest.hold_out.rows[columns], poisoned.hold_out.rows[columns])
    pd.testing.assert_frame_equal(honest.scores, poisoned.scores)
    assert honest.hold_out.rows["row"].tolist() == np.flatnonzero(is_test).tolist()
    assert not is_test[honest.predictions["row"]].any()
    assert all(honest.hold_out.criteria.values())


@pytest.mark.parametrize(("scheme", "share"), [("points", 0.2), ("compounds", 0.25)])
def test_the_papers_hold_outs(scheme, share):
    held = validate(GAMLRRegressor(MIXER), X, Y, test=scheme, n_splits=2).hold_out
    assert held.statistics["n"] == pytest.approx(share * len(X), abs=7)


def test_a_blending_rule_is_given_its_pure_rows_and_scored_on_blends():
    with_pure = blends(pure=True)
    result = validate(BlendingRuleRegressor("linear"), with_pure, heavy_atoms(with_pure))
    assert not result.unsupported
    assert_allclose(result.scores.xs("model", level=1)[["n", "mae"]], [[45, 0]] * 3, atol=1e-12)
    assert "given pure values" in result.notes[0]


def test_the_physical_rule_is_scored_on_the_blends_that_it_covers():
    y = pd.Series(1 / heavy_atoms(blends()), name="LFL")
    pure = {smiles: 1 / len(smiles) for smiles in ALCOHOLS[:4]}
    scores = validate(GAMLRRegressor(MIXER), blends(), y, pure_values=pure).scores.loc["points_out"]
    assert_allclose(scores.loc["Le Chatelier's rule, given pure values"][:2], [18, 0], atol=1e-12)
    assert scores.loc["model, on the same rows", "n"] == 18


def test_the_rule_behind_the_data_wins_the_comparison():
    rules = validate(GAMLRRegressor(MIXER), X, Y, compare_rules=True, n_splits=2).rules
    assert rules.index.tolist() == list(MIXING_RULES)
    assert rules["points_out"].idxmin() == "fmol_sum"
    assert rules.loc[list(DIRECT_RULES), "note"].eq("").all()
    assert "pure values" in rules.loc["mol_dev", "note"]


def test_deviation_rules_are_compared_when_there_are_pure_rows():
    with_pure = blends(pure=True)
    y = (
        heavy_atoms(with_pure)
        + MixingRuleTransformer("mol_dev", descriptors=TABLE).fit_transform(with_pure)[:, 0]
    )
    rules = validate(GAMLRRegressor(MIXER), with_pure, y, compare_rules=True, n_splits=3).rules
    assert rules.loc["mol_dev", "mixtures_out"] == pytest.approx(0, abs=1e-9)


def test_nested_coverage_keeps_the_predictions():
    line = make_pipeline(MIXER, LinearRegression())
    plain, nested = (
        validate(line, X, Y, nested_coverage=flag, n_splits=3) for flag in (False, True)
    )
    pd.testing.assert_frame_equal(plain.scores, nested.scores)
    assert nested.by_split.loc["points_out", "coverage"] > 0.8


def test_a_split_whose_folds_lack_the_rank_is_reported_and_the_rest_runs():
    model = GAMLRRegressor(n_features_to_select=5, max_correlation=1)
    result = validate(model, blends(), heavy_atoms(blends()) ** 2)
    assert list(result.n_folds) == ["points_out", "mixtures_out"]
    assert "rank" in result.unsupported["compounds_out"]


def test_data_that_supports_no_split_still_gives_a_result():
    same = blends(["CO", "CCO"], [0.5] * 6).assign(temperature=np.arange(6.0))
    result = validate(GAMLRRegressor(), same, [1, 2, 3, 4, 5, 7])
    assert len(result.unsupported) == 3
    assert result.scores.empty
    assert len(result.fitted) == 6


def test_an_undefined_descriptor_of_a_held_out_compound_is_reported_and_survived():
    selenium = blends([*ALCOHOLS, "C[Se]C"])
    result = validate(GAMLRRegressor(), selenium, heavy_atoms(selenium))
    assert not result.unsupported
    assert result.by_compound.loc["C[Se]C", "accepted"] == 0
    assert "C[Se]C has no value for MaxPartialCharge" in result.notes[0]


def test_out_of_fold_predict_takes_folds_that_are_no_partition():
    aqueous = [[smiles, "O", 0.5, 0.5] for smiles in ALCOHOLS] + [["O", None, 1.0, 0.0]]
    rows = out_of_fold_predict(DummyRegressor(), aqueous, range(7), cv=CompoundsOut(6))
    assert rows["row"].tolist() == list(range(6))
    assert_allclose(rows["prediction"], (21 - np.arange(6)) / 6)
    assert set(rows["novelty"]) == {"new_compound"}


def test_a_model_that_memorises_gains_nothing_out_of_fold():
    noise = np.repeat(RNG.normal(size=45), 3)
    memory = make_pipeline(MixingRuleTransformer("cent", descriptors=TABLE), KNeighborsRegressor(1))
    assert memory.fit(X, noise).score(X, noise) == 1
    rows = out_of_fold_predict(memory, X, noise, cv=MixturesOut())
    assert np.mean((rows["prediction"] - rows["observed"]) ** 2) > noise.var()


def test_a_selectors_groups_are_cut_to_the_hold_out_and_to_each_fold():
    selector = GeneticSelector(cv="mixtures", random_state=0)
    pipe = make_pipeline(MIXER, selector, LinearRegression())
    params = {"geneticselector__groups": mixture_groups(X)}
    result = validate(pipe, X, Y, params=params, test="points", n_permutations=2, n_splits=3)
    assert not result.unsupported
    assert result.hold_out.statistics["rmse"] == pytest.approx(0.05, rel=0.5)


@pytest.mark.parametrize(
    "option", [{"shuffle": "x"}, {"n_permutations": -1}, {"test": "rows"}, {"n_splits": 1}]
)
def test_a_bad_option_is_refused_before_anything_is_fitted(option):
    with pytest.raises(ValueError, match=f"^{next(iter(option))} must be"):
        validate(GAMLRRegressor(n_features_to_select=999), X, Y, **option)


def test_a_frozen_model_has_no_out_of_fold_predictions():
    frozen = FrozenEstimator(GAMLRRegressor(MIXER).fit(X, Y))
    with pytest.raises(ValueError, match="FrozenEstimator"):
        out_of_fold_predict(frozen, X, Y, cv=MixturesOut())


@pytest.mark.parametrize(
    "convert",
    [
        lambda X: X.set_axis([7] * len(X)),
        lambda X: X.convert_dtypes(),
        lambda X: X.astype("category"),
        lambda X: X.set_axis(range(5), axis=1),
        lambda X: pl.DataFrame(X.to_dict("list")),
        lambda X: X.to_numpy().tolist(),
    ],
    ids=["repeated index", "nullable", "categorical", "unnamed", "polars", "list"],
)
def test_every_container_gives_the_same_study(convert):
    table = X.assign(temperature=290.0 + np.arange(len(X)) % 7)
    options = {"n_splits": 2, "test": "mixtures", "n_permutations": 1, "shuffle": "compounds"}
    pipe = make_pipeline(MIXER, LinearRegression())
    expected, result = (validate(pipe, own, Y, **options) for own in (table, convert(table)))
    assert_allclose(result.predictions["upper"], expected.predictions["upper"])
    assert_allclose(result.y_randomization.null_scores, expected.y_randomization.null_scores)
