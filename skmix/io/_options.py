"""How a file is read."""

KINDS = ("smiles", "name", "cas", "inchi")
BASES = ("mole", "mass", "liquid_volume", "gas_volume")
