"""One molecule at a time: parsing, conformers and descriptors."""

from skmix.compounds._amounts import moles_per_unit
from skmix.compounds._cache import cached_map, clear_cache
from skmix.compounds._conformer import adopt_conformers, find_conformers, known_conformers
from skmix.compounds._definitions import define_descriptor
from skmix.compounds._descriptors import (
    DESCRIPTOR_FAMILIES,
    CompoundDescriptors,
    descriptors_as_written,
    needs_conformers,
)
from skmix.compounds._environments import outlines
from skmix.compounds._fingerprints import FINGERPRINT_SIZE, TRAITS, profiles
from skmix.compounds._identity import folded, has_molar_mass, has_structure, id_of_name, name_of_id
from skmix.compounds._inchi import smiles_of_inchi
from skmix.compounds._parsing import MAX_ATOMS, canonical_smiles
from skmix.compounds._polymers import molecule_of
from skmix.compounds._undefined import (
    UNDEFINED_DESCRIPTOR,
    UndefinedDescriptorWarning,
    describe_undefined,
    fill_in,
    fill_values,
)

__all__ = [
    "DESCRIPTOR_FAMILIES",
    "FINGERPRINT_SIZE",
    "MAX_ATOMS",
    "TRAITS",
    "UNDEFINED_DESCRIPTOR",
    "CompoundDescriptors",
    "UndefinedDescriptorWarning",
    "adopt_conformers",
    "cached_map",
    "canonical_smiles",
    "clear_cache",
    "define_descriptor",
    "describe_undefined",
    "descriptors_as_written",
    "fill_in",
    "fill_values",
    "find_conformers",
    "folded",
    "has_molar_mass",
    "has_structure",
    "id_of_name",
    "known_conformers",
    "molecule_of",
    "moles_per_unit",
    "name_of_id",
    "needs_conformers",
    "outlines",
    "profiles",
    "smiles_of_inchi",
]
