import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline

from skmix import ApplicabilityDomain, BlendingRuleRegressor, MixingRuleTransformer, design_blends
from skmix.design import _grid
from tests.support import ALCOHOLS, SOLVENTS, as_frame, blends, heavy_atoms

CANDIDATES = [*ALCOHOLS[:5], "O"]
TRAITS = pd.DataFrame({"trait": [1.1, 2.3, 2.9, 4.2, 4.7, 3.1, 0.9]}, index=[*ALCOHOLS, "O"])
BARE = {"cautious": False, "in_domain": False}
RULE = BlendingRuleRegressor("linear", pure_values={"CCO": 0, "O": 1}).fit([["O", 1]])


@pytest.fixture(scope="module")
def model():
    X = blends(fractions=(0.1, 0.3, 0.5, 0.7, 0.9))
    pipeline = make_pipeline(MixingRuleTransformer(descriptors=TRAITS), LinearRegression())
    return ApplicabilityDomain(pipeline, coverage=0.8).fit(X, heavy_atoms(X))


@pytest.fixture(scope="module")
def everything(model):
    """Every binary and ternary blend in steps of 0.1, listed by nested loops."""
    rows = [
        [(smiles, tenths / 10) for smiles, tenths in zip(members, amounts, strict=True)]
        for size in (2, 3)
        for members in itertools.combinations(CANDIDATES, size)
        for amounts in itertools.product(range(1, 10), repeat=size)
        if sum(amounts) == 10
    ]
    return model.assess(as_frame(rows)).assign(
        ethanol=[dict(row).get("CCO", 0) for row in rows],
        methanol=[dict(row).get("CO", 0) for row in rows],
        mixture=[" ".join(dict(row)) for row in rows],
    )


def search(model, goal=None, **options):
    defaults = {"n_components": (2, 3), "step": 0.1, "per_mixture": None, "top": None}
    return design_blends(model, CANDIDATES, goal, **(defaults | options))


def amounts_of(result, smiles):
    holds = result.filter(like="smiles_") == smiles
    return (holds.to_numpy() * result.filter(regex="^x_").to_numpy()).sum(axis=1)


@pytest.mark.parametrize("in_domain", [True, False])
@pytest.mark.parametrize(
    ("goal", "cost"),
    [
        ("maximize", lambda rows: -rows["lower"]),
        ("minimize", lambda rows: rows["upper"]),
        (4.1, lambda rows: np.maximum((rows["lower"] - 4.1).abs(), (rows["upper"] - 4.1).abs())),
    ],
)
def test_ranking_matches_brute_force(model, everything, goal, cost, in_domain, monkeypatch):
    monkeypatch.setattr(_grid, "_BATCH_ROWS", 200)
    allowed = everything[everything["in_domain"] | (not in_domain)].dropna(subset="lower")
    assert_allclose(cost(search(model, goal, in_domain=in_domain)), np.sort(cost(allowed)))
    best_of_each = np.sort(cost(allowed).groupby(allowed["mixture"]).min())
    shortlist = search(model, goal, in_domain=in_domain, per_mixture=1, top=7)
    assert_allclose(cost(shortlist), best_of_each[:7])


@given(st.floats(2.5, 4), st.integers(1, 9))
def test_most_ethanol_under_limits_and_bounds_matches_brute_force(model, everything, limit, tenths):
    most = tenths / 10
    allowed = everything.query(
        "in_domain and lower >= @limit and ethanol > 0 and methanol <= @most"
    )
    result = search(model, "maximize", amount_of="OCC", at_least=limit, bounds={"CO": (0, most)})
    expected = allowed.sort_values(["ethanol", "lower"], ascending=False)
    assert_allclose(amounts_of(result, "CCO"), expected["ethanol"])
    assert_allclose(result["lower"], expected["lower"])


def test_lower_bound_puts_a_compound_in_every_blend_and_zero_keeps_it_out(model):
    result = search(model, "minimize", amount_of="CCO", bounds={"CCO": (0.3, 0.6), "CO": (0, 0)})
    assert set(amounts_of(result, "CCO").round(9)) == {0.3, 0.4, 0.5, 0.6}
    assert (np.diff(amounts_of(result, "CCO")) > -1e-9).all()
    assert not amounts_of(result, "CO").any()


@pytest.mark.parametrize(
    ("limits", "goal"),
    [
        ({"at_least": 4}, "maximize"),
        ({"at_most": 4}, "minimize"),
        ({"at_least": 3, "at_most": 5}, 4),
    ],
)
def test_limits_alone_rank_by_the_margin(model, limits, goal):
    result = search(model, **limits)
    assert len(result) and result.equals(search(model, goal, **limits))
    assert result["lower"].min() >= limits.get("at_least", 0)
    assert result["upper"].max() <= limits.get("at_most", 9)


def test_prediction_alone_admits_more_than_the_cautious_end(model, everything):
    result = search(model, at_least=4, cautious=False)
    assert len(result) == len(everything.query("in_domain and prediction >= 4"))
    assert len(result) > len(search(model, at_least=4))


def test_blend_without_an_interval_never_meets_a_limit(model):
    X = blends(["CO", "CCO"], np.linspace(0.05, 0.95, 19))
    one_pair = clone(model).fit(X, heavy_atoms(X) + np.cos(np.arange(19)) / 99)
    result = search(one_pair, at_least=-99, in_domain=False)
    assert set(result["novelty"]) == {"known_mixture"}
    assert "without an interval" in result.attrs["summary"]
    assert search(one_pair, "measure")["lower"].isna().iloc[0]


def test_empty_result_says_why(model):
    with pytest.warns(UserWarning, match="855 blends: .* outside the domain, .* limits, 0 left"):
        result = search(model, at_least=99)
    assert result.empty and {"compound_3", "lower"} <= set(result)


def test_measuring_starts_with_the_widest_interval_that_might_meet_the_limit(model, everything):
    result = search(model, "measure", at_most=3, per_mixture=1)
    hopeful = everything.query("lower <= 3")
    assert len(result) == hopeful["mixture"].nunique()
    assert result.eval("upper - lower")[0] == pytest.approx(hopeful.eval("upper - lower").max())


def test_measuring_favours_a_variety_of_compounds():
    widths = {"C CC": 10, "C CCC": 9, "C CCCC": 7, "CC CCC": 1, "CC CCCC": 1, "CCC CCCC": 6}

    class Unsure(DummyRegressor):
        def assess(self, X):
            upper = (X["smiles_1"] + " " + X["smiles_2"]).map(widths)
            return pd.DataFrame({"prediction": 0, "lower": 0, "upper": upper, "leverage": 1})

    alkanes = ["C", "CC", "CCC", "CCCC"]
    result = design_blends(Unsure().fit([0], [0]), alkanes, "measure", step=0.5, top=4)
    assert result["upper"].tolist() == [10, 6, 9, 7]  # 9 and 7 share a compound with the first


@pytest.mark.parametrize(
    ("basis", "x_ethanol"),
    [("mole", 0.5), ("gas_volume", 0.5), ("mass", 0.281115), ("liquid_volume", 0.236147)],
)
def test_bounds_and_recipes_are_in_the_users_basis_and_names(basis, x_ethanol):
    result = design_blends(
        RULE,
        {"Ethanol": "OCC", "Water": "O"},
        "minimize",
        bounds={"Ethanol": (None, 0.5)},
        basis=basis,
        densities={"Ethanol": 0.789, "O": 0.998},
        **BARE,
    )
    assert result[["compound_1", f"{basis}_fraction_1"]].to_numpy().tolist() == [["Ethanol", 0.5]]
    assert_allclose(result[["x_1", "prediction"]], [[x_ethanol, 1 - x_ethanol]], atol=1e-6)


def test_pure_compounds_come_on_request_and_repeated_candidates_count_once():
    result = design_blends(RULE, ["O", "CCO", "OCC"], "maximize", n_components=(1, 2), **BARE)
    assert_allclose(result[["prediction", "x_2"]], [[1, 0], [0.95, 0.05], [0, 0]])


def test_conditions_reach_the_model_and_are_required():
    X = blends().assign(temperature_K=np.resize([280, 300], 45))
    pipeline = make_pipeline(MixingRuleTransformer(descriptors=TRAITS), LinearRegression())
    model = ApplicabilityDomain(pipeline).fit(X, X["temperature_K"] / 10)
    result = search(model, "maximize", cautious=False, conditions={"temperature_K": 290})
    assert len(result) and np.allclose(result["prediction"], 29)
    with pytest.raises(ValueError, match="needs a value of temperature_K"):
        search(model, "maximize", cautious=False)
    with pytest.raises(ValueError, match="no intervals"):
        search(model, at_least=0, conditions={"temperature_K": 290})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"goal": None}, "Give a limit"),
        ({"goal": "best"}, "goal must be"),
        ({"goal": 4, "amount_of": "CCO"}, "With amount_of"),
        ({"amount_of": "acetone"}, "not among the candidates"),
        ({"at_least": 5, "at_most": 4}, "Nothing can be"),
        ({"at_least": np.nan}, "finite number"),
        ({"bounds": {"CCO": (10, 40)}}, "fractions between 0 and 1"),
        ({"bounds": {"CCO": 0.5}}, "lowest, highest"),
        ({"bounds": {"CCO": (0.12, 0.18)}}, "finer step"),
        ({"bounds": {"CCO": (0.6, 1), "CO": (0.6, 1)}}, "within the bounds"),
        ({"step": 0.3}, "evenly"),
        ({"n_components": 0}, "n_components"),
        ({"n_components": 7}, "No blend of 7"),
        ({"basis": "volume"}, "basis must be"),
        ({"basis": "liquid_volume", "densities": {"O": 1}}, "density.* for CO"),
        ({"conditions": {"pressure": 1}}, "trained without pressure"),
        ({"top": 0}, "integer of at least 1"),
    ],
)
def test_unclear_requests_are_refused(model, options, message):
    with pytest.raises(ValueError, match=message):
        search(model, **({"goal": "maximize"} | options))


def test_oversized_search_and_bare_model_are_refused_before_any_prediction():
    with pytest.raises(ValueError, match="59,820,120 blends, and the limit"):
        design_blends(
            RULE, SOLVENTS, "maximize", n_components=3, step=0.001, exhaustive=True, **BARE
        )
    with pytest.raises(ValueError, match="no intervals and no domain"):
        design_blends(RULE, SOLVENTS, "maximize")
