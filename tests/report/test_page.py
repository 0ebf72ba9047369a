import itertools
import re
from dataclasses import replace
from functools import cache
from html.parser import HTMLParser
from pathlib import Path
from tempfile import TemporaryDirectory

import matplotlib
import matplotlib.style
import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text
from sklearn.compose import make_column_transformer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from skmix import MixingRuleTransformer, validate, write_report
from skmix.plots.style import house_style
from skmix.report import _figures, _structures
from skmix.report._contents import Contents
from skmix.validation import Labels
from tests.report import studies
from tests.support import blends


class Page(HTMLParser):
    """The tags of a page, and its text by the id of each section and figure."""

    def __init__(self, result):
        super().__init__()
        self.tags, self.attributes, self.texts, self._open = set(), [], {"": ""}, [""]
        with TemporaryDirectory() as folder:
            write_report(result, path := Path(folder, "report.html"))
            self.source = path.read_text(encoding="utf-8")
        self.feed(self.source)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes
        if tag in ("section", "figure"):
            self._open.append(dict(attributes)["id"])
            self.texts[self._open[-1]] = ""

    def handle_endtag(self, tag):
        if tag in ("section", "figure"):
            self._open.pop()

    def handle_data(self, data):
        for name in self._open:
            self.texts[name] += f" {data}"

    def __getitem__(self, name):
        return " ".join(self.texts[name].split())


@cache
def page_of(study):
    return Page(study())


@pytest.mark.parametrize("study", studies.SHAPES)
def test_every_shape_gives_a_whole_page_that_needs_nothing_else(study):
    page = page_of(study)
    sections = ["verdict", "endpoint", "algorithm", "domain", "predictivity", "interpretation"]
    assert [name for name in page.texts if name in sections] == sections
    assert not page.tags & {"script", "link", "img", "iframe", "object"}
    ids = [value for name, value in page.attributes if name == "id"]
    assert len(ids) == len(set(ids))
    links = [value for name, value in page.attributes if name.endswith(("href", "src"))]
    links += re.findall(r"url\((.*?)\)", page.source)
    assert {link for link in links if not link.startswith("data:")} <= {f"#{own}" for own in ids}
    assert not re.search(r"\b(nan|inf|None(?! was| recorded))\b", page[""])
    for kind in ("Figure", "Table"):
        numbers = [int(k) for k in re.findall(rf"<b>{kind} (\d+)", page.source)]
        assert numbers == list(range(1, len(numbers) + 1))


def test_the_users_words_stay_text_on_the_page_and_in_the_figures():
    page = page_of(studies.full)
    assert not page.tags & {"u", "script", "l7"}
    assert "<b>x</b>" not in page.source
    assert "<i>CO</i>" not in page.source
    for part in ("endpoint", "algorithm", "parity", "residuals", "hold_out", "profiles"):
        assert studies.AWKWARD in page[part]
    assert "$<u>^$" in page["rules"]
    assert "$y^$" in page["effects"]
    assert "<i>CO</i> $^$" in page["endpoint"]


@pytest.mark.filterwarnings("ignore:Glyph")
@pytest.mark.parametrize(
    ("study", "target"),
    [
        (studies.full, "A long name for a property " * 4),
        (studies.search, "Diffusion coefficient at infinite dilution"),
        (studies.one_pair, "y"),
    ],
)
def test_no_label_is_clipped_or_lies_on_another(study, target):
    result = replace(study(), labels=replace(study().labels, target=target))
    with house_style():
        for name, figure in _figures._figures(result, Contents(result)):
            boxes = drawn_texts(figure)
            frame = figure.bbox.padded(1)
            clipped = [text for text, box in boxes if frame.count_contains(box.corners()) < 4]
            pairs = itertools.combinations(boxes, 2)
            assert (name, clipped) == (name, [])
            assert (name, [(s, t) for (s, a), (t, b) in pairs if a.overlaps(b)]) == (name, [])


def test_a_long_name_is_cut_but_its_unit_is_not():
    result = studies.one_pair()
    page = Page(replace(result, labels=replace(result.labels, target="A long name " * 20)))
    assert page["parity"].count("(vol%)") == 2


def drawn_texts(figure):
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    drawn, draw = [], Text.draw
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Text, "draw", lambda text, to: drawn.append(text) or draw(text, to))
        figure.set_layout_engine("none")
        canvas.draw()
    shown = [text for text in drawn if text.get_visible() and text.get_text()]
    assert shown
    return [(text.get_text(), text.get_window_extent()) for text in shown]


def test_a_wrong_value_is_listed_under_the_users_own_label():
    text = page_of(studies.full)["domain"]
    assert re.findall(r"<L\d+>", text.partition("Suspect rows")[2]) == [f"<L{studies.WRONG_ROW}>"]


def test_the_selectors_own_q2_is_shown_only_as_a_statistic_of_the_fit():
    page, q2 = page_of(studies.full), studies.full().equation.statistics["q2_loo"]
    validation, _, fit = page["predictivity"].partition("These statistics are no validation")
    assert f"Q² LOO {q2:.3f}" in fit
    assert "Q²" not in page["verdict"]
    assert re.findall(r"Q² ?LOO.{35}", validation) == ["Q²LOO > 0.5 (of the fit, and optimistic)"]


def test_the_tables_hold_the_results_figures():
    page, result = page_of(studies.full), studies.full()
    for (_, predictor), row in result.scores.iterrows():
        assert f"{predictor} {row.n:.0f} {row.mae:#.3g} {row.rmse:#.3g}" in page["predictivity"]
    assert f"Q² F3 {result.hold_out.statistics['q2_f3']:.3f}" in page["predictivity"]
    assert f"{result.equation.terms.coefficient.iloc[0]:.6g} × fmol_sum__atoms" in page["algorithm"]
    assert f"rdkit {result.versions['rdkit']}" in page["record"]


def test_the_page_says_how_the_checks_were_done():
    done, plain = (page_of(study)["predictivity"] for study in (studies.full, studies.one_pair))
    assert "In 19 runs, the measured values were shuffled among the rows" in done
    assert "Y-randomisation Not done" in plain
    assert "That is not doubly nested" in plain
    assert studies.one_pair().unsupported["compounds_out"] in plain
    nested = Page(replace(studies.one_pair(), nested_coverage=True))
    assert "The check is doubly nested" in nested["predictivity"]


def test_only_leverage_is_called_leverage():
    assert "Leverage h" in page_of(studies.full)["williams"]
    for study, measure in [
        (studies.default_with_conditions, "standard deviation ÷ its limit"),
        (studies.search, "training rows ÷ its limit"),
    ]:
        assert measure in page_of(study)["williams"]
        assert "h*" not in page_of(study)["domain"]


def test_each_kind_of_model_is_described():
    law = studies.default_with_conditions().law
    assert law
    assert law in page_of(studies.default_with_conditions)["interpretation"]
    assert "− (linear rule) =" in page_of(studies.deviation)["algorithm"]
    assert "pure_values=<DataFrame of 6 × 1 values>" in page_of(studies.deviation)["algorithm"]
    assert "it chose: {'ridge__alpha': 1" in page_of(studies.search)["algorithm"]
    drawings = page_of(studies.simplexes)["simplexes"]
    assert all(name in drawings for name in studies.simplexes().equation.terms.index)
    assert "does not occur" not in drawings


def test_a_pipeline_that_needs_other_columns_gets_a_page_without_profiles():
    X = blends().assign(supplier="a")
    columns = make_column_transformer(
        (MixingRuleTransformer(), ["smiles_1", "smiles_2", "x_1", "x_2"]),
        (OneHotEncoder(), ["supplier"]),
    )
    result = validate(make_pipeline(columns, Ridge()), X, studies.measured(blends()), n_splits=2)
    assert {"parity", "profiles"} & set(Page(result).texts) == {"parity"}


def test_relative_errors_need_a_true_zero():
    assert "percentages" in page_of(studies.one_pair).texts
    assert "percentages" not in page_of(studies.default_with_conditions).texts
    result = studies.one_pair()
    celsius = Page(replace(result, labels=replace(result.labels, unit="°C")))
    assert "percentages" not in celsius.texts
    assert "ARE" not in celsius["predictivity"]


def test_many_rows_and_compounds_leave_the_page_small(monkeypatch):
    monkeypatch.setattr(_structures, "_MOST_DRAWN", 1)
    result = studies.one_pair()
    fitted, predictions = (pd.concat([rows] * 2000) for rows in (result.fitted, result.predictions))
    page = Page(replace(result, fitted=fitted, predictions=predictions))
    assert len(page.source) < 200_000
    assert "drawn as images" in page["verdict"]
    assert "Only the 1 most frequent of the 2 compounds" in page["endpoint"]


def test_the_users_matplotlib_settings_neither_change_the_page_nor_are_changed():
    with matplotlib.style.context(["dark_background", {"text.usetex": True, "font.size": 30}]):
        before = matplotlib.rcParams.copy()
        page = Page(studies.one_pair())
        assert dict.__eq__(matplotlib.rcParams, before)
    assert page.source == page_of(studies.one_pair).source


def test_labels_without_rows_number_them_from_zero():
    page = Page(replace(studies.full(), labels=Labels(rows=[])))
    assert f"Standardised residual {studies.WRONG_ROW} " in page["domain"].partition("Suspect")[2]


def test_a_formulation_is_shown_in_its_own_names_and_basis():
    page, result = page_of(studies.formulation), studies.formulation()
    assert "Resin A no structure 24 rows" in page["endpoint"]
    assert "mixer is one of fast, slow" in page["endpoint"]
    assert "Mixture (mass fractions)" in page["domain"]
    assert "Resin A (0.8) + wax <b> (0.2); mixer = slow; smiles_dye = Oc1ccccc1" in page["domain"]
    assert "Mass fraction of" in page["profiles"]
    errors = result.scores.loc["points_out", "mae"]
    assert errors["ridge"] < errors["training mean"] / 2


def test_a_failure_leaves_the_earlier_report(tmp_path):
    (path := tmp_path / "report.html").write_text("earlier")
    with pytest.raises(UnicodeEncodeError):
        write_report(replace(studies.no_split(), notes=["half a character: \ud800"]), path)
    with pytest.raises(TypeError, match="what validate returns"):
        write_report(np.zeros(3), path)
    assert [own.read_text() for own in tmp_path.iterdir()] == ["earlier"]
