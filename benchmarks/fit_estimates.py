"""Write the coefficients by which `skmix.handbook.estimates` fills the gaps in the handbook.

Only coefficients are written, and no listed value. Usage: python benchmarks/fit_estimates.py
"""

from collections import Counter
from collections.abc import Iterable

import numpy as np
from chemicals import critical, identifiers, miscdata, phase_change, safety, solubility, viscosity
from numpy.typing import NDArray
from sklearn.cluster import KMeans
from sklearn.model_selection import KFold

from skmix._utils.errors import InputError
from skmix.compounds import profiles
from skmix.handbook._tables import DATA, compounds_named
from skmix.handbook.constants import CONSTANTS, listed_constants
from skmix.handbook.estimates import ESTIMATES, Basis

N_FROM_LARGE_TABLES = 1500  # of each; the small tables are taken whole
N_ELEMENTS, N_GROUPS, N_LANDMARKS = 11, 200, 300
COMMON = 12  # a compound with this many listed constants counts for the centres and spreads
PENALTIES = (0.003, 0.03, 0.3)
COUNT_PENALTY = 30  # times that of the landmarks, since counts extrapolate further
HUBER_WIDTH = 1.5  # in mean absolute errors


def training_compounds() -> list[str]:
    rng = np.random.default_rng(0)
    small = (
        *(critical.critical_data_PinaMartines, critical.critical_data_CRC),
        *(safety.IEC_2010_data, safety.NFPA_2008_data, viscosity.mu_data_VN3),
        solubility.hspipy_data,
    )
    large = (miscdata.CRC_organic_data, phase_change.Tm_ON_data)
    numbers = [cas for table in small for cas in table.index]
    numbers += [cas for table in large for cas in rng.choice(table.index, N_FROM_LARGE_TABLES)]
    found = set()
    for cas in numbers:
        try:
            named = compounds_named(cas if isinstance(cas, str) else identifiers.int_to_CAS(cas))
        except InputError:
            continue
        found |= {compound.smiles for compound in named}
    return sorted(found)


def commonest(keys: Iterable[NDArray], count: int) -> NDArray:
    frequencies = Counter(key for own in keys for key in np.unique(own))
    return np.array([key for key, _ in frequencies.most_common(count)])


def robust_ridge(X: NDArray, y: NDArray, penalties: NDArray) -> NDArray:
    """Minimise Huber's loss, as the tables hold misprints."""
    roots = np.ones(len(y))
    for _ in range(3):
        weighted = X * roots[:, None]
        gram = weighted.T @ weighted + np.diag(penalties)
        coefficients = np.linalg.solve(gram, weighted.T @ (roots * y))
        errors = np.abs(X @ coefficients - y)
        roots = np.maximum(errors / (HUBER_WIDTH * errors.mean()), 1) ** -0.5
    return coefficients


def held_out_error(X: NDArray, y: NDArray, penalties: NDArray) -> float:
    errors = [
        X[test] @ robust_ridge(X[train], y[train], penalties) - y[test]
        for train, test in KFold(3, shuffle=True, random_state=0).split(X)
    ]
    return float(np.abs(np.concatenate(errors)).mean())


def main() -> None:
    compounds = training_compounds()
    listed, found = listed_constants(compounds), profiles(compounds)
    n_listed = np.isfinite(listed).sum(axis=1)
    clusters = KMeans(N_LANDMARKS, random_state=0)
    clusters.fit([own.traits for own in found], sample_weight=n_listed**2)
    basis = Basis(
        commonest((own.elements for own in found), N_ELEMENTS),
        commonest((own.groups for own in found), N_GROUPS),
        clusters.cluster_centers_.astype(np.float32),
    )
    X, common = basis.features(compounds), listed[n_listed >= COMMON]
    centres, spreads = np.nanmean(common, axis=0), np.nanstd(common, axis=0)
    scores = (listed - centres) / spreads
    relative = np.ones(X.shape[1])
    relative[0], relative[1:-N_LANDMARKS] = 0, COUNT_PENALTY
    coefficients, stds = [], []
    for name, column, spread in zip(CONSTANTS, scores.T, spreads, strict=True):
        rows = np.isfinite(column)
        error, penalty = min(
            (held_out_error(X[rows], column[rows], own * relative), own) for own in PENALTIES
        )
        coefficients.append(robust_ridge(X[rows], column[rows], penalty * relative))
        stds.append(error * np.sqrt(np.pi / 2))
        print(f"{name}: {rows.sum()} compounds, penalty {penalty}, MAE {error * spread:.3g}")
    np.savez_compressed(
        str(DATA / ESTIMATES),
        **basis._asdict(),
        coefficients=np.array(coefficients, np.float32).T,
        stds=stds,
        centres=centres,
        spreads=spreads,
        limits=[np.nanmin(scores, axis=0), np.nanmax(scores, axis=0)],
    )


if __name__ == "__main__":
    main()
