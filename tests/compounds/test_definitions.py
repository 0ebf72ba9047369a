import re

import pytest

from skmix import CompoundDescriptors
from skmix.compounds import DESCRIPTOR_FAMILIES, define_descriptor


@pytest.fixture(scope="module")
def fitted():
    return CompoundDescriptors(DESCRIPTOR_FAMILIES).fit(["CCC(=O)OCCO"])


@pytest.fixture(scope="module")
def values(fitted):
    """The numbered descriptors, by the usual names that their definitions end in."""
    usual = (re.search(r"\((\S+)\)$", define_descriptor(name)) for name in fitted.names_)
    row = fitted.transform(["CCC(=O)OCCO"])[0]
    return {name[1]: value for name, value in zip(usual, row, strict=True) if name}


def test_every_descriptor_is_defined(fitted):
    assert [name for name in fitted.names_ + fitted.dropped_ if not define_descriptor(name)] == []


@pytest.mark.parametrize("w", "umvepis")
def test_numbered_descriptors_obey_the_formulas_of_their_names(values, w):
    def total(letter, first):
        return 2 * sum(values[f"{letter}{lag}{w}"] for lag in range(1, 9)) + first

    sizes = [values[f"L{axis}{w}"] for axis in (1, 2, 3)]
    assert values[f"T{w}"] == pytest.approx(sum(sizes), abs=0.003)
    assert values[f"P1{w}"] == pytest.approx(sizes[0] / sum(sizes), abs=0.003)
    assert values[f"HT{w}"] == pytest.approx(total("H", values[f"H0{w}"]), abs=0.02)
    assert values[f"HATS{w}"] == pytest.approx(total("HATS", values[f"HATS0{w}"]), abs=0.02)
    assert values[f"RT{w}"] == pytest.approx(total("R", 0), abs=0.02)
    assert values[f"RT{w}+"] == max(values[f"R{lag}{w}+"] for lag in range(1, 9))
