"""Choose the next experiments."""

import warnings
from collections.abc import Sequence

import numpy as np
import pandas as pd

from skmix._folds import count_rows, take_rows
from skmix._utils.errors import InputError
from skmix._utils.numbers import share
from skmix._utils.parameters import check_count
from skmix._utils.text import counted
from skmix._utils.types import Array, Indices, RandomState
from skmix._utils.wording import Option, Wording
from skmix.design._acquisition import Acquisition
from skmix.design._batch import Places
from skmix.design._goal import COST, Goal, GoalLike, Limit
from skmix.design._grid import Blends, Grid
from skmix.design._layout import for_goal, lay_out, with_usual_amounts
from skmix.design._models import ModelLike, Models
from skmix.design._moves import Moves
from skmix.design._outlook import Outlook
from skmix.design._results import NoBlendWarning, described
from skmix.design._search import Search, nothing_allowed
from skmix.design._space import BlendSpace
from skmix.mixtures import MixturesLike, MixtureTable, TableSchema, parse_mixtures

MAX_EXPERIMENTS = 10_000
_MOST_LISTED, _DRAWN = 50_000, 20_000
_ROUNDS = 12
_HOPELESS = 0.02
_SHORTLIST = 20_000
_BEYOND_USUAL = 0.1  # of an ingredient's range, so that a campaign can grow past its first rows


def suggest_experiments(
    model: ModelLike | None,
    candidates: MixturesLike | BlendSpace,
    goal: GoalLike = None,
    *,
    n: int,
    amount_of: str | None = None,
    at_least: Limit = None,
    at_most: Limit = None,
    measured: MixturesLike | None = None,
    per_mixture: int | None = None,
    random_state: RandomState = 0,
    wording: Wording | None = None,
) -> pd.DataFrame:
    """Choose the blends to measure next: aimed at a goal, varied, and none measured before.

    A blend's worth is its expected improvement on the goal, times its chance of meeting the
    limits. Each pick marks down its neighbours. The domain is ignored, since an experiment is how
    it grows: these are no recommendations.

    Parameters
    ----------
    model : estimator, MultiTargetModel, dict of estimators, or None
        Fitted, and able to say how sure it is: a `MixtureRegressor`, a `MixtureClassifier`, or any
        model in an `ApplicabilityDomain`. None gives a first design, which fills the space evenly.
    candidates : table of mixtures, or BlendSpace
        The rows to choose from, or the ingredients and their bounds. If the goal speaks of the
        cost, a table needs a column ``"cost"``.
    goal : str, float, class or dict, default=None
        As in `design_blends`. With no goal and no limit, or with ``"measure"``, the blends that
        the model is least sure of.
    n : int
        The number of experiments.
    amount_of : str, default=None
        Maximise or minimise the amount of this compound of a `BlendSpace`.
    at_least, at_most : float or dict, default=None
        Limits on the target, or by name on several targets and on ``"cost"``.
    measured : table of mixtures, default=None
        Rows to avoid besides those of training, such as experiments that failed or are under way.
    per_mixture : int, default=None
        The most experiments on one set of compounds.
    random_state : int, default=0
        Seed of the search in a `BlendSpace` that is too large to list.
    wording : Wording, default=None
        Names for the reasons to use, besides those of the candidates.

    Returns
    -------
    DataFrame
        The most valuable first. From a table, `n` of its rows with their index; from a
        `BlendSpace`, the columns of `design_blends`. It warns if fewer than `n` are left,
        or if no candidate has a chance of 2 % to meet the limits.

    See Also
    --------
    design_blends : Finds the blends to rely on.
    BlendSpace : Describes candidates without listing them.

    References
    ----------
    D. R. Jones, M. Schonlau and W. J. Welch, Efficient global optimization of expensive black-box
    functions, Journal of Global Optimization 13, 1998, 455-492.

    Examples
    --------
    >>> import pandas as pd
    >>> from skmix import MixtureRegressor
    >>> x = pd.Series(range(1, 20)) / 20
    >>> pool = pd.DataFrame({"smiles_1": "CCO", "smiles_2": "O", "x_1": x, "x_2": 1 - x})
    >>> first = suggest_experiments(None, pool, n=5)
    >>> sorted(first["x_1"])
    [0.05, 0.25, 0.5, 0.7, 0.95]
    >>> model = MixtureRegressor().fit(first, (first["x_1"] - 0.4) ** 2)
    >>> suggest_experiments(model, pool, "minimize", n=1)["x_1"].between(0.3, 0.45).tolist()
    [True]
    """
    if check_count("n", n, 1) > MAX_EXPERIMENTS:
        raise InputError(f"At most {MAX_EXPERIMENTS:,} experiments can be chosen, not {n:,}.")
    if per_mixture is not None:
        check_count("per_mixture", per_mixture, 1, also=", or None")
    models = Models.read(model)
    is_bare = any(not hasattr(own, "assess") for own in models.by_target.values())
    if is_bare and not models.trainings and measured is None:
        raise InputError(
            "The model does not remember its training rows, so they could be suggested again. Pass "
            "them (", Option("measured"), "), or fit it inside an ApplicabilityDomain.",
        )  # fmt: skip
    grid = lay_out(candidates, models) if isinstance(candidates, BlendSpace) else None
    wanted = Goal(models)
    if models.by_target:
        named = None if grid is None else grid.candidates
        wanted = Goal.read(models, named, goal, amount_of, at_least, at_most)
    if isinstance(candidates, BlendSpace):
        assert grid is not None
        result = suggest_in_space(
            wanted, candidates, grid, n, per_mixture, random_state, wording, measured
        )
    else:
        result = _suggest_in_table(wanted, candidates, n, per_mixture, measured)
    if len(result) < n:
        warnings.warn(
            f"Of {counted(n, 'experiment')}, only {len(result):,} could be chosen. The other "
            "candidates are measured already, repeat these, or cannot meet the goal.",
            NoBlendWarning,
            stacklevel=2,
        )
    return result


def suggest_in_space(
    goal: Goal,
    space: BlendSpace,
    grid: Grid,
    n: int | None,
    per_mixture: int | None,
    random_state: RandomState,
    wording: Wording | None,
    measured: MixturesLike | None = None,
) -> pd.DataFrame:
    """Choose among the blends of a grid, or among those that a search of it visits."""
    grid = for_goal(grid, goal)
    if space.step is None or grid.count() > _MOST_LISTED:
        grid = with_usual_amounts(grid, space, goal.models, _BEYOND_USUAL)
    pool, values, doubt = _pool(goal, grid, random_state), None, ""
    if goal.models.by_target:
        values, doubt = _worth(Outlook.of_blends(goal, grid, pool))
    rows = _choose(goal.models, grid.table(pool), values, n or len(pool), per_mixture, measured)
    result = described(goal, grid, pool.take(rows if len(rows) else slice(1)), wording)[: len(rows)]
    result.attrs["summary"] = (
        f"Chose {len(rows):,} of {counted(len(pool), 'blend')}. {doubt}".strip()
    )
    return result


def _worth(outlook: Outlook) -> tuple[Array, str]:
    """Return each row's values, and warn, with the sentence returned, of a hopeless goal."""
    values, doubt = Acquisition.fit(outlook).values(outlook), ""
    if (best := outlook.chance.max()) < _HOPELESS:
        doubt = (
            f"The goal seems out of reach: no candidate has more than {share(max(best, 0.001))} "
            "chance of meeting the limits. Widen the limits, or the candidates."
        )
        warnings.warn(doubt, NoBlendWarning, stacklevel=4)
    return values, doubt


def _pool(goal: Goal, grid: Grid, random_state: RandomState) -> Blends:
    if grid.count() <= _MOST_LISTED:
        parts = list(grid.batches())
    elif not goal.models.by_target:
        parts = [Moves(grid, np.random.default_rng(random_state)).draw(_DRAWN)]
    else:
        fitted: list[Acquisition] = []

        def score(blends: Blends) -> Array:
            outlook = Outlook.of_blends(goal, grid, blends)
            if not fitted:  # on the first draw, so that later scores compare with earlier ones
                fitted.append(Acquisition.fit(outlook))
            values = fitted[0].values(outlook).max(axis=1)
            return np.column_stack([outlook.excess_cost, -values, -values])

        parts = [Search(grid, score, None, 1).evolution(random_state, _ROUNDS).blends]
    if not sum(map(len, parts)):
        raise nothing_allowed(grid)
    return Blends.stacked(parts)


def _suggest_in_table(
    goal: Goal, X: MixturesLike, n: int, per_mixture: int | None, measured: MixturesLike | None
) -> pd.DataFrame:
    inputs, values, known = X, None, dict[str | int, Array]()
    if goal.uses_cost:
        if not isinstance(X, pd.DataFrame) or COST not in X:
            raise InputError("A goal on the cost needs a column 'cost' among the candidates.")
        inputs, known[COST] = X.drop(columns=COST), X[COST].to_numpy(np.float64)
    if goal.models.by_target:
        values = _worth(Outlook.of_table(goal, inputs, known))[0]
    rows = _choose(goal.models, inputs, values, n, per_mixture, measured)
    chosen = take_rows(X, rows)
    if isinstance(chosen, MixtureTable):
        return chosen.to_frame().set_axis(rows)
    if isinstance(chosen, pd.DataFrame):
        return chosen.copy()
    if hasattr(chosen, "columns"):  # polars
        chosen = {name: list(chosen[name]) for name in chosen.columns}
    return pd.DataFrame(chosen, rows)


def _choose(
    models: Models,
    X: MixturesLike,
    values: Array | None,
    n: int,
    per_mixture: int | None,
    measured: MixturesLike | None,
) -> Indices:
    others = [*models.trainings, *([] if measured is None else [measured])]
    if values is None:
        return Places(*_parsed_alike(X, others)).space_filling(n, per_mixture)
    tables = [models.parse(own) for own in others]
    n_kept = _SHORTLIST + n + sum(map(len, tables))
    rows = np.unique(np.argsort(-values, axis=0, kind="stable")[:n_kept])
    places = Places(models.parse(X if len(rows) == count_rows(X) else take_rows(X, rows)), tables)
    return rows[places.best_batch(values[rows], n, per_mixture)]


def _parsed_alike(
    X: MixturesLike, others: Sequence[MixturesLike]
) -> tuple[MixtureTable, list[MixtureTable]]:
    """With no model to say which texts are conditions, take every column whose texts repeat."""
    texts = []
    if isinstance(X, pd.DataFrame):
        words = X.select_dtypes(exclude="number").filter(regex=r"^(?!(smiles|name|x|w)_)")
        texts = [k for k, own in words.items() if own.notna().all() and own.duplicated().any()]
    table, *parsed = (parse_mixtures(own, "all", categories=texts) for own in (X, *others))
    return table, [TableSchema.of(table).conform(own, is_strict=False) for own in parsed]
