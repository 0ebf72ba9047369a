"""Activity coefficients by modified UNIFAC (Dortmund), for many liquids at once.

The groups and parameters are those of `thermo`. Interactions depend only on main groups, so the
sums run over those. With Q_im the area of compound i in main group m, q_i = Σ_m Q_im and r_i its
volume:

    ψ_mn = exp(−a_mn/T − b_mn − c_mn T)     θ_m = Σ_i x_i Q_im / Σ_i x_i q_i     s_n = Σ_m θ_m ψ_mn
    f_m = 1 − ln s_m − Σ_n θ_n ψ_mn / s_n    V_i = r_i^¾ / Σ x r^¾    W_i = (r_i/q_i) Σ x q / Σ x r
    ln γ_i = 1 − V_i + ln V_i − 5 q_i (1 − W_i + ln W_i) + Σ_m Q_im (f_m − f_m of pure i)

In every array the liquids are on the last axis.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from rdkit import Chem, rdBase
from scipy.sparse import csr_array

from skmix._utils.records import Record
from skmix._utils.types import Array, Indices, Mask
from skmix.compounds import Costly, cached_map, has_molar_mass
from skmix.handbook._tables import cas_number

_BLOCK_ROWS = 4096  # small enough for the processor's cache


class Groups(Record, frozen=True):
    """A compound as UNIFAC sees it: its volume r, and its area in each main group."""

    volume: float = 0.0
    main_groups: tuple[int, ...] = ()
    areas: tuple[float, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.main_groups)

    @classmethod
    def of(cls, subgroups: dict[int, int]) -> Self:
        """Take the count of each subgroup, by `thermo`'s numbers."""
        from thermo.unifac import DOUFSG

        areas: dict[int, float] = {}
        for number, count in subgroups.items():
            main = DOUFSG[number].main_group_id
            areas[main] = areas.get(main, 0.0) + count * DOUFSG[number].Q
        volume = sum(count * DOUFSG[number].R for number, count in subgroups.items())
        return cls(float(volume), tuple(areas), tuple(areas.values()))


def groups_of(compounds: Iterable[str]) -> list[Groups]:
    """Divide each compound into groups. The result is false where that cannot be done.

    >>> [bool(groups) for groups in groups_of(["CCO", "C[Si](C)(C)C"])]
    [True, False]
    """
    with rdBase.BlockLogs():
        return cached_map(
            Costly("unifac"), compounds, lambda new: (Groups.of(subgroups(key)) for key in new)
        )


def subgroups(compound: str) -> dict[int, int]:
    """Count subgroups: from the Dortmund Data Bank's assignments, or else by matching patterns."""
    from thermo.group_contribution.group_contribution_base import smarts_fragment_priority
    from thermo.unifac import DOUFSG, DOUFSG_SUBGROUPS, UNIFAC_group_assignment_DDBST

    if not has_molar_mass(compound) or "." in compound:
        return {}
    if cas := cas_number(compound):
        counts = UNIFAC_group_assignment_DDBST(cas, "MODIFIED_UNIFAC")
        if counts and counts.keys() <= DOUFSG.keys():
            return counts
    molecule = Chem.MolFromSmiles(compound)
    counts, _, _, success, _ = smarts_fragment_priority(catalog=DOUFSG_SUBGROUPS, rdkitmol=molecule)
    # Some patterns match too much: the lactam's fits camphor, which has no nitrogen.
    atoms = Counter(atom.GetSymbol() for atom in molecule.GetAtoms())
    is_faithful = all(
        atoms[element] == sum(n * DOUFSG[k].atoms.get(element, 0) for k, n in counts.items())
        for element in "NOS"
    )
    return dict(counts) if success and is_faithful else {}


class Interactions(Record, frozen=True):
    """The parameters a, b and c between some main groups.

    Attributes
    ----------
    main_groups : ndarray of int
    fitted : ndarray of shape (3, n_groups, n_groups)
        The published table of 2016, with NaN for the pairs that it lacks.
    completed : ndarray of shape (3, n_groups, n_groups)
        Modified UNIFAC 2.0, which has every pair. The two tables are never mixed in one liquid.
    """

    main_groups: Indices
    fitted: Array
    completed: Array

    @classmethod
    def of(cls, groups: Iterable[Groups], known: Self | None = None) -> Self:
        """Read the parameters that these compounds need, and keep any that are `known`."""
        kept = [] if known is None else known.main_groups.tolist()
        mains = kept + sorted({main for own in groups for main in own.main_groups} - set(kept))
        if known is not None and len(mains) == len(kept):
            return known
        from thermo import unifac

        tables = np.zeros((2, 3, len(mains), len(mains)))
        for table, source in zip(tables, (unifac.DOUFIP2016, unifac.DOUF2IP), strict=True):
            for m, n in zip(*np.nonzero(~np.eye(len(mains), dtype=bool)), strict=True):
                table[:, m, n] = source.get(mains[m], {}).get(mains[n], np.nan)
        if known is not None:
            tables[..., : len(kept), : len(kept)] = known.fitted, known.completed
        return cls(np.array(mains, dtype=np.intp), tables[0], tables[1])


@dataclass(frozen=True)
class Isothermal:
    """Liquids, each at its temperature. What does not depend on composition is worked out."""

    areas: Array
    sizes: Array
    psi: Array
    constant: Array

    def log_gamma(self, x: Array) -> Array:
        """Return ln γ for mole fractions of shape (..., n_components, n_liquids)."""
        q, r, r34 = self.sizes
        mean_q, mean_r, mean_r34 = (np.einsum("...in,in->...n", x, s) for s in self.sizes)
        theta = np.einsum("...in,imn->...mn", x, self.areas) / mean_q[..., None, :]
        s = np.einsum("...mn,mkn->...kn", theta, self.psi)
        f = np.log(s) + np.einsum("...kn,mkn->...mn", theta / s, self.psi)
        ratio = (mean_q / mean_r)[..., None, :]
        mean_r34 = mean_r34[..., None, :]
        result = 5 * (r * ratio - q * np.log(ratio)) - r34 / mean_r34 - np.log(mean_r34)
        return result + self.constant - np.einsum("imn,...mn->...in", self.areas, f)

    def take(self, rows: Indices) -> "Isothermal":
        return Isothermal(*(part.take(rows, axis=-1) for part in vars(self).values()))


@dataclass(frozen=True)
class Liquids:
    """Liquids with equally many components and main groups, though not the same ones.

    Attributes
    ----------
    areas : ndarray of shape (n_components, n_groups, n_liquids)
    sizes : ndarray of shape (3, n_components, n_liquids)
        q, r and r^¾.
    parameters : ndarray of shape (3, n_groups, n_groups, n_liquids)
    constant : ndarray of shape (n_components, n_liquids)
        The terms of ln γ that depend on neither composition nor temperature.
    """

    areas: Array
    sizes: Array
    parameters: Array
    constant: Array

    def at(self, temperature: Array | float) -> Isothermal:
        """Fix the temperature of each liquid, in kelvin."""
        a, b, c = self.parameters
        psi = np.exp(a * (-1 / temperature) - b - c * temperature)
        # For a pure compound, Σ_m Q_im f_m is −Σ_m Q_im ln s_m.
        s = np.einsum("imn,mkn->ikn", self.areas, psi) / self.sizes[0][:, None]
        pure = np.einsum("imn,imn->in", self.areas, np.log(s))
        return Isothermal(self.areas, self.sizes, psi, self.constant + pure)

    def take(self, rows: Indices) -> "Liquids":
        return Liquids(*(part.take(rows, axis=-1) for part in vars(self).values()))


class Block(NamedTuple):
    """Some rows of a matrix of fractions. `entries` finds their components in its ``data``."""

    rows: Indices
    entries: Indices
    liquids: Liquids
    is_completed: Mask


def blocks(
    fractions: csr_array,
    groups: Sequence[Groups],
    interactions: Interactions,
    *,
    always_completed: bool = False,
) -> Iterator[Block]:
    """Sort rows into blocks of one shape. Empty rows, and those that lack groups, are in none."""
    position = {main: k for k, main in enumerate(interactions.main_groups.tolist())}
    areas, bits = np.zeros((len(groups), len(position))), np.zeros(len(groups), dtype=np.uint64)
    for k, own in enumerate(groups):
        columns = [position[main] for main in own.main_groups]
        areas[k, columns], bits[k] = own.areas, sum(1 << column for column in columns)
    q, r = areas.sum(axis=1), np.array([own.volume for own in groups])
    with np.errstate(divide="ignore", invalid="ignore"):
        constant = 1 + 0.75 * np.log(r) - 5 * q * (1 + np.log(r / q)) + q
    sizes = np.array([q, r, r**0.75])

    lengths = np.where(fractions @ (bits == 0) > 0, 0, np.diff(fractions.indptr))
    for length in np.flatnonzero(np.bincount(lengths)[1:]) + 1:
        rows = np.flatnonzero(lengths == length)
        entries = fractions.indptr[rows] + np.arange(length)[:, None]
        slots = fractions.indices[entries].astype(np.intp)
        kinds, masks = pd.factorize(np.bitwise_or.reduce(bits[slots], axis=0))
        holds = (masks[:, None] >> np.arange(len(position), dtype=np.uint64)) % 2 == 1
        widths = holds.sum(axis=1)
        for width in np.unique(widths):
            local = np.argsort(~holds, axis=1, kind="stable")[:, :width].T
            fitted = interactions.fitted[:, local[:, None], local]
            is_completed = np.isnan(fitted.sum(axis=(0, 1, 2))) | always_completed
            completed = interactions.completed[:, local[:, None], local]
            parameters = np.where(is_completed, completed, fitted)
            alike = np.flatnonzero(widths[kinds] == width)
            for start in range(0, len(alike), _BLOCK_ROWS):
                part = alike[start : start + _BLOCK_ROWS]
                kind, slot = kinds[part], slots.take(part, axis=1)
                liquids = Liquids(
                    areas.take(slot[:, None] * len(position) + local.take(kind, axis=1)),
                    sizes.take(slot, axis=1),
                    parameters.take(kind, axis=-1),
                    constant[slot],
                )
                yield Block(rows[part], entries.take(part, axis=1), liquids, is_completed[kind])


def log_activity_coefficients(
    fractions: csr_array,
    groups: Sequence[Groups],
    temperature: Array | float = 298.15,
    *,
    interactions: Interactions | None = None,
    always_completed: bool = False,
) -> Array:
    """Return ln γ for each stored mole fraction; NaN in rows where a compound has no groups.

    Parameters
    ----------
    fractions : csr_array of shape (n_rows, n_compounds)
    groups : sequence of Groups
        One for each column, from `groups_of`.
    temperature : float or ndarray of shape (n_rows,), default=298.15
        In kelvin.
    interactions : Interactions, default=None
        Parameters that were read before, which take precedence.
    always_completed : bool, default=False
        Use modified UNIFAC 2.0 throughout, and not only where the table of 2016 has a gap.

    Examples
    --------
    >>> groups = groups_of(["CCO", "O"])
    >>> np.exp(log_activity_coefficients(csr_array([[0.1, 0.9]]), groups)).round(4)
    array([3.0415, 1.0233])
    """
    result = np.full(fractions.nnz, np.nan)
    temperatures = np.broadcast_to(temperature, fractions.shape[0])
    interactions = Interactions.of(groups, interactions)
    for block in blocks(fractions, groups, interactions, always_completed=always_completed):
        liquids = block.liquids.at(temperatures[block.rows])
        result[block.entries] = liquids.log_gamma(fractions.data[block.entries])
    return result
