"""Tables and statistics of held-out rows, and of a fitted equation."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from skmix import metrics
from skmix._folds import SPLITS
from skmix._inspect import ModelFacts
from skmix._utils.types import Mask
from skmix.mixtures import Target
from skmix.validation._baselines import Baseline
from skmix.validation._equation import Equation
from skmix.validation._result import MODEL, HoldOut
from skmix.validation._study import Study

_INDEX = ["split", "predictor"]
_RELIABILITY = ["n", "mae", "rmse", "accepted", "mae_accepted", "mae_refused"]
_RELIABILITY += ["half_width", "coverage"]


def scores(model_rows: pd.DataFrame, baselines: list[Baseline]) -> pd.DataFrame:
    """Pool each predictor's out-of-fold rows by split."""
    records = []
    for split in SPLITS:
        own = model_rows[model_rows["split"] == split]
        predictors = {MODEL: own}
        for name, rows, model_name in baselines:
            predictors[name] = rows = rows[rows["split"] == split]
            if 0 < len(rows) < len(own):
                predictors[model_name] = own[own["row"].isin(rows["row"])]
        records += [
            {"split": split, "predictor": name} | _errors(rows) | {"r2": _r2(rows)}
            for name, rows in predictors.items()
            if len(rows)
        ]
    return pd.DataFrame(records, columns=[*_INDEX, "n", "mae", "rmse", "r2"]).set_index(_INDEX)


def comparisons(model_rows: pd.DataFrame, baselines: list[Baseline]) -> pd.DataFrame:
    """Set each baseline's error beside the model's on the very same rows."""
    records = [
        (split, name, len(own), _errors(own)["mae"], _errors(same)["mae"])
        for name, rows, _ in baselines
        for split, own in rows.groupby("split")
        if len(same := model_rows.merge(own[["split", "row"]]))
    ]
    return pd.DataFrame(records, columns=[*_INDEX, "n", "mae", "model_mae"]).set_index(_INDEX)


def _errors(rows: pd.DataFrame) -> dict[str, float]:
    if not len(rows):
        return {"n": 0, "mae": np.nan, "rmse": np.nan}
    errors = (rows["observed"] - rows["prediction"]).to_numpy(np.float64)
    return {"n": len(rows), "mae": np.abs(errors).mean(), "rmse": np.sqrt(np.mean(errors**2))}


def _r2(rows: pd.DataFrame) -> float:
    is_finite = np.isfinite(rows["prediction"]).all()
    return metrics.q2_f2(rows["observed"], rows["prediction"]) if is_finite else np.nan


def reliability(rows: pd.DataFrame) -> dict[str, float]:
    """Say how large the errors are inside and outside the domain, and how the intervals held."""
    accepted = rows[rows["in_domain"]]
    # The slack is for an exact fit, whose interval has no width and whose error is rounding.
    slack = 1e-9 * accepted["observed"].abs()
    covered = accepted["observed"].between(accepted["lower"] - slack, accepted["upper"] + slack)
    return _errors(rows) | {
        "accepted": rows["in_domain"].mean(),
        "mae_accepted": _errors(accepted)["mae"],
        "mae_refused": _errors(rows[~rows["in_domain"]])["mae"],
        "half_width": ((accepted["upper"] - accepted["lower"]) / 2).median(),
        "coverage": covered.mean(),
    }


def reliability_by(rows: pd.DataFrame, column: str, order: Iterable[str]) -> pd.DataFrame:
    groups = dict(iter(rows.groupby(column)))
    found = {key: reliability(groups[key]) for key in order if key in groups}
    return pd.DataFrame.from_dict(found, orient="index", columns=_RELIABILITY).rename_axis(column)


def by_compound(study: Study) -> pd.DataFrame:
    """Group the compounds-out rows by each compound that was new in them."""
    rows, table = study.held_out, study.training.table
    members, parts = table.members, [rows[:0].assign(smiles="")]
    for fold, (train, _) in enumerate(study.splits.folds.get("compounds_out", ())):
        own = rows[(rows["split"] == "compounds_out") & (rows["fold"] == fold)]
        new = np.flatnonzero(members[train].sum(axis=0) == 0)
        positions, compounds = members[own["row"].to_numpy()][:, new].nonzero()
        parts.append(own.iloc[positions].assign(smiles=table.compounds[new[compounds]]))
    result = reliability_by(pd.concat(parts, ignore_index=True), "smiles", table.compounds)
    return result.sort_values("mae", ascending=False, kind="stable")


def law(facts: ModelFacts, target: Target) -> str:
    """Return the model's law, and say so if it is not a law of the target itself."""
    if facts.law and facts.target_changes:
        return f"For {facts.response_name(target.name)}: {facts.law}"
    return facts.law


def hold_out(
    description: str, all_rows: pd.DataFrame, is_bound: Mask, study: Study, fit: Equation | None
) -> HoldOut | None:
    """Take the statistics of the hold-out, over the measured rows that got a value."""
    rows = all_rows[~is_bound & np.isfinite(all_rows["prediction"])]
    if not len(rows):
        return None
    q2_loo = fit.statistics["q2_loo"] if fit else None
    y, predicted = rows["observed"], rows["prediction"]
    y_train = study.training.y[~study.training.is_bound].to_numpy()
    lines, held = metrics.golbraikh_tropsha(y, predicted), reliability(rows)
    statistics = {
        "n": len(rows),
        "rmse": held["rmse"],
        "aae": held["mae"],
        "are": metrics.are(y, predicted),
        "q2_f1": metrics.q2_f1(y, predicted, y_train=y_train),
        "q2_f2": metrics.q2_f2(y, predicted),
        "q2_f3": metrics.q2_f3(y, predicted, y_train=y_train),
        "ccc": metrics.ccc(y, predicted),
        "rm2": metrics.rm2(y, predicted),
        "rm2_difference": metrics.rm2_difference(y, predicted),
        "accepted": held["accepted"],
        "coverage": held["coverage"],
    }
    return HoldOut(description, all_rows, statistics | lines._asdict(), lines.criteria(q2_loo))
