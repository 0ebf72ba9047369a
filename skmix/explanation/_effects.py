"""How a prediction moves when an ingredient is added."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from numbers import Real
from typing import Literal, overload

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import gen_batches
from sklearn.utils.validation import check_is_fitted

from skmix._utils.errors import InputError
from skmix._utils.text import some_of
from skmix._utils.types import Array, Indices, Texts
from skmix._utils.wording import Wording
from skmix.compounds import canonical_smiles, folded, id_of_name
from skmix.explanation._variants import NO_VALUE, Variants, trained_on
from skmix.handbook import resolve
from skmix.mixtures import MixturesLike, written_names
from skmix.targets import MultiTargetModel

MAX_EFFECTS = 20_000_000
_BATCH = 50_000  # effects
_TRACE = 1e-6  # a smaller fraction leaves no room for a step backwards
_MAX_STEP = 0.5


@overload
def explain(
    model: BaseEstimator,
    X: MixturesLike,
    *,
    ingredients: Sequence[str] | None = None,
    step: float = 0.01,
    return_reasons: Literal[False] = False,
) -> pd.DataFrame: ...
@overload
def explain(
    model: BaseEstimator,
    X: MixturesLike,
    *,
    ingredients: Sequence[str] | None = None,
    step: float = 0.01,
    return_reasons: Literal[True],
) -> tuple[pd.DataFrame, pd.DataFrame]: ...
def explain(
    model: BaseEstimator,
    X: MixturesLike,
    *,
    ingredients: Sequence[str] | None = None,
    step: float = 0.01,
    return_reasons: bool = False,
) -> pd.DataFrame | tuple[pd.DataFrame, pd.DataFrame]:
    """Say how each prediction moves when an ingredient is added and the rest keep their ratios.

    The effect of ingredient i on the blend x is the slope of the prediction along
    ``x + t (e_i - x)`` at t = 0, where ``e_i`` is the pure ingredient. So a blend of 99 % x and
    1 % i differs from x by about a hundredth of the effect. Fractions are in the basis that `X` is
    written in. Conditions, categories and solutes stay as they are.

    Parameters
    ----------
    model : fitted regressor, classifier or MultiTargetModel
        Any model of mixtures. Of a classifier, the probabilities are explained.
    X : table of mixtures
        The blends.
    ingredients : sequence of str, default=None
        The ingredients to add, by name or SMILES. By default, all that have a fraction in `X`.
    step : float, default=0.01
        The t over which the slope is taken. The result is exact for linear and pairwise laws at
        any step. Take a smaller one for trace additives, and a larger one for trees.
    return_reasons : bool, default=False
        Also say which effects not to trust.

    Returns
    -------
    effects : DataFrame
        With the index of `X`, and a column per ingredient. An effect that rests on nothing is NaN.
        For two classes it is that on the probability of ``classes_[1]``. With more classes or with
        several targets, the columns have a first level that names the target or probability.
    reasons : DataFrame
        Only with `return_reasons`. In the same shape: why the effect is NaN, or why the blend with
        the addition is outside the model's domain; else ``""``.

    See Also
    --------
    skmix.plots.EffectDisplay : Draws the effects.
    skmix.explanation.rank_ingredients : The ingredients that matter most over a whole table.

    Examples
    --------
    >>> from skmix import BlendingRuleRegressor
    >>> model = BlendingRuleRegressor("linear").fit([["CO", 1], ["O", 1]], [10, 30])
    >>> explain(model, [["CO", "O", 0.25, 0.75]]).round(6)  # the blend has the value 25
         CO    O
    0 -15.0  5.0
    """
    if not (isinstance(step, Real) and 0 < step < _MAX_STEP):
        raise InputError(f"step must be a fraction between 0 and {_MAX_STEP}, got {step!r}.")
    check_is_fitted(model)
    models = model.estimators_ if isinstance(model, MultiTargetModel) else {"": model}
    chosen = None if ingredients is None else _identify(ingredients, models.values(), X)
    effects, reasons = {}, {}
    for target, own in models.items():
        variants = Variants.of(own, X, chosen or ())
        columns = _columns(variants, chosen)
        labels = variants.labels[columns] if chosen is None else list(chosen.values())
        slopes, texts = _effects(variants, columns, step, return_reasons)
        index = X.index if isinstance(X, pd.DataFrame) else None
        for output, values in zip(variants.outputs, slopes, strict=True):
            name = "_".join(filter(None, [str(target), "" if output == "prediction" else output]))
            effects[name] = pd.DataFrame(values, index, labels)
            if return_reasons:
                reasons[name] = pd.DataFrame(texts, index, labels)
    is_flat = len(effects) == 1 and not isinstance(model, MultiTargetModel)
    if return_reasons:
        return _joined(effects, is_flat), _joined(reasons, is_flat)
    return _joined(effects, is_flat)


def _joined(frames: dict[str, pd.DataFrame], is_flat: bool) -> pd.DataFrame:
    if not is_flat:
        return pd.concat(frames, axis=1)
    ((name, frame),) = frames.items()
    return frame.rename_axis(columns=name or None)


def _identify(
    ingredients: Sequence[str], models: Iterable[BaseEstimator], X: MixturesLike
) -> dict[str, str]:
    """Map the id of each ingredient that was asked for to the text that asked for it."""
    written = written_names(X)
    known = {folded(name): key for key, name in written.items()}
    trained = {key for model in models for key in trained_on(model)}
    found: dict[str, str] = {}
    for text in [ingredients] if isinstance(ingredients, str) else ingredients:
        key = known.get(folded(text), id_of_name(text))
        if folded(text) not in known and key not in trained:
            key = _structure_of(text, written.values())
        if found.setdefault(key, text) != text:
            raise InputError(f"{found[key]!r} and {text!r} are the same ingredient.")
    if not found:
        raise InputError("ingredients must name at least one ingredient, or be None.")
    return found


def _structure_of(text: str, names: Iterable[str]) -> str:
    with suppress(InputError):
        return canonical_smiles(text)
    with suppress(InputError):
        return resolve(text).smiles
    listed = some_of(map(repr, names))
    raise InputError(
        f"The ingredient {text!r} is neither a SMILES nor a name in X, in the training data or in "
        f"the handbook.{f' X has {listed}.' if listed else ''}"
    )


def _columns(variants: Variants, chosen: dict[str, str] | None) -> Indices:
    if chosen is None:
        columns = np.unique(variants.fractions.indices)
    else:
        columns = pd.Index(variants.compounds).get_indexer(list(chosen))
    if (n_rows := len(variants.settings)) * len(columns) > MAX_EFFECTS:
        raise InputError(
            f"{n_rows:,} rows and {len(columns):,} ingredients make more than {MAX_EFFECTS:,} "
            "effects. Explain a sample of the rows, or choose some with `ingredients`."
        )
    return columns


def _effects(
    variants: Variants, columns: Indices, step: float, with_reasons: bool
) -> tuple[Array, Texts]:
    """Return the effects by output, row and ingredient, and the reasons by row and ingredient."""
    shape, wording = (len(variants.settings), len(columns)), Wording(variants.names)
    now = variants.predict(np.arange(shape[0]), variants.fractions)
    effects: Array = np.empty((shape[0] * shape[1], now.shape[1]))
    texts: Texts = np.full(len(effects) * with_reasons, NO_VALUE().text(), dtype=object)
    for batch in gen_batches(len(effects), _BATCH):
        cells = np.arange(batch.start, batch.stop)
        rows, added = cells // shape[1], columns[cells % shape[1]]
        held = variants.fractions[rows, added]
        is_held = held > _TRACE
        # Both differences are of second order: central, or forward where there is none to remove.
        t = np.where(is_held, np.minimum(step, held / 2), step)
        more = variants.with_added(rows, added, t)
        first = variants.predict(rows, more)
        second = variants.predict(
            rows, variants.with_added(rows, added, np.where(is_held, -t, 2 * t))
        )
        with np.errstate(invalid="ignore"):
            rise = np.where(is_held[:, None], first - second, 4 * first - second - 3 * now[rows])
        effects[batch] = np.where(np.isfinite(rise), rise, np.nan) / (2 * t[:, None])
        if with_reasons and (has_value := np.isfinite(rise).all(axis=1)).any():
            reasons = variants.reasons(rows[has_value], more[has_value])
            texts[cells[has_value]] = reasons.texts(wording)
    effects, texts = effects.T.reshape(now.shape[1], *shape), texts.reshape(-1, shape[1])
    for k, key in enumerate(variants.compounds[columns]):
        if reason := variants.baseless.get(key):
            effects[:, :, k], texts[:, k] = np.nan, reason.text(wording)
    return effects, texts
