"""Which atoms a drawing highlights."""

from xml.etree import ElementTree

import pytest
from hypothesis import given

from skmix.features import SimplexTransformer
from tests.support import SOLVENTS, as_frame, blends, mixture_rows

SVG = "{http://www.w3.org/2000/svg}"


def highlighted(drawing):
    """List the highlighted atoms of each compound, numbered as in its canonical SMILES."""
    return [
        sorted({int(shape.get("class").removeprefix("atom-")) for shape in panel if is_disc(shape)})
        for panel in ElementTree.fromstring(drawing).iter(f"{SVG}g")
    ]


def is_disc(shape):
    # An atom in two colours is drawn as wedges.
    is_round = shape.tag == f"{SVG}ellipse" or shape.get("d", "").count("L") > 10
    return is_round and "style" in shape.attrib and shape.get("class", "").startswith("atom-")


@pytest.mark.parametrize(
    ("name", "mixture", "atoms"),
    [
        ("|S|n|||4|||elm|C-C(-C)=O", "CCC(C)=O", [[1, 2, 3, 4]]),
        # The carbon bonded to C-C-O is not a separate piece.
        ("|S|n|||4|||elm|C.C-C-O", ["CCCCO", "CCO"], [[0, 2, 3, 4], []]),
        ("|M|n|||4|||elm|C-C.C=O", ["CCO", "CC(C)=O"], [[0, 1], [1, 3]]),
        ("|M|n|||4|||elm|C-C.C=O", "CC(C)=O", [[]]),
        ("|M|n|||4|||HB|A=I-I.D", ["O", "CC=O", "CCC"], [[0], [0, 1, 2], []]),
        ("simplex__|M|n|||4|||elm|C-C~C.O", ["Cc1ccccc1", "O"], [[0, 1, 2, 6], [0]]),
        ("|S|n|||4|||elm|C-C-C-O", "[2H]OCCC", [[1, 2, 3, 4]]),
        ("|S|n|||4|||elm|C.C.C.C", "CCCCCCC", [[0, 2, 4, 6]]),
    ],
)
def test_only_the_atoms_that_count_are_highlighted(name, mixture, atoms):
    assert highlighted(SimplexTransformer().draw(name, mixture)) == atoms


@given(mixture_rows(SOLVENTS, max_rows=1, max_components=3))
def test_a_drawing_has_highlights_exactly_where_the_column_has_a_value(rows):
    transformer, X = SimplexTransformer().fit(blends(SOLVENTS)), as_frame(rows)
    names, values = transformer.get_feature_names_out(), transformer.transform(X)[0]
    for column in {values.argmax(), values.argmin(), int(values.sum() * 100) % len(values)}:
        drawing = transformer.draw(names[column], X.iloc[0])
        assert any(highlighted(drawing)) == (values[column] > 0) == ("not occur" not in drawing)


def test_a_name_stays_text_and_a_notebook_gets_the_picture():
    name = "<b>&|S|n|||4|||elm|C-C-C-O"
    drawing = SimplexTransformer().draw(name, blends().iloc[[5]])
    assert ElementTree.fromstring(drawing._repr_svg_()).find(f"{SVG}text").text == name


@pytest.mark.parametrize(
    ("name", "mixture", "message"),
    [
        ("temperature", "CCO", "not the name of a simplex"),
        ("|S|n|||4|||elm|C-C", "CCO", "not the name of a simplex"),
        ("|S|n|||4|||none|A-A-A-A", "CCO", "not counted with labelings"),
        ("|S|n|||4|||elm|C-C-C-O", "C1CC", "not a readable SMILES"),
        ("|S|n|||4|||elm|C-C-C-O", blends(), "one mixture"),
    ],
)
def test_bad_requests_are_refused(name, mixture, message):
    with pytest.raises(ValueError, match=message):
        SimplexTransformer().draw(name, mixture)
