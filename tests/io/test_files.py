import io
import zipfile

import pandas as pd
import pytest

from skmix.io import ReadOptions, read_mixtures, read_sheet
from skmix.io._reader.cells import grid as limits
from skmix.mixtures import MAX_SLOTS

SAMPLES = {
    "slots": [
        ["Component 1", "Component 2", "wt% 1", "wt% 2", "T (°C)", "FP"],
        ["1,4-dioxane", "water", 40.5, 59.5, -5.25, 299.125],
        ["ethanol", None, 100, None, 20, 286.5],
    ],
    "long": [
        ["Mixture", "Name", "Mass fraction", "T (°C)", "FP"],
        [1, "1,4-dioxane", 0.405, -5.25, 299.125],
        [1, "water", 0.595, -5.25, 299.125],
        [2, "ethanol", 1, 20, 286.5],
    ],
    "wide": [
        ["1,4-dioxane (wt%)", "ethanol (wt%)", "water (wt%)", "T (°C)", "FP"],
        [40.5, None, 59.5, -5.25, 299.125],
        [0, 100, 0, 20, 286.5],
    ],
}
DIOXANE = (40.5 / 88.106) / (40.5 / 88.106 + 59.5 / 18.015)


def as_text(rows, separator=",", decimal=".", quote='"{}"'.format):
    def written(cell):
        if isinstance(cell, str):
            return quote(cell) if separator in cell else cell
        return "" if cell is None else str(cell).replace(".", decimal)

    return "".join(separator.join(map(written, row)) + "\n" for row in rows)


def assert_is_sample(source, **options):
    X, y = read_mixtures(source, "FP", **options)
    assert X.fillna("").to_dict("list") == {
        "smiles_1": ["C1COCCO1", "CCO"],
        "smiles_2": ["O", ""],
        "x_1": pytest.approx([DIOXANE, 1]),
        "x_2": pytest.approx([1 - DIOXANE, 0]),
        "temperature_degC": [-5.25, 20],
    }
    assert y.tolist() == [299.125, 286.5]


@pytest.mark.parametrize("rows", SAMPLES.values(), ids=SAMPLES)
class TestVariantsGiveTheCleanResult:
    @pytest.mark.parametrize("marks", [",.", ";,", ";.", "\t,", "|."])
    def test_separators_and_decimal_marks(self, csv, rows, marks):
        assert_is_sample(csv(as_text(rows, *marks)))

    @pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
    def test_windows_encodings(self, csv, rows, encoding):
        assert_is_sample(csv(as_text(rows).replace("\n", "\r\n"), encoding))

    def test_titles_and_empty_rows(self, csv, rows):
        title = [["Flash points; closed cup"], ["Pressure", 101.3], []]
        assert_is_sample(csv(as_text([*title, *rows[:2], [], [None] * 5, rows[0], *rows[2:]])))

    def test_letter_case_and_stray_spaces(self, csv, rows):
        text = as_text(rows, ";").upper().replace(";", "\u00a0; ").replace("-5", "−5")
        assert_is_sample(csv(text))

    def test_workbook(self, workbook, rows):
        indented = [[None, *row] for row in rows]
        assert_is_sample(workbook(About=[["Measured in May"]], Data=[["Title"], [], *indented]))

    def test_parquet_and_frames(self, tmp_path, rows, frame):
        table = pd.DataFrame(rows[1:], columns=rows[0])
        table.to_parquet(tmp_path / "table.parquet")
        assert_is_sample(tmp_path / "table.parquet")
        assert_is_sample(table if frame is pd.DataFrame else frame(table))


@pytest.mark.parametrize("note", ["α-pinene", "café", "µ", "€ 5 – 6", "水", "Проба", "ß²"])
def test_text_in_utf8_comes_back_as_written(csv, note):
    sheet = read_sheet(csv(f"smiles,note\nC/C=C\\[C@@H](C)C#N,{note}\n"))
    assert sheet.cells["note"][0] == note


def test_another_encoding_can_be_named(csv):
    path = csv("smiles,Вспышка\nCCO,13\n", "cp1251")
    assert read_mixtures(path, "вспышка", encoding="cp1251")[1].tolist() == [13]


def test_a_row_of_units_joins_the_header(csv):
    sheet = read_sheet(csv("smiles,T,FP\n,K,[°C]\nCCO,300,13\n"), ReadOptions(target="FP"))
    assert (sheet.unit, sheet.X.columns[-1]) == ("°C", "temperature_K")


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        (["1,234", "0,5"], {}, [1.234, 0.5]),
        (["1.234", "2"], {}, [1.234, 2]),
        (["1.234,5", "1 234,5"], {}, [1234.5, 1234.5]),
        (["1,234.5", "1e-3"], {}, [1234.5, 0.001]),
        (["1,234", "2"], {"decimal": ","}, [1.234, 2]),
        (["1,234", "2"], {"decimal": "."}, [1234, 2]),
        (["1,234", "2"], {}, None),
        (["1.234", "0,5"], {}, None),
    ],
)
def test_numbers_are_read_only_where_they_have_one_reading(csv, cells, options, expected):
    path = csv("smiles;y\n" + "".join(f"CCO;{cell}\n" for cell in cells))
    if expected:
        assert read_mixtures(path, "y", **options)[1].tolist() == expected
    else:
        with pytest.raises(ValueError, match=r"Row 2.*decimal="):
            read_mixtures(path, "y")


def test_an_unquoted_decimal_comma_does_not_cut_a_number(csv):
    with pytest.raises(ValueError, match="Row 3: there are more cells than headers"):
        read_mixtures(csv("smiles,x,FP\nCCO,1,286.15\nCO,1,284,15\nO,1,300\n"), "FP")


def test_cells_shown_as_percentages_are_read_as_shown(workbook):
    rows = [
        ["smiles_1", "smiles_2", "mol% 1", "LFL"],
        ["C", "CC", 0.005, 0.03125],
        ["C", "CC", 40, 0.03],
    ]
    path = workbook(formats={"C2": "0.0%", "D2": "0.0%", "D3": "0%", "C3": '0"%"'}, Data=rows)
    X, y = read_mixtures(path, "LFL")
    assert (X["x_1"].tolist(), y.tolist()) == (pytest.approx([0.005, 0.4]), [3.125, 3])


def test_of_two_tables_in_a_workbook_one_must_be_chosen(workbook):
    path = workbook(Old=[["smiles", "FP"], ["CCO", 1]], New=SAMPLES["slots"])
    with pytest.raises(ValueError, match=r"'Old', 'New'.*sheet="):
        read_mixtures(path, "FP")
    assert_is_sample(path, sheet="New")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "empty"),
        (b"smiles,FP\n", "no rows"),
        (b'smiles,FP\n"CCO,1\nCO,2\n', "quotation mark"),
        (b"smiles,FP,FP\nCCO,1,2\n", "'FP #1', 'FP #2'"),
        (b"PK\x03\x04 cut short", "not a readable workbook"),
        (b"PAR1 cut short", "damaged"),
        (b"\xd0\xcf\x11\xe0", "not a readable workbook"),
        (b"\x89PNG\r\n\x1a\n\0\0\0", "not a workbook"),
    ],
)
def test_broken_files_are_refused(data, message):
    with pytest.raises(ValueError, match=message):
        read_mixtures(io.BytesIO(data), "FP")


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_ROWS", "MAX_COLUMNS", "MAX_CELLS"])
def test_each_limit_holds_in_each_format(csv, workbook, tmp_path, monkeypatch, limit):
    rows = SAMPLES["long"]
    pd.DataFrame(rows[1:], columns=rows[0]).to_parquet(tmp_path / "table.parquet")
    monkeypatch.setattr(limits, limit, 2)
    for path in (csv(as_text(rows)), workbook(Data=rows), tmp_path / "table.parquet"):
        with pytest.raises(ValueError, match="over the limit of 2 "):
            read_mixtures(path)


def test_a_small_workbook_that_unpacks_to_a_huge_one_is_refused(workbook, monkeypatch):
    path = workbook(Data=SAMPLES["slots"])
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", " " * 2_000_000)
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1_000_000)
    assert path.stat().st_size < 20_000
    with pytest.raises(ValueError, match="bytes when unpacked"):
        read_mixtures(path)


def test_the_number_of_components_is_limited():
    lines = pd.DataFrame({"id": 1, "smiles": "CCO", "x": [1] * (MAX_SLOTS + 1)})
    assert read_mixtures(lines[1:], amounts="parts")[0].shape == (1, 2 * MAX_SLOTS)
    with pytest.raises(ValueError, match="limit of 1,000 components"):
        read_mixtures(lines, amounts="parts")


def test_a_long_column_of_distinct_numbers_keeps_its_gaps_and_faults(csv):
    values = [f"{300 + k / 10_000:.4f}" for k in range(25_000)]
    values[-3:] = ["", "n/a", "high"]
    path = csv("smiles,FP\n" + "".join(f"CCO,{value}\n" for value in values))
    sheet = read_sheet(path, ReadOptions("FP"), lenient=True)
    assert sheet.y.tolist() == [float(value) for value in values[:-3]]
    assert "'high' is not a number" in sheet.problems[-1]
