from dataclasses import replace
from functools import cache
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from PIL import Image
from scipy import stats
from sklearn.compose import TransformedTargetRegressor
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from skmix import (
    DIRECT_RULES,
    MIXING_RULES,
    GAMLRRegressor,
    GeneticSelector,
    MixingRuleTransformer,
    SimplexTransformer,
    validate,
    write_manuscript,
    write_report,
)
from skmix.compounds import id_of_name
from skmix.manuscript import _files
from skmix.validation import Labels, gamlr_with_rule
from tests.support import ALCOHOLS, blends, heavy_atoms

FORMULA = "=1+1 <b>&</b> $x^$ \x01"
PROPERTIES = pd.DataFrame({"atoms": [2, 3, 4, 5, 6, 4], FORMULA: [3, 1, 4, 1, 5, 9]}, ALCOHOLS)
PURE = PROPERTIES["atoms"].astype(float).rename("y")
X = blends(fractions=(0.2, 0.4, 0.6, 0.8))
Y = np.asarray(heavy_atoms(X)) + np.random.default_rng(0).normal(0, 0.05, len(X))
IS_TEST = np.arange(len(X)) % 5 == 0


def gamlr(rules=("fmol_sum",), **options):
    mixers = [MixingRuleTransformer(rule, descriptors=PROPERTIES) for rule in rules]
    return GAMLRRegressor(mixers, n_features_to_select=2, **options)


def least_squares():
    return make_pipeline(MixingRuleTransformer(descriptors=PROPERTIES), LinearRegression())


def study(model, y=Y, **options):
    return validate(model, X, y, **{"test": IS_TEST, "n_splits": 2} | options)


@cache
def full():
    names = dict.fromkeys(ALCOHOLS, FORMULA)
    labels = Labels(FORMULA, "K", FORMULA, names, [f"@{k}" for k in range(len(X))])
    options = {"compare_rules": "points_out", "n_permutations": 5, "pure_values": PURE}
    return study(gamlr(DIRECT_RULES[:2]), labels=labels, **options)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manuscript")
    with pytest.warns(UserWarning, match="PNG figures lack some letters"):
        write_manuscript(full(), folder, axis_labels={"williams.x": "Hat value $h$"})
    return folder


@pytest.fixture
def tables(tmp_path, monkeypatch):
    """Write a manuscript without its figures, which are slow, and read its tables."""
    monkeypatch.setattr(_files, "draw_figures", lambda *_, **__: {})

    def written(result):
        return {path.stem: pd.read_csv(path) for path in write_manuscript(result, tmp_path)}

    return written


def evaluated(files):
    coefficients = files["equation"].set_index("term")["coefficient"]
    return files["descriptors"].assign(intercept=1)[coefficients.index] @ coefficients


def texts_of(path):
    return ["".join(node.itertext()) for node in ElementTree.parse(path).findall(".//{*}text")]


@pytest.mark.parametrize(
    ("model", "to_response"),
    [
        (gamlr(), lambda y: y),
        (gamlr(fit_intercept=False), lambda y: y),
        (GAMLRRegressor(SimplexTransformer("elm"), n_features_to_select=2), lambda y: y),
        (TransformedTargetRegressor(least_squares(), func=np.log, inverse_func=np.exp), np.log),
        (gamlr_with_rule(gamlr(), "mol_dev", PURE), lambda y: y - np.asarray(heavy_atoms(X))),
        (TransformedTargetRegressor(gamlr(), func=np.log, inverse_func=np.exp), np.log),
    ],
    ids=["direct", "no intercept", "simplexes", "pipeline", "deviation", "logarithm"],
)
def test_coefficients_times_descriptors_give_the_models_predictions(tables, model, to_response):
    files = tables(result := study(model))
    rows = files["descriptors"]
    assert_allclose(evaluated(files), rows["predicted"], atol=1e-10)
    assert_allclose(rows["predicted"], to_response(result.model.predict(X)), atol=1e-10)
    assert_allclose(rows["observed"], to_response(Y), atol=1e-10)
    assert_allclose(files["mixtures"]["predicted"], result.model.predict(X))
    assert rows["set"].tolist() == np.where(IS_TEST, "test", "training").tolist()


@pytest.mark.parametrize("has_intercept", [True, False])
def test_errors_t_p_and_vif_are_those_of_the_normal_equations(tables, has_intercept):
    files = tables(study(gamlr(fit_intercept=has_intercept)))
    assert list(files["equation"]) == ["term", "coefficient", "std_error", "t", "p", "vif"]
    rows = files["descriptors"].query("set == 'training'")
    D, y = rows.iloc[:, 4:].to_numpy(), rows["observed"].to_numpy()
    A = np.column_stack([np.ones(len(D)), D]) if has_intercept else D
    inverse, dof = np.linalg.inv(A.T @ A), len(A) - A.shape[1]
    b = inverse @ A.T @ y
    errors = np.sqrt(np.sum((y - A @ b) ** 2) / dof * np.diag(inverse))
    found = files["equation"].iloc[0 if has_intercept else 1 :]
    assert_allclose(found["coefficient"], b)
    assert_allclose(found["std_error"], errors)
    assert_allclose(found["t"], b / errors)
    assert_allclose(found["p"], 2 * stats.t.sf(abs(b / errors), dof), rtol=1e-6)
    r2 = LinearRegression().fit(D[:, :1], D[:, 1]).score(D[:, :1], D[:, 1])
    assert_allclose(files["equation"]["vif"], [np.nan, 1 / (1 - r2), 1 / (1 - r2)])
    assert_allclose(files["correlations"].iloc[:, 1:], np.corrcoef(D.T))


def test_the_compounds_descriptors_mix_to_those_of_the_rows(tables):
    files = tables(study(gamlr()))
    atoms, rows = files["compounds"].set_index("smiles")["atoms"], files["mixtures"]
    mixed = sum(rows[f"x_{k}"] * rows[f"smiles_{k}"].map(atoms) for k in (1, 2))
    assert_allclose(mixed, files["descriptors"]["fmol_sum__atoms"])


def test_statistics_of_both_sets_follow_from_the_table_of_mixtures(tables):
    files = tables(study(TransformedTargetRegressor(gamlr(), func=np.log, inverse_func=np.exp)))
    statistics = files["statistics"].set_index("statistic")
    for name, rows in files["mixtures"].groupby("set"):
        errors = rows["observed"] - rows["predicted"]
        r2 = 1 - np.mean(errors**2) / rows["observed"].var(ddof=0)
        expected = [len(rows), r2, np.sqrt(np.mean(errors**2)), errors.abs().mean()]
        assert_allclose(statistics.loc[["n", "r2", "rmse", "aae"], name], expected)


def test_all_twelve_rules_have_an_equation_and_a_test(folder):
    rules = pd.read_csv(folder / "rules.csv", index_col="rule")
    assert list(rules.index) == list(MIXING_RULES)
    assert all(f"{rule}__" in text for rule, text in rules["equation"].items())
    assert rules[["r2_fit", "q2_f1", "rmse_test", "mae_points_out"]].notna().all(axis=None)
    (chosen,) = rules[rules["chosen"]].itertuples()
    assert chosen.rmse_test == pytest.approx(full().hold_out.statistics["rmse"])


def test_values_of_test_rows_change_no_equation_and_no_choice(tables):
    options = {"compare_rules": "points_out", "pure_values": PURE}
    true = tables(study(gamlr(DIRECT_RULES[:2]), **options))
    wrong = tables(study(gamlr(DIRECT_RULES[:2]), np.where(IS_TEST, 100 - Y**2, Y), **options))
    for name in ("equation", "cross_validation", "methods"):
        pd.testing.assert_frame_equal(true[name], wrong[name])
    of_training = ["chosen", "equation", "q2_loo", "mae_points_out"]
    pd.testing.assert_frame_equal(true["rules"][of_training], wrong["rules"][of_training])
    assert (wrong["rules"]["rmse_test"] > 10 * true["rules"]["rmse_test"]).all()


def test_compounds_that_are_held_out_are_named(tables):
    is_test = pd.DataFrame(X).eq("CCCO").any(axis=1).to_numpy()
    files = tables(study(gamlr(), test=is_test, labels=Labels(names={"CCCO": "propanol"})))
    assert files["compounds"].query("held_out")["name"].tolist() == ["propanol"]
    methods = dict(files["methods"].to_numpy())
    assert methods["Compounds only in the test rows"] == "propanol (CCCO)"
    assert (methods["Mixture descriptors offered"], methods["Descriptors selected"]) == ("2", "2")


def test_trade_names_keep_the_users_spelling(tables):
    names = dict(zip(ALCOHOLS, ["Zorb A", "KLIX 9", "Mupo T", "Vexa", "Quil", "Drax"], strict=True))
    products = X.replace(names).rename(columns=lambda header: header.replace("smiles", "name"))
    products = products.rename(columns={"x_1": "w_1", "x_2": "w_2"})
    model = GAMLRRegressor(MixingRuleTransformer(descriptors=PROPERTIES.rename(names)))
    labels = Labels(names={id_of_name(name): name for name in names.values()})
    rows = tables(validate(model, products, Y, n_splits=2, labels=labels))["mixtures"]
    assert {*rows["name_1"], *rows["name_2"]} == set(names.values())
    assert set(rows["w_1"]) == {0.2, 0.4, 0.6, 0.8}


@pytest.mark.parametrize("step", [GeneticSelector(n_features_to_select=1), StandardScaler()])
def test_a_pipeline_of_least_squares_exports_its_equation(tables, tmp_path, step):
    mixer = MixingRuleTransformer(descriptors=PROPERTIES)
    result = study(make_pipeline(mixer, step, LinearRegression()))
    files = tables(result)
    assert files["equation"]["term"][1] == "fmol_sum__atoms"
    assert_allclose(evaluated(files), result.model.predict(X))
    assert type(step).__name__ in files["methods"].set_index("item")["value"]["Steps before it"]
    write_report(result, tmp_path / "report.html")
    assert "<h3>The equation</h3>" in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "steps",
    [
        [MixingRuleTransformer()],
        [MixingRuleTransformer(descriptors=PROPERTIES), make_union(FunctionTransformer(np.sqrt))],
    ],
)
def test_dependent_or_unnamed_descriptors_give_no_equation(steps):
    assert study(make_pipeline(*steps, LinearRegression())).equation is None


def test_formulas_cover_a_third_component(tables):
    ternaries = X.assign(smiles_3="O", x_3=0.5, x_1=X["x_1"] / 2, x_2=X["x_2"] / 2)
    model = GAMLRRegressor(n_features_to_select=1)
    (definition,) = tables(validate(model, ternaries, Y, n_splits=2))["definitions"]["definition"]
    assert definition.startswith("Σ xᵢdᵢ, with d =")


def test_mass_fractions_are_listed_beside_the_mole_fractions_of_the_equation(tables):
    by_mass = X.rename(columns={"x_1": "w_1", "x_2": "w_2"})
    files = tables(validate(gamlr(), by_mass, Y, n_splits=2))
    rows = files["mixtures"].query("smiles_1 == 'CCO' and smiles_2 == 'CO' and w_1 == 0.2")
    moles = 0.2 / 46.069, 0.8 / 32.042
    assert rows["x_1"].item() == pytest.approx(moles[0] / sum(moles), rel=1e-4)
    stated = files["methods"].set_index("item")["value"]["Fractions"]
    assert stated == "mole, converted from mass fractions"


def test_a_test_set_that_repeats_training_blends_is_noted():
    rows = np.r_[np.arange(len(X)), 1, 2]
    result = validate(gamlr(), X.iloc[rows], Y[rows], test=np.r_[IS_TEST, True, True], n_splits=2)
    assert any("composition of a training row in 2 rows" in note for note in result.notes)
    assert not any("repeats" in note for note in full().notes)


@pytest.mark.parametrize(("n_rows", "is_noted"), [(9, True), (10, False)])
def test_fewer_than_five_rows_for_each_descriptor_are_noted(n_rows, is_noted):
    result = validate(gamlr(), X[:n_rows], Y[:n_rows], n_splits=2)
    assert any("2 descriptors for" in note for note in result.notes) == is_noted


def test_a_model_without_an_equation_or_a_hold_out_gets_the_other_tables(tables):
    files = tables(study(make_pipeline(MixingRuleTransformer(), Ridge()), test=None))
    assert not {"equation", "criteria"} & set(files)
    assert files["statistics"]["test"].isna().all()


def test_every_figure_is_svg_and_png_at_300_dpi_and_is_listed(folder):
    figures = {path.stem for path in folder.glob("*.svg")}
    assert figures >= {"parity", "residuals", "williams", "mean_effects", "rules"}
    for name in figures:
        with Image.open(folder / f"{name}.png") as image:
            assert image.info["dpi"] == pytest.approx((300, 300), abs=0.01)
    listed = {"contents.csv", *pd.read_csv(folder / "contents.csv")["file"]}
    assert {path.name for path in folder.iterdir()} == listed
    assert {"training (48)", "test (12)"} <= set(texts_of(folder / "parity.svg"))


def test_users_text_stays_text(folder):
    for path in folder.glob("*.csv"):
        cells = pd.read_csv(path, header=None, dtype=str).fillna("").to_numpy().ravel()
        assert not [cell for cell in cells if cell.startswith(("=", "@"))]
    assert pd.read_csv(folder / "compounds.csv")["name"][0] == f"'{FORMULA}"
    texts = {path.stem: " ".join(texts_of(path)) for path in folder.glob("*.svg")}
    assert "=1+1 <b>&</b> $x^$" in texts["parity"]
    assert "Hat value $h$" in texts["williams"]


def test_an_unknown_axis_is_refused_and_nothing_is_written(tmp_path):
    with pytest.raises(ValueError, match=r"'parity'.*as in parity\.x"):
        write_manuscript(full(), tmp_path / "new", axis_labels={"parity": "LFL"})
    assert list(tmp_path.iterdir()) == []


def test_an_earlier_runs_files_go_and_the_users_own_stay(tables, tmp_path):
    (tmp_path / "sizes.csv").write_text("mine")
    tables(full())
    tables(replace(full(), rules=None))
    assert not (tmp_path / "rules.csv").exists()
    assert (tmp_path / "sizes.csv").read_text() == "mine"


def test_a_failure_leaves_the_earlier_manuscript_whole(tables, tmp_path):
    tables(study(gamlr()))
    (tmp_path / "rules.csv").mkdir()
    before = {path: path.is_file() and path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(OSError, match=r"rules\.csv"):
        tables(full())
    assert {path: path.is_file() and path.read_bytes() for path in tmp_path.iterdir()} == before
