"""The ingredients, pairs and conditions that matter most, from a bounded number of predictions."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
from pandas.api.types import is_any_real_numeric_dtype
from scipy.sparse import csr_array, vstack
from sklearn.base import BaseEstimator

from skmix._utils.errors import InputError
from skmix._utils.types import Array, Indices, RandomState
from skmix.explanation._variants import Variants
from skmix.mixtures import MixturesLike
from skmix.targets import MultiTargetModel

# About 4,000 predictions in all, whatever the size of X.
MOST_INGREDIENTS, _ROWS_PER_INGREDIENT = 40, 20
MOST_PAIRS, _ROWS_PER_PAIR = 150, 6
_MOST_LEVELS = 10
_MOST_ROWS, _MOST_PAIRS_IN_ROWS = 20_000, 1_000_000
_TAIL = 0.05  # the share of an ingredient's fractions, at either end, that is not usual
_ROUNDING = 1e-9


def rank_ingredients(
    model: BaseEstimator,
    X: MixturesLike,
    *,
    log: bool = False,
    names: Mapping[str, str] | None = None,
    random_state: RandomState = 0,
) -> pd.DataFrame:
    """Rank the ingredients by how far the prediction moves over their usual range in `X`.

    In up to 20 blends that hold it, each of the 40 most frequent ingredients is taken from its
    lowest to its highest usual fraction, while the rest keep their ratios. These are the 5th
    percentile over all rows, often zero, and the 95th over the rows that hold it. Where nearly all
    rows have one number of components, a blend with fewer is unknown, so zeros do not count.

    Parameters
    ----------
    model : fitted regressor or classifier
        Any model of mixtures.
    X : table of mixtures
        Typical blends, such as the training rows. Of over 20,000, a sample is taken.
    log : bool, default=False
        Compare the natural logarithms of the predictions, as suits a target that spans decades.
    names : dict, default=None
        What to call the compounds, by canonical SMILES. By default, what `X` calls them.
    random_state : int, default=0
        Seed of the sample of blends.

    Returns
    -------
    DataFrame
        By ingredient, largest first: the number ``n`` of blends that hold it, the fractions ``low``
        and ``high``, the mean absolute change ``size``, and the mean change ``effect``. A
        classifier has a column such as ``probability_True`` in place of ``effect``.

    See Also
    --------
    rank_pairs : The same for pairs.
    explain : The effects in each single blend.

    Examples
    --------
    >>> from skmix import BlendingRuleRegressor
    >>> model = BlendingRuleRegressor("linear").fit([["CO", 1], ["O", 1]], [10, 30])
    >>> rank_ingredients(model, [["CO", "O", 0.2, 0.8], ["CO", "O", 0.7, 0.3]]).loc["O"].round(6)
    n          2.0
    low        0.3
    high       0.8
    size      10.0
    effect    10.0
    Name: O, dtype: float64
    """
    variants, entries, ranges = _prepare(model, X, names, random_state)
    blends = entries[entries["x"] < 1 - _ROUNDING]
    blends = blends[blends["compound"].isin(ranges.index[ranges["high"] > ranges["low"]])]
    cases = _sample(blends, ["compound"], MOST_INGREDIENTS, _ROWS_PER_INGREDIENT)
    cases = cases.join(ranges, on="compound")
    rows, compounds, x = (cases[name].to_numpy() for name in ("row", "compound", "x"))
    rest = _without(variants, rows, [compounds])

    def at(end: str) -> csr_array:
        amounts = cases[end].to_numpy()
        kept = csr_array(rest.multiply(((1 - amounts) / (1 - x))[:, None]))
        return kept + variants.entries(compounds, amounts)

    predict = _on_scale(variants, rows, log)
    changes = predict(at("high")) - predict(at("low"))
    return _ranked(variants, cases[["compound", "n", "low", "high"]], changes, ["ingredient"])


def rank_pairs(
    model: BaseEstimator,
    X: MixturesLike,
    *,
    log: bool = False,
    names: Mapping[str, str] | None = None,
    random_state: RandomState = 0,
) -> pd.DataFrame:
    """Rank the pairs by how far they are from blending linearly.

    In up to 6 blends that hold it, each of the 150 most frequent pairs keeps its total, while one
    ingredient replaces the other as far as the usual ranges of both allow. The pair's effect is
    the prediction halfway, minus the mean of the two ends. For the term ``b x_i x_j`` that is
    ``b d² / 4``, where d is the fraction replaced; for a linear law it is zero.

    Parameters
    ----------
    model : fitted regressor or classifier
        Any model of mixtures.
    X : table of mixtures
        Typical blends, such as the training rows. Of over 20,000, a sample is taken.
    log : bool, default=False
        Compare the natural logarithms of the predictions, as suits a target that spans decades.
    names : dict, default=None
        What to call the compounds, by canonical SMILES. By default, what `X` calls them.
    random_state : int, default=0
        Seed of the sample of blends.

    Returns
    -------
    DataFrame
        By pair, largest first: the number ``n`` of blends that hold it, the mean absolute effect
        ``size``, and the mean ``effect``, which is positive where the two give more together than
        apart. A classifier has a column such as ``probability_True`` in place of ``effect``.

    See Also
    --------
    rank_ingredients : The same for single ingredients, and their usual ranges.

    Examples
    --------
    >>> from skmix import BlendingRuleRegressor
    >>> X = [["CO", "O", 1, 0], ["CO", "O", 0.5, 0.5], ["CO", "O", 0, 1]]
    >>> model = BlendingRuleRegressor("linear").fit(X, [10, 20, 30])
    >>> rank_pairs(model, X)["size"].round(6).to_dict()
    {('CO', 'O'): 0.0}
    """
    variants, entries, ranges = _prepare(model, X, names, random_state)
    entries = entries[entries["compound"].isin(ranges.index)].join(ranges, on="compound")
    pairs = entries.merge(entries, on="row", suffixes=("", "_other"))
    pairs = pairs[pairs["compound"] < pairs["compound_other"]]
    total = pairs["x"] + pairs["x_other"]
    pairs = pairs.assign(
        total=total,
        start=np.maximum(pairs["low"], total - pairs["high_other"]),
        end=np.minimum(pairs["high"], total - pairs["low_other"]),
    )
    keys = ["compound", "compound_other"]
    can_vary = pairs["end"] > pairs["start"] + _ROUNDING
    cases = _sample(pairs[can_vary], keys, MOST_PAIRS, _ROWS_PER_PAIR)
    rows, first, second, total, start, end = (
        cases[name].to_numpy() for name in ("row", *keys, "total", "start", "end")
    )
    rest, predict = _without(variants, rows, [first, second]), _on_scale(variants, rows, log)

    def at(amounts: Array) -> Array:
        others = np.maximum(total - amounts, 0)
        return predict(rest + variants.entries(first, amounts) + variants.entries(second, others))

    changes = at((start + end) / 2) - (at(start) + at(end)) / 2
    return _ranked(variants, cases[[*keys, "n"]], changes, ["first", "second"])


def rank_conditions(
    model: BaseEstimator, X: MixturesLike, *, log: bool = False, random_state: RandomState = 0
) -> pd.DataFrame:
    """Rank the conditions by how far the prediction moves over their usual range in `X`.

    In up to 20 blends, a number is taken from its 5th to its 95th percentile. A category is taken
    between the two levels, of its 10 most frequent, whose mean predictions differ most.

    Parameters
    ----------
    model : fitted regressor or classifier
        Any model of mixtures.
    X : table of mixtures
        Typical blends with their conditions, such as the training rows.
    log : bool, default=False
        Compare the natural logarithms of the predictions, as suits a target that spans decades.
    random_state : int, default=0
        Seed of the sample of blends.

    Returns
    -------
    DataFrame
        By condition that varies in `X`, largest first: the values ``low`` and ``high``, the mean
        absolute change ``size``, and the mean change ``effect``. A classifier has a column such as
        ``probability_True`` in place of ``effect``.

    See Also
    --------
    rank_ingredients : The same for ingredients.

    Examples
    --------
    >>> from skmix import MixtureRegressor
    >>> X = pd.DataFrame({"smiles_1": "CO", "x_1": 1.0, "temperature": range(300, 310)})
    >>> model = MixtureRegressor().fit(X, 2 * X["temperature"])
    >>> round(rank_conditions(model, X).loc["temperature", "effect"])
    18
    """
    variants = _variants_of(model, X)
    rows = np.random.default_rng(random_state).permutation(len(variants.settings))
    rows = rows[:_ROWS_PER_INGREDIENT]
    fractions, settings = variants.fractions[rows], variants.settings.iloc[rows]
    found = {}
    for name, values in variants.settings.items():
        is_number = is_any_real_numeric_dtype(values)
        if is_number:
            levels = [_lowest(values.to_numpy(), len(values)), _highest(values.to_numpy())]
        else:
            levels = list(values.value_counts().index[:_MOST_LEVELS])
        if len(set(levels)) < 2 or str(name).startswith("smiles_"):  # a solute is no condition
            continue
        each = pd.concat([settings.assign(**{name: level}) for level in levels])
        predict = _on_scale(replace(variants, settings=each), np.arange(len(each)), log)
        predicted = predict(vstack([fractions] * len(levels))).reshape(len(levels), len(rows), -1)
        means = predicted.mean(axis=1)
        order = [0, 1] if is_number else np.argsort(means[:, np.ptp(means, axis=0).argmax()])
        changes = predicted[order[-1]] - predicted[order[0]]
        size = np.abs(changes).max(axis=1).mean()
        found[name] = [levels[order[0]], levels[order[-1]], size, *changes.mean(axis=0)]
    ranking = pd.DataFrame.from_dict(
        found, "index", columns=["low", "high", "size", *_effect_columns(variants)]
    )
    return _largest_first(ranking.rename_axis("condition"))


def _variants_of(model: BaseEstimator, X: MixturesLike) -> Variants:
    if isinstance(model, MultiTargetModel):
        raise InputError("Each target has a ranking of its own: pass model.estimators_[target].")
    return Variants.of(model, X)


def _prepare(
    model: BaseEstimator,
    X: MixturesLike,
    names: Mapping[str, str] | None,
    random_state: RandomState,
) -> tuple[Variants, pd.DataFrame, pd.DataFrame]:
    """Return the fractions of a sample of rows, shuffled, and each ingredient's usual range."""
    variants = _variants_of(model, X)
    variants = replace(variants, names={**variants.names, **(names or {})})
    rows = np.random.default_rng(random_state).permutation(len(variants.settings))[:_MOST_ROWS]
    n_pairs = np.cumsum(np.diff(variants.fractions.indptr)[rows].astype(np.int64) ** 2)
    rows = rows[: np.searchsorted(n_pairs, _MOST_PAIRS_IN_ROWS) + 1]
    held = variants.fractions[rows].tocoo()
    entries = pd.DataFrame({"row": rows[held.row], "compound": held.col, "x": held.data})
    sizes = entries["row"].value_counts().to_numpy()
    may_lack = _lowest(sizes, len(sizes)) < _highest(sizes)
    ranges = {
        compound: (
            _lowest(own.to_numpy(), len(rows) if may_lack else len(own)),
            _highest(own.to_numpy()),
        )
        for compound, own in entries.groupby("compound")["x"]
        if variants.compounds[compound] not in variants.baseless
    }
    return variants, entries, pd.DataFrame.from_dict(ranges, "index", float, ["low", "high"])


def _lowest(held: Array, n_rows: int) -> float:
    return float(np.quantile(np.pad(held, (0, n_rows - len(held))), _TAIL, method="lower"))


def _highest(held: Array) -> float:
    return float(np.quantile(held, 1 - _TAIL, method="higher"))


def _sample(cases: pd.DataFrame, keys: list[str], most: int, rows_each: int) -> pd.DataFrame:
    """Keep the first rows of the most frequent keys, with the count ``n`` of all their rows."""
    counts = cases.groupby(keys).size().nlargest(most).rename("n")
    return cases.groupby(keys).head(rows_each).merge(counts.reset_index(), on=keys)


def _without(variants: Variants, rows: Indices, removed: list[Indices]) -> csr_array:
    x = variants.fractions[rows]
    for compounds in removed:
        x = x - x.multiply(variants.entries(compounds, np.ones(len(rows))))
    return x


def _on_scale(variants: Variants, rows: Indices, log: bool) -> Callable[[csr_array], Array]:
    def predict(fractions: csr_array) -> Array:
        values = variants.predict(rows, fractions)
        values[~np.isfinite(values) | (log & (values <= 0))] = np.nan
        return np.log(values) if log else values

    return predict


def _ranked(
    variants: Variants, cases: pd.DataFrame, changes: Array, names: list[str]
) -> pd.DataFrame:
    """Average the changes by the first columns of `cases`, which hold compounds."""
    effects = dict(zip(_effect_columns(variants), changes.T, strict=True))
    found = cases.assign(size=np.abs(changes).max(axis=1), **effects)
    keys = [
        pd.Series(variants.labels[found.pop(column).to_numpy()], found.index, name=name)
        for name, column in zip(names, cases.columns, strict=False)
    ]
    return _largest_first(found.groupby(keys).mean().astype({"n": int}))


def _effect_columns(variants: Variants) -> list[str]:
    return ["effect" if name == "prediction" else name for name in variants.outputs]


def _largest_first(ranking: pd.DataFrame) -> pd.DataFrame:
    return ranking.dropna().sort_values("size", ascending=False, kind="stable")
