"""Small validations of every shape, each made once."""

from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd
from sklearn.compose import TransformedTargetRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from skmix import (
    BlendingRuleRegressor,
    DeviationRegressor,
    GAMLRRegressor,
    MixingRuleTransformer,
    MixtureRegressor,
    SimplexTransformer,
    validate,
)
from skmix.validation import Labels
from tests.support import ALCOHOLS, GASES, blends, heavy_atoms

AWKWARD = "<b>x</b> $y^$"
WRONG_ROW = 7
PROPERTIES = pd.DataFrame(
    {"atoms": [2, 3, 4, 5, 6, 4], f"{AWKWARD} {'of great length ' * 5}": [3, 1, 4, 1, 5, 9]},
    index=ALCOHOLS,
)


def measured(X):
    return heavy_atoms(X) + np.random.default_rng(0).normal(0, 0.03, len(X))


def ridge():
    return make_pipeline(MixingRuleTransformer(), Ridge())


def equation(rule="fmol_sum", **options):
    return GAMLRRegressor(MixingRuleTransformer(rule, descriptors=PROPERTIES), **options)


@cache
def full():
    """Every part of a result, with markup in all of the user's words and one wrong value."""
    X = blends(fractions=(0.2, 0.4, 0.6, 0.8))
    y = measured(X)
    y[WRONG_ROW] += 1
    names = {smiles: f"<i>{smiles}</i> $^$" for smiles in ALCOHOLS}
    labels = Labels(AWKWARD, "$<u>^$", "<script>", names, [f"<L{k}>" for k in range(len(X))])
    return validate(
        equation(n_features_to_select=2), X, y, test=np.arange(len(X)) % 5 == 0,
        compare_rules=True, n_permutations=19, n_splits=3, labels=labels,
    )  # fmt: skip


@cache
def one_pair():
    X = blends(["CO", "CCCO"], np.linspace(0.05, 0.95, 15))
    return validate(equation(), X, measured(X), labels=Labels("LFL", "vol%"))


@cache
def one_stream():
    x = np.random.default_rng(0).dirichlet(np.full(5, 3), 40)
    return validate(ridge(), [[*GASES[:5], *row] for row in x], x @ [5, 3, 2, 2, 1], n_splits=2)


@cache
def no_split():
    return validate(ridge(), [["CO", "O", 0.5, 0.5]] * 3, [1, 1.1, 1.2], compare_rules=True)


@cache
def constant():
    X = blends(ALCOHOLS[:5])
    return validate(ridge(), X, np.full(len(X), 5), test="points", n_permutations=2, n_splits=2)


@cache
def pure_only():
    X = pd.DataFrame({"smiles_1": ALCOHOLS + GASES, "x_1": 1.0})
    return validate(ridge(), X, measured(X), n_splits=2)


@cache
def default_with_conditions():
    """The target also passes through zero."""
    X = pd.concat([blends(ALCOHOLS[:5]).assign(temperature=t) for t in (300, 320, 320)])
    y = measured(X) - X["temperature"].to_numpy() / 75
    return validate(MixtureRegressor(), X, y, n_splits=2, labels=Labels("温度", "°C"))


@cache
def simplexes():
    X = blends()
    model = GAMLRRegressor(SimplexTransformer(labelings=["elm"]), n_features_to_select=2)
    return validate(model, X, measured(X), n_splits=2)


@cache
def deviation():
    X = blends(pure=True)
    model = DeviationRegressor(equation("sqr_mol_dev"), BlendingRuleRegressor("linear"))
    return validate(model, X, measured(X) + X["x_1"] * X["x_2"], n_splits=2)


@cache
def search():
    X = blends()
    model = GridSearchCV(ridge(), {"ridge__alpha": [1, 1000]}, cv=2)
    return validate(model, X, 1e-9 * (1000 + measured(X)), n_splits=2)


@cache
def formulation():
    """Trade names by mass, with a category, a solute and one wrong value."""
    rng = np.random.default_rng(0)
    effects = pd.Series([1.0, 3, 6, 2], ["Resin A", "Wax <b>", "Tween 80", "Filler"])
    pairs = np.repeat(list(combinations(effects.index, 2)), 8, axis=0)
    w = np.tile([0.2, 0.4, 0.6, 0.8], len(pairs) // 4)
    X = pd.DataFrame({"name_1": pairs[:, 0], "name_2": pairs[:, 1], "w_1": w, "w_2": 1 - w})
    X["mixer"] = np.tile(np.repeat(["fast", "slow"], 4), len(pairs) // 8)
    X["smiles_dye"] = np.where(X["name_1"] == "Resin A", "c1ccccc1O", "CC(=O)O")
    y = w * X["name_1"].map(effects) + (1 - w) * X["name_2"].map(effects) + (X["mixer"] == "fast")
    y += rng.normal(0, 0.03, len(X)) + 2 * (X.index == WRONG_ROW)
    known = pd.concat([effects, pd.Series(0.0, ["c1ccccc1O", "CC(=O)O"])]).to_frame("effect")
    mixer = MixingRuleTransformer(descriptors=known, conditions=["mixer"])
    return validate(
        make_pipeline(mixer, Ridge(1e-3)), X, y.rename("Gloss"), n_splits=2,
        n_permutations=2, shuffle="compounds", labels=Labels(names={'"resin a"': "Resin A"}),
    )  # fmt: skip


def classified(y, **options):
    model = make_pipeline(MixingRuleTransformer(descriptors=PROPERTIES), LogisticRegression(C=10))
    return validate(model, blends(fractions=(0.2, 0.4, 0.6, 0.8)), y, n_splits=3, **options)


@cache
def two_classes():
    """With a hold-out, shuffled runs and one wrong class."""
    is_heavy = heavy_atoms(blends(fractions=(0.2, 0.4, 0.6, 0.8))) > 4.1
    is_heavy[3] = True  # the lightest blend
    return classified(pd.Series(is_heavy, name="heavy"), test="points", n_permutations=3)


@cache
def three_classes():
    atoms = heavy_atoms(blends(fractions=(0.2, 0.4, 0.6, 0.8)))
    return classified(np.select([atoms < 3.5, atoms < 4.5], ["light", AWKWARD], "heavy"))


@cache
def skewed():
    """Each atom multiplies the viscosity by ten."""
    X = blends(fractions=(0.2, 0.4, 0.6, 0.8))
    linear = make_pipeline(MixingRuleTransformer(descriptors=PROPERTIES), Ridge(1e-6))
    model = TransformedTargetRegressor(linear, func=np.log, inverse_func=np.exp)
    return validate(model, X, 10 ** (measured(X) - 3), n_splits=3, labels=Labels("Viscosity", "cP"))


@cache
def several():
    return {"heavy": two_classes(), "Viscosity": skewed(), AWKWARD: one_pair()}


SHAPES = [formulation, full, one_pair, one_stream, no_split, constant, pure_only]
SHAPES += [default_with_conditions, simplexes, deviation, search]
SHAPES += [two_classes, three_classes, skewed]
