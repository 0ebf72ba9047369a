"""Read the embedded tables."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import Bunch

from skmix._utils.errors import InputError
from skmix.compounds import id_of_name

_FOLDER = Path(__file__).parent / "data"
_FAULTS = {
    "lfl_vol_pct": {"lfl_wrong", "lfl_doubtful"},
    "ufl_vol_pct": {"ufl_doubtful"},
    "ait_K": {"ait_below_flash_point", "ait_doubtful"},
    "flash_point_K": {"flash_above_boiling_point", "flash_doubtful"},
}
_SHAMPOO_TARGETS = ["stable", "turbidity_NTU", "viscosity_class", "rheology_type"]


def load_flash_point(return_X_y: bool = False) -> Any:
    """Load 366 flash points of binary liquid blends and their 21 pure compounds.

    Parameters
    ----------
    return_X_y : bool, default=False
        Return ``(data, target)`` instead of a Bunch.

    Returns
    -------
    Bunch
        ``data`` is the mixture table and ``target`` the flash point in kelvin. ``frame`` holds
        every column, ``flags`` says what is doubtful about each row (``""`` for nothing), and
        ``names`` maps SMILES to names. ``DESCR`` gives the credit, the licence and the meaning of
        the flags, and ``path`` is the CSV file.

    See Also
    --------
    load_pure_flammability : Flash points and limits of pure substances.

    Examples
    --------
    >>> X, y = load_flash_point(return_X_y=True)
    >>> X.columns.tolist(), y.name
    (['smiles_1', 'smiles_2', 'x_1', 'x_2'], 'flash_point_K')
    """
    frame = _read("flash_point").fillna({"x_2": 0.0})
    return _bundle("flash_point", frame, frame["flash_point_K"], return_X_y)


def load_pure_flammability(return_X_y: bool = False, *, target: str | None = None) -> Any:
    """Load handbook flammability data of 603 pure substances.

    Parameters
    ----------
    return_X_y : bool, default=False
        Return ``(data, target)`` instead of a Bunch.
    target : "lfl_vol_pct", "ufl_vol_pct", "ait_K" or "flash_point_K", default=None
        Load one property as a Series, and only the rows that have it, ready for ``fit``. None
        loads all four as a frame, with NaN where unknown.

    Returns
    -------
    Bunch
        As for `load_flash_point`. Values that are known to be wrong count as unknown in
        ``target``; only ``frame`` has them, beside their flag.

    See Also
    --------
    load_flash_point : Flash points of blends.

    Examples
    --------
    >>> X, y = load_pure_flammability(return_X_y=True, target="lfl_vol_pct")
    >>> y[X["smiles_1"] == "C"].item()
    4.4
    """
    frame = _read("pure_flammability")
    flags = frame["flag"].str.split(";")
    values = pd.DataFrame(
        {name: frame[name].where(flags.map(faults.isdisjoint)) for name, faults in _FAULTS.items()}
    ).where(flags.map({"other_compound"}.isdisjoint), axis=0)
    return _bundle("pure_flammability", *_rows_with(target, frame, values), return_X_y)


def load_shampoo(return_X_y: bool = False, *, target: str | None = None) -> Any:
    """Load 822 shampoos of 18 trade-name ingredients in water, with four results.

    Parameters
    ----------
    return_X_y : bool, default=False
        Return ``(data, target)`` instead of a Bunch.
    target : "stable", "turbidity_NTU", "viscosity_class" or "rheology_type", default=None
        Load one result as a Series, and only the rows that have it, ready for ``fit``. None loads
        all four as a frame with gaps: the last three were measured on stable shampoos only.

    Returns
    -------
    Bunch
        As for `load_flash_point`, with ``name_k`` and mass fractions ``w_k`` in ``data``. Only
        water has a structure. ``ingredients`` gives each name's ``role`` (surfactant,
        polyelectrolyte, thickener or solvent) and ``density`` in g/mL. ``path`` is a CSV file with
        a column for each ingredient, as a formulator keeps it.

    See Also
    --------
    skmix.MixtureClassifier : Predicts which are stable.

    Examples
    --------
    >>> X, y = load_shampoo(return_X_y=True, target="stable")
    >>> len(X), int(y.sum())
    (822, 302)
    >>> load_shampoo().ingredients.loc["Arlypon F", "role"]
    'thickener'
    """
    sheet = pd.read_csv(_FOLDER / "shampoo" / "data.csv")
    ingredients = pd.read_csv(_FOLDER / "shampoo" / "ingredients.csv", index_col="name")
    amounts = sheet[ingredients.index + " (wt%)"]
    slots = _in_slots(amounts.to_numpy() / 100, ingredients.index)
    frame = pd.concat([slots, sheet.drop(columns=amounts.columns)], axis=1).assign(flag="")
    bunch = _bundle("shampoo", *_rows_with(target, frame, frame[_SHAMPOO_TARGETS]), return_X_y)
    if not return_X_y:
        names = {id_of_name(name): name for name in ingredients.index.drop("Water")}
        bunch.update(ingredients=ingredients, names=bunch.names | names)
    return bunch


def _in_slots(fractions: np.ndarray, names: pd.Index) -> pd.DataFrame:
    """Turn a column for each ingredient into ``name_k``, ``smiles_k`` and ``w_k``."""
    n_slots = np.count_nonzero(fractions, axis=1).max()
    order = np.argsort(fractions == 0, axis=1, kind="stable")[:, :n_slots]
    shares = pd.DataFrame(np.take_along_axis(fractions, order, axis=1))
    named = pd.DataFrame(names.to_numpy(object)[order]).where(shares > 0)
    blocks = {"name": named, "smiles": named.map({"Water": "O"}.get), "w": shares.round(4)}
    return pd.DataFrame(
        {f"{kind}_{k + 1}": block[k] for kind, block in blocks.items() for k in range(n_slots)}
    )


def _rows_with(
    target: str | None, frame: pd.DataFrame, values: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame | pd.Series]:
    if target is None:
        return frame, values
    if target not in values:
        raise InputError(f"target must be one of {list(values)} or None, got {target!r}.")
    known = values[target].notna()
    return frame[known].reset_index(drop=True), values[target][known].reset_index(drop=True)


def _read(name: str) -> pd.DataFrame:
    return pd.read_csv(_FOLDER / name / "data.csv").fillna({"flag": ""}).astype({"x_1": float})


def _bundle(name: str, frame: pd.DataFrame, target: Any, return_X_y: bool) -> Any:
    kinds = "name|smiles|w" if "w_1" in frame else "smiles|x"  # trade products need their names
    data = frame.filter(regex=rf"^({kinds})_\d$").copy()
    if return_X_y:
        return data, target.copy()
    smiles, names = (frame.filter(like=kind).to_numpy().ravel() for kind in ("smiles_", "name_"))
    return Bunch(
        data=data,
        target=target.copy(),
        frame=frame,
        flags=frame["flag"].copy(),
        names=pd.Series(names, index=smiles)[pd.notna(smiles)].dropna().to_dict(),
        DESCR=(_FOLDER / name / "DESCR.md").read_text(encoding="utf-8"),
        path=_FOLDER / name / "data.csv",
    )
