"""What X calls its ingredients. The parser keeps only their ids."""

from collections.abc import Iterator

import pandas as pd

from skmix._utils.errors import InputError
from skmix.compounds import canonical_smiles, id_of_name
from skmix.mixtures._columns import find_slots, named_columns
from skmix.mixtures._table import MixturesLike, MixtureTable


def written_names(X: MixturesLike, *, or_smiles: bool = False) -> dict[str, str]:
    """Map the id of each ingredient that has a ``name_k`` to that name, as it is first written.

    With `or_smiles`, the other ingredients get their SMILES as it is first written.

    >>> X = pd.DataFrame({"name_1": ["Resin A"], "smiles_2": ["OCC"], "w_1": [0.4]})
    >>> written_names(X, or_smiles=True)
    {'CCO': 'OCC', '"resin a"': 'Resin A'}
    """
    names: dict[str, str] = {}
    spellings: dict[str, str] = {}
    for smiles, name in _distinct_cells(X):
        try:
            compound = canonical_smiles(smiles) if smiles else id_of_name(name)
        except InputError:  # the parser reads no SMILES whose fraction is zero
            continue
        if name:
            names.setdefault(compound, name)
        elif smiles and or_smiles:
            spellings.setdefault(compound, smiles)
    return spellings | names


def _distinct_cells(X: MixturesLike) -> Iterator[tuple[str, str]]:
    if isinstance(X, MixtureTable):
        return
    columns = named_columns(X, ())
    for k in range(1, find_slots(columns)[0] + 1):
        slot = pd.DataFrame({kind: columns.get(f"{kind}_{k}") for kind in ("smiles", "name")})
        for smiles, name in slot.drop_duplicates().astype(object).to_numpy():
            yield _text(smiles), _text(name)


def _text(cell: object) -> str:
    return "" if pd.isna(cell) else str(cell).strip()
