"""Tables and statistics of held-out rows."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from skmix import metrics
from skmix._folds import SPLITS
from skmix._inspect import ModelFacts
from skmix._utils.types import Mask
from skmix.mixtures import Target, class_counts
from skmix.validation._baselines import Baseline
from skmix.validation._equation import Equation
from skmix.validation._result import MODEL, ClassSummary, HoldOut
from skmix.validation._scoring import ClassScoring, Scoring
from skmix.validation._study import Study

_INDEX = ["split", "predictor"]
_CALIBRATION = ["split", "label", "n", "predicted", "observed"]


def scores(study: Study, baselines: list[Baseline]) -> pd.DataFrame:
    """Pool each predictor's out-of-fold rows by split."""
    records, model_rows, scoring = [], study.held_out, study.scoring
    for split in SPLITS:
        own = model_rows[model_rows["split"] == split]
        predictors = {MODEL: own}
        for name, rows, model_name in baselines:
            predictors[name] = rows = rows[rows["split"] == split]
            if 0 < len(rows) < len(own):
                predictors[model_name] = own[own["row"].isin(rows["row"])]
        records += [
            {"split": split, "predictor": name} | scoring.scores(rows)
            for name, rows in predictors.items()
            if len(rows)
        ]
    columns = [*_INDEX, *scoring.scores(model_rows[:0])]
    return pd.DataFrame(records, columns=columns).set_index(_INDEX)


def comparisons(study: Study, baselines: list[Baseline]) -> pd.DataFrame:
    """Set each baseline's loss beside the model's on the very same rows."""
    scoring = study.scoring
    records = [
        {"split": split, "predictor": name}
        | scoring.scores(own)
        | {f"model_{score}": value for score, value in scoring.scores(same).items()}
        for name, rows, _ in baselines
        for split, own in rows.groupby("split")
        if len(same := study.held_out.merge(own[["split", "row"]]))
    ]
    losses = [f"{whose}{loss}" for loss in scoring.losses for whose in ("", "model_")]
    return pd.DataFrame(records, columns=[*_INDEX, "n", *losses]).set_index(_INDEX)


def reliability(rows: pd.DataFrame, scoring: Scoring) -> dict[str, float]:
    """Say how large the errors are inside and outside the domain, and how the intervals held."""
    sides = {"accepted": rows[rows["in_domain"]], "refused": rows[~rows["in_domain"]]}
    by_side = {side: scoring.scores(own) for side, own in sides.items()}
    return (
        {name: value for name, value in scoring.scores(rows).items() if name != "r2"}
        | {"accepted": rows["in_domain"].mean()}
        | {f"{loss}_{side}": by_side[side][loss] for loss in scoring.losses for side in sides}
        | scoring.intervals(sides["accepted"])
    )


def reliability_by(
    rows: pd.DataFrame, scoring: Scoring, column: str, order: Iterable[str]
) -> pd.DataFrame:
    groups, columns = dict(iter(rows.groupby(column))), list(reliability(rows[:0], scoring))
    found = {key: reliability(groups[key], scoring) for key in order if key in groups}
    return pd.DataFrame.from_dict(found, orient="index", columns=columns).rename_axis(column)


def by_compound(study: Study) -> pd.DataFrame:
    """Group the compounds-out rows by each compound that was new in them."""
    rows, table = study.held_out, study.training.table
    members, parts = table.members, [rows[:0].assign(smiles="")]
    for fold, (train, _) in enumerate(study.splits.folds.get("compounds_out", ())):
        own = rows[(rows["split"] == "compounds_out") & (rows["fold"] == fold)]
        new = np.flatnonzero(members[train].sum(axis=0) == 0)
        positions, compounds = members[own["row"].to_numpy()][:, new].nonzero()
        parts.append(own.iloc[positions].assign(smiles=table.compounds[new[compounds]]))
    rows = pd.concat(parts, ignore_index=True)
    result = reliability_by(rows, study.scoring, "smiles", table.compounds)
    return result.sort_values(study.scoring.losses[-1], ascending=False, kind="stable")


def classes(study: Study) -> ClassSummary | None:
    """Say which classes were confused in each split, and how well the probabilities held."""
    if not isinstance(study.scoring, ClassScoring):
        return None
    counts, confusion, errors, parts = class_counts(study.training.y), {}, {}, []
    for split, rows in study.held_out.groupby("split", sort=False):
        codes = (counts.index.get_indexer(rows[name]) for name in ("observed", "prediction"))
        cells = np.zeros((len(counts), len(counts)), dtype=int)
        np.add.at(cells, tuple(codes), 1)
        axes = counts.index.rename("observed"), counts.index.rename("prediction")
        confusion[str(split)] = pd.DataFrame(cells, *axes)
        parts.append(bins := metrics.calibration_table(rows, counts.index).assign(split=split))
        gaps = (bins["predicted"] - bins["observed"]).abs()
        errors[str(split)] = float(np.average(gaps, weights=bins["n"]))
    calibration = pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()
    return ClassSummary(counts, confusion, calibration.reindex(columns=_CALIBRATION), errors)


def law(facts: ModelFacts, target: Target) -> str:
    """Return the model's law, and say so if it is not a law of the target itself."""
    if facts.law and facts.target_changes:
        return f"For {facts.response_name(target.name)}: {facts.law}"
    return facts.law


def hold_out(
    description: str, all_rows: pd.DataFrame, is_bound: Mask, study: Study, fit: Equation | None
) -> HoldOut | None:
    """Take the statistics of the hold-out, over the measured rows that got a value."""
    if isinstance(study.scoring, ClassScoring):
        return HoldOut(description, all_rows, reliability(all_rows, study.scoring), {})
    rows = all_rows[~is_bound & np.isfinite(all_rows["prediction"])]
    if not len(rows):
        return None
    q2_loo = fit.statistics["q2_loo"] if fit else None
    y, predicted = rows["observed"], rows["prediction"]
    y_train = study.training.y[~study.training.is_bound].to_numpy()
    lines, held = metrics.golbraikh_tropsha(y, predicted), reliability(rows, study.scoring)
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
    if study.scoring.is_skewed:
        statistics["relative_error"] = held["relative_error"]
    return HoldOut(description, all_rows, statistics | lines._asdict(), lines.criteria(q2_loo))
