"""Values of options that the library and the command line both offer. Nothing heavy is imported."""

KINDS = ("smiles", "name", "cas", "inchi")
BASES = ("mole", "mass", "liquid_volume", "gas_volume")
SHUFFLES = ("rows", "mixtures", "compounds")
PROPERTIES = ("flash_point", "lower_limit", "upper_limit", "auto_ignition", "class", "other")
