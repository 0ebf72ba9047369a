"""``skmix design``: rank blends with a saved model, in the names and basis of its training file."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from skmix.design import design_blends
from skmix.domain import ApplicabilityDomain
from skmix.io import ReadOptions, SavedModel, read_names
from skmix.io._amounts import liquid_densities
from skmix.io._lookups import read_densities
from skmix.io._names import NameTable
from skmix.workflows._names import resolve_singly


@dataclass(frozen=True)
class Design:
    """Ranked blends, with the basis of their amounts and each candidate's SMILES by name."""

    blends: pd.DataFrame
    basis: str
    candidates: dict[str, str]


def design_with(
    saved: SavedModel,
    compounds: Sequence[str] = (),
    reading: ReadOptions | None = None,
    *,
    amount_of: str | None = None,
    bounds: Sequence[tuple[str, tuple[float, float]]] = (),
    **options: Any,
) -> Design:
    """Resolve the user's names, and call `design_blends` with the other `options`.

    Parameters
    ----------
    saved : SavedModel
    compounds : list of str, default=()
        The candidates; none stands for the training compounds. A compound in `amount_of` or
        `bounds` is a candidate too.
    reading : ReadOptions, default=None
        A basis, a kind of identifier, names and densities that go before the training file's.
    """
    model, given, record = saved.model, reading or ReadOptions(), saved.reading or ReadOptions()
    if not isinstance(model, ApplicabilityDomain) or model.training_ is None:
        raise ValueError(
            "Design needs a model of mixtures that was fitted inside an ApplicabilityDomain."
        )
    names = {smiles: smiles for smiles in model.training_.compounds if record.kind == "smiles"}
    names |= {name: smiles for smiles, name in saved.names.items()}
    names |= read_names(record.names) | read_names(given.names)
    texts = [*compounds, *(text for text, _ in bounds), *([] if amount_of is None else [amount_of])]
    smiles_of = {k: v.smiles for k, v in resolve_singly(texts, given.kind, names).items()}

    labels = {} if compounds else {s: saved.names.get(s, s) for s in model.training_.compounds}
    for text, smiles in smiles_of.items():
        labels.setdefault(smiles, saved.names.get(smiles, text) if text == smiles else text)
    candidates: dict[str, str] = {}
    for smiles, name in labels.items():
        candidates[f"{name} ({smiles})" if name in candidates else name] = smiles
    name_of = {smiles: name for name, smiles in candidates.items()}
    limits = {name_of[smiles_of[text]]: bound for text, bound in bounds}
    if len(limits) < len(bounds):
        raise ValueError("A compound has more than one bound. Give each as one LOW:HIGH.")

    basis, densities = given.basis or record.basis or "mole", None
    if basis == "liquid_volume":
        tables = (read_densities(source.densities, NameTable(names)) for source in (record, given))
        known = liquid_densities(labels, {k: v for table in tables for k, v in table.items()})
        densities = {name_of[smiles]: density for smiles, density in known.items()}
    blends = design_blends(
        model,
        candidates,
        amount_of=None if amount_of is None else name_of[smiles_of[amount_of]],
        bounds=limits,
        basis=basis,
        densities=densities,
        **options,
    )
    return Design(blends, basis, candidates)
