"""Models that follow a made-up law exactly, with an interval of a known width."""

import itertools

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin

NAMES = ["A", "B", "C", "D", "E", "F"]
INGREDIENTS = dict.fromkeys(NAMES)
PRICES = dict(zip(NAMES, [1.0, 2.3, 3.1, 5.7, 0.4, 4.9], strict=True))


def wide(X):
    """Return a column of mass fractions for each ingredient, and any other column of X."""
    names, shares = (X.filter(regex=rf"^{own}_\d+$").to_numpy() for own in ("name", "w"))
    amounts = {name: ((names == name) * shares).sum(axis=1) for name in NAMES}
    return X.filter(regex=r"^(?!name_|w_|smiles_)").assign(**amounts)


def every_blend(sizes, n_steps):
    """List a grid by nested loops."""
    rows = [
        dict.fromkeys(NAMES, 0.0) | {k: v / n_steps for k, v in zip(members, steps, strict=True)}
        for size in sizes
        for members in itertools.combinations(NAMES, size)
        for steps in itertools.product(range(1, n_steps), repeat=size)
        if sum(steps) == n_steps
    ]
    frame = pd.DataFrame(rows)
    return frame.assign(cost=frame @ pd.Series(PRICES))


class Law(BaseEstimator):
    coverage = 0.9

    def __init__(self, formula, half_width="0.5 + 0 * A", domain="A >= 0"):
        self.formula, self.half_width, self.domain = formula, half_width, domain

    def __sklearn_is_fitted__(self):
        return True

    def fit(self, X, y):
        return self

    def assess(self, X):
        rows = wide(X)
        value, half = rows.eval(self.formula), rows.eval(self.half_width)
        ends = {"prediction": value, "lower": value - half, "upper": value + half}
        return pd.DataFrame(ends | {"in_domain": rows.eval(self.domain)})


class ChanceLaw(ClassifierMixin, Law):
    classes_ = np.array([False, True])

    def assess(self, X):
        chance = wide(X).eval(self.formula)
        columns = {"probability_False": 1 - chance, "probability_True": chance}
        return pd.DataFrame({"prediction": chance > 0.5} | columns | {"in_domain": True})
