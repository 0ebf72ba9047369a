"""What each mixture descriptor is, in words."""

from collections.abc import Iterable, Sequence
from itertools import chain
from string import ascii_uppercase

import pandas as pd
from sklearn.base import BaseEstimator

from skmix._inspect import fitted_parts
from skmix.compounds import CompoundDescriptors, define_descriptor
from skmix.features._compound_features import Source
from skmix.features._mixing import MixingRuleTransformer
from skmix.features.simplex import SimplexTransformer, read_name
from skmix.mixtures import MixtureTable

# Each rule for a pair and for N compounds, with fractions x and the pure compounds' descriptor d.
_FORMULAS = {
    "fmol_sum": ("x₁d₁ + x₂d₂", "Σ xᵢdᵢ"),
    "norm_cont": ("√((x₁d₁)² + (x₂d₂)²)", "√Σ (xᵢdᵢ)²"),
    "fmol_diff": ("|x₁d₁ − x₂d₂|", "Σ xᵢxⱼ |xᵢdᵢ − xⱼdⱼ| / Σ xᵢxⱼ over pairs"),
    "sqr_fmol": ("x₁²d₁ + x₂²d₂", "Σ xᵢ²dᵢ"),
    "root_fmol": ("d₁√x₁ + d₂√x₂", "Σ dᵢ√xᵢ"),
    "sqr_fmol_sum": ("(x₁d₁ + x₂d₂)²", "(Σ xᵢdᵢ)²"),
    "mol_dev": ("(1 − |x₁ − x₂|) |d₁ − d₂|", "Σ 2 min(xᵢ, xⱼ) |dᵢ − dⱼ| over pairs"),
    "sqr_mol_dev": ("(1 − (x₁ − x₂)²) |d₁ − d₂|", "Σ 4 xᵢxⱼ |dᵢ − dⱼ| over pairs"),
    "mol_dev_sqr": ("(1 − |x₁ − x₂|)² |d₁ − d₂|", "Σ 4 min(xᵢ, xⱼ)² |dᵢ − dⱼ| over pairs"),
    "cent": ("(d₁ + d₂)/2", "mean of dᵢ"),
    "sqr_diff": ("(d₁ − d₂)²", "mean of (dᵢ − dⱼ)² over pairs"),
    "abs_diff": ("|d₁ − d₂|", "mean of |dᵢ − dⱼ| over pairs"),
}
_CONDITION = "a condition of the measurement, from the data"
_SIMPLEX_WEIGHTS = {
    "fraction": "each compound's count weighted by its mole fraction",
    "unweighted": "summed over the compounds",
    "double_min": "each pair's count weighted by twice the smaller of its mole fractions",
    "product": "each pair's count weighted by the product of its mole fractions",
}
_LABELS = {
    "elm": "element",
    "none": "no property (all are A)",
    "HB": "hydrogen bonding (D donor, A acceptor, AD both, I neither)",
    "CHARGE": "Gasteiger charge",
    "LOGP": "contribution to log P",
    "REFRACTIVITY": "contribution to molar refractivity",
}


def rule_formulas(table: MixtureTable) -> dict[str, str]:
    """Write each mixing rule as Pan et al. do for a pair, unless some row has more compounds."""
    has_more = table.n_components.max(initial=0) > 2
    return {rule: general if has_more else pair for rule, (pair, general) in _FORMULAS.items()}


def define_features(
    featurizer: BaseEstimator | None, names: Iterable[str], table: MixtureTable
) -> list[str]:
    """Say what some columns of a fitted featurizer are, for the mixtures in `table`.

    >>> from skmix.mixtures import parse_mixtures
    >>> table = parse_mixtures([["CO", "O", 0.5, 0.5]])
    >>> define_features(MixingRuleTransformer("cent").fit(table), ["cent__MolWt"], table)
    ['(d₁ + d₂)/2, with d = molar mass']
    """
    if isinstance(featurizer, MixingRuleTransformer):
        return list(map(_mixed(featurizer, table).__getitem__, names))
    if isinstance(featurizer, SimplexTransformer):
        return [_simplex(featurizer, name) for name in names]
    return [f"computed by {type(featurizer).__name__}" for _ in names]


def before_mixing(
    mixer: MixingRuleTransformer, names: Iterable[str], compounds: Sequence[str]
) -> pd.DataFrame:
    """Return the compounds' own descriptors behind some columns of a fitted mixer.

    >>> mixer = MixingRuleTransformer("cent").fit([["CO", "O", 0.5, 0.5]])
    >>> before_mixing(mixer, ["cent__MolWt"], ["O"])
        MolWt
    O  18.015
    """
    own, n_blocks = mixer.descriptor_names_, len(mixer.rules_) + len(mixer.schema_.solute_names)
    behind = dict(zip(mixer.get_feature_names_out(), own * n_blocks, strict=False))
    wanted = dict.fromkeys(behind[name] for name in names if name in behind)
    return pd.DataFrame(mixer.features_.transform(compounds), compounds, own)[list(wanted)]


def _mixed(mixer: MixingRuleTransformer, table: MixtureTable) -> dict[str, str]:
    of_compounds = dict(chain.from_iterable(map(_of_compounds, mixer.features_.sources_)))
    blocks = [rule_formulas(table)[rule] for rule in mixer.rules_]
    blocks += [f"d of the compound in {column}" for column in mixer.schema_.solute_names]
    own = [of_compounds[name] for name in mixer.descriptor_names_]
    texts = [f"{block}, with d = {text}" for block in blocks for text in own]
    texts += [f"1 where {level}, else 0" for level in mixer.schema_.indicator_names]
    texts += [_CONDITION] * len(mixer.condition_names_)
    return dict(zip(mixer.get_feature_names_out(), texts, strict=True))


def _of_compounds(source: Source) -> list[tuple[str, str]]:
    """Define a source's descriptors. A user's column may share its name with one of ours."""
    names, transformer = source.table.columns, source.transformer
    if transformer is None:
        return [(name, f"your own descriptor {name}") for name in names]
    is_ours = any(isinstance(part, CompoundDescriptors) for part in fitted_parts(transformer))
    other = f"as {type(transformer).__name__} computes it"
    return [(name, (is_ours and define_descriptor(name)) or f"{name}, {other}") for name in names]


def _simplex(simplexes: SimplexTransformer, name: str) -> str:
    if (column := read_name(name)) is None:
        return _CONDITION
    fragments, weights, pieces = simplexes.fragments_, simplexes.weights_, column.pieces
    if column.kind == "M":
        what = f"{' with '.join(pieces)}, each piece in another molecule"
        weight = _SIMPLEX_WEIGHTS[weights.mixture_rule]
    else:
        apart = ", not bonded to each other" if len(pieces) > 1 else ""
        what = f"{' with '.join(pieces)}{apart}, within one molecule"
        weight = _SIMPLEX_WEIGHTS[weights.single_rule]
    labels = _LABELS[column.labeling]
    if edges := fragments.bin_edges[fragments.labelings.index(column.labeling)]:
        labels += f" ({_bins(edges)})"
    return f"number of fragments {what}, {weight}; atoms are labelled by {labels}"


def _bins(edges: Sequence[float]) -> str:
    """Write the bins of a labeling.

    >>> _bins([1.5, 3])
    'A ≤ 1.5 < B ≤ 3 < C'
    """
    above = zip(edges, ascii_uppercase[1:], strict=False)
    return "A" + "".join(f" ≤ {edge:g} < {label}" for edge, label in above)
