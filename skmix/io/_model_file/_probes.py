"""Rows whose outputs are stored with a model, to notice when a library computes them otherwise."""

from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from skmix._inspect import describe, fitted_parts, table_holders
from skmix._utils.arrays import as_dense
from skmix._utils.errors import InputError
from skmix._utils.quiet import quietly
from skmix._utils.types import Array
from skmix.compounds import canonical_smiles
from skmix.domain import ApplicabilityDomain
from skmix.features import CompoundFeatures
from skmix.mixtures import MixtureTable, Probe, TableSchema, parse_mixtures

_TOLERANCE = 1e-6
# Descriptors of training compounds are stored, so only a new compound reveals a changed RDKit.
# These cover the common elements and rings. A physical model is tried on listed compounds, which
# spares it its slow estimates. Any other is tried on unlisted ones, so that it opens no handbook.
_LISTED = (
    *("C=CC(=O)OCC", "Clc1ccccc1", "C1COCCN1", "C1CCSC1", "O=Cc1ccco1", "ClCCCl", "C=CC#N"),
    *("c1ccsc1", "OC1CCCCC1", "c1ccncc1", "CN(C)C=O", "Nc1ccccc1"),
)
_UNLISTED = ("CCCC(C)C(=O)OCC=C", "CCCC(O)c1ccccc1CC", "CNC(=O)c1ccc(Cl)nc1", "FC(F)(F)C1CCSC(N)C1")
_N_NEW_BLENDS = 2
_ASSESSED = ("prediction", "lower", "upper", "leverage")
_DESCRIPTORS = "descriptors"
_ANY_CONDITION = 300.0


def take_probes(model: Any) -> list[Probe]:
    """Record the outputs for a few training rows, and for blends of compounds that are new."""
    schemas = (part.schema_ for part in fitted_parts(model) if hasattr(part, "schema_"))
    if (schema := next(schemas, None)) is None:
        return []
    is_physical = any(
        describe(own).physics for own in fitted_parts(model) if hasattr(own, "predict")
    )
    compounds = _LISTED + _UNLISTED if is_physical else _UNLISTED + _LISTED
    candidates = [(_new_blends(schema, compounds), True)]
    if schema.examples is not None:
        candidates.insert(0, (schema.examples, False))
    probes = []
    for rows, is_new in candidates:
        with suppress(InputError):  # such as an equation for ten gases
            probes.append(Probe(rows, _outputs(model, rows, is_new), is_new))
    return probes


def _new_blends(schema: TableSchema, compounds: tuple[str, ...]) -> MixtureTable:
    """Pair compounds that training lacks, at the conditions of a training row if one is stored."""
    known = set(schema.compounds)
    new = sorted(compounds, key=lambda smiles: canonical_smiles(smiles) in known)
    blends = parse_mixtures([[*new[2 * k : 2 * k + 2], 0.4, 0.6] for k in range(_N_NEW_BLENDS)])
    if schema.examples is None:
        conditions = np.full((len(blends), len(schema.condition_names)), _ANY_CONDITION)
        return replace(blends, conditions=conditions, condition_names=schema.condition_names)
    first = np.zeros(len(blends), dtype=np.intp)
    example = schema.examples.take(first)
    return replace(
        blends,
        conditions=example.conditions,
        condition_names=example.condition_names,
        categories=example.categories,
        solutes=dict.fromkeys(example.solutes, first),
    )


def _with_stand_ins(model: Any, rows: MixtureTable) -> Any:
    """Return a copy whose tables give the compounds of `rows` the values of a listed compound.

    A model with tables would refuse a new compound, though it computes descriptors for it too.
    """
    tables = [table for holder in table_holders(model) for table in holder.tables]
    if all(table.has(rows.compounds).all() for table in tables):
        return model
    for holder in table_holders(model := deepcopy(model)):
        for table in filter(len, holder.tables):
            values = table.to_frame().iloc[np.zeros(len(rows.compounds), dtype=np.intp)]
            for name in table.condition_names:
                values[name] = rows.conditions[0, rows.condition_names.index(name)]
            holder.add_compounds(values.set_axis(rows.compounds)[~table.has(rows.compounds)])
    return model


def change_in(model: Any, probe: Probe) -> str:
    """Describe the first of a probe's outputs that has changed; ``""`` if none has."""
    try:
        found = _outputs(model, probe.rows, probe.is_new)
    except InputError as error:
        return str(error).rstrip(".")
    scale = np.abs(np.nan_to_num(next(iter(probe.outputs.values())), posinf=0)).max(initial=0)
    for name, then in probe.outputs.items():
        now = found[name]
        floor = _TOLERANCE * (1 if name == _DESCRIPTORS else scale)
        is_same = np.isclose(now, then, _TOLERANCE, floor, equal_nan=True)
        if not is_same.all():
            return f"{then[~is_same][0]:.7g} has become {now[~is_same][0]:.7g}"
    return ""


def _outputs(model: Any, rows: MixtureTable, is_new: bool) -> dict[str, Array]:
    with quietly():
        if not is_new:
            return _answers(model, rows.to_frame())
        if isinstance(model, ApplicabilityDomain):
            model = model.estimator_  # the domain would first describe every training compound
        answers = _answers(_with_stand_ins(model, rows), rows.to_frame())
        return answers | _descriptors(model, rows.compounds.tolist())


def _answers(model: Any, X: pd.DataFrame) -> dict[str, Array]:
    if hasattr(model, "predict_proba"):
        return {"probability": model.predict_proba(X)}
    if hasattr(model, "assess"):
        assessed = model.assess(X)
        return {name: assessed[name].to_numpy(float) for name in _ASSESSED if name in assessed}
    if not hasattr(model, "predict"):
        return {"features": as_dense(model.transform(X))}
    answers = {"prediction": model.predict(X)}
    if with_std := describe(model).predict_with_std:
        answers["std"] = with_std(X)[1]
    return answers


def _descriptors(model: Any, compounds: list[str]) -> dict[str, Array]:
    """Return the computed descriptors, to which a kernel does not respond far from its data.

    An equation does respond, and only to the few that it uses.
    """
    parts = list(fitted_parts(model))
    if any(describe(part).equation for part in parts if hasattr(part, "predict")):
        return {}
    sources = [s for part in parts if isinstance(part, CompoundFeatures) for s in part.sources_]
    values = [source.values(compounds) for source in sources if source.transformer is not None]
    return {_DESCRIPTORS: np.hstack(values)} if values else {}
