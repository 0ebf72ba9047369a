"""Classes, skewed numbers and several targets, on the page, in the terminal and as data."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.metrics import log_loss

from skmix import validate
from skmix._inspect import LookUps
from skmix.report import summarise, summary_text, verdict
from skmix.validation import ValidationResult
from tests.report import studies
from tests.report.test_page import Page, page_of
from tests.support import blends, heavy_atoms


def test_the_verdict_on_classes_gives_the_share_right_and_the_log_loss():
    result = studies.three_classes()
    rows = result.predictions.query("novelty == 'new_mixture'")
    right = (rows["observed"] == rows["prediction"]).mean()
    loss = log_loss(rows["observed"], rows.filter(like="probability_"))
    assert f"about {100 * right:.0f} % of the predictions to be right" in verdict(result)[1]
    assert f"against the model's {loss:#.2g}" in verdict(result)[1]


def test_a_classifier_that_guesses_is_called_no_better_however_often_it_is_right():
    X = blends()
    result = validate(DummyClassifier(), X, heavy_atoms(X) > 5, n_splits=3)
    assert "no better than guessing from the classes' frequencies" in verdict(result)[1]


def test_a_class_has_its_own_figures_and_tables():
    page, result = page_of(studies.three_classes), studies.three_classes()
    assert {"reliability", "roc"} <= set(page.texts)
    assert not {"parity", "residuals", "williams"} & set(page.texts)
    assert not re.search("MAE|RMSE|interval", page[""])
    rows = result.predictions.query("split == 'mixtures_out' and observed == 'light'")
    counts = [(rows["prediction"] == label).sum() for label in result.model.classes_]
    assert "light {} {} {} ".format(*counts) in page["predictivity"]
    assert studies.AWKWARD in page["roc"]
    assert "<b>x</b>" not in page.source


def test_a_wrong_class_is_the_first_suspect():
    suspects = page_of(studies.two_classes)["domain"].partition("of the observed class")[2]
    assert suspects.startswith(" 3 CO (0.8) + CCO (0.2) True False")


def test_a_skewed_target_is_judged_by_relative_errors_on_log_axes():
    page, result = page_of(studies.skewed), studies.skewed()
    rows = result.predictions.query("novelty == 'new_mixture'")
    error = np.exp(np.log(rows["prediction"] / rows["observed"]).abs().mean()) - 1
    assert f"a relative error of about {100 * error:.2g} %" in verdict(result)[1]
    assert "1 10 100" in page["parity"]
    assert "Measured ÷ predicted" in page["residuals"]
    assert "Relative error" in summary_text(result)
    assert "training mean" not in page[""] + summary_text(result)


def test_a_model_that_misses_the_few_large_values_is_no_better_than_their_median():
    result = studies.skewed()
    observed = np.where(result.predictions["row"] % 3, 10.0, 1000.0)
    rows = result.predictions.assign(observed=observed, prediction=10.0, training_median=10.0)
    missed = verdict(replace(result, predictions=rows))[1]
    found = verdict(replace(result, predictions=rows.assign(prediction=1.2 * observed)))[1]
    assert "no better than guessing the training median" in missed
    assert "about 20 %. That is a factor of 1.20 either way" in found
    assert "better than guessing" not in found


def test_the_page_lists_the_ingredients_that_matter_most():
    text = page_of(studies.one_pair)["interpretation"]
    # Propanol has two more heavy atoms than methanol, and ranges over 0.9 of the blend.
    assert re.search(r"CCCO 15 5\.0 to 95 1\.8 \+1\.8", text)
    assert "No pair was found to depart from linear blending" in text
    assert re.search(r"CCCCCO .{9,20} × \d+ × \d+", page_of(studies.skewed)["interpretation"])


def test_several_targets_share_one_page():
    page = page_of(studies.several)
    ids = [value for name, value in page.attributes if name == "id"]
    links = [value for name, value in page.attributes if name == "href"]
    assert len(ids) == len(set(ids))
    assert set(links) <= {f"#{own}" for own in ids}
    assert page["t2-predictivity"].count("%") == page_of(studies.skewed)["predictivity"].count("%")
    assert all(name in page["overview"] for name in studies.several())
    assert page[""].count("No prediction replaces") == 1
    assert "<b>x</b>" not in page.source
    numbers = [int(k) for k in re.findall(r"<b>Table (\d+)", page.source)]
    assert numbers == list(range(1, len(numbers) + 1))


def test_several_targets_give_a_list_and_one_gives_what_it_gave():
    results = {name: replace(own, notes=["A row."]) for name, own in studies.several().items()}
    summary = json.loads(json.dumps(summarise(results), allow_nan=False))
    assert list(summary) == ["targets"]
    assert [own["target"] for own in summary["targets"]] == list(results)
    assert summary["targets"][0]["property"] == "class"
    assert set(summary["targets"][0]["classes"]["counts"]) == {"False", "True"}
    assert summary["targets"][1] == summarise(results["Viscosity"])
    assert summary_text(results).count("A row.") == 1
    for write in (summarise, summary_text):
        assert write({"Viscosity": studies.skewed()}) == write(studies.skewed())
        with pytest.raises(TypeError, match="what validate returns"):
            write({})


def test_what_was_looked_up_is_named_and_qualifies_the_error_for_new_compounds(monkeypatch):
    result = studies.skewed()
    look_ups = LookUps(("boiling point", "viscosity"), "viscosity", ("CO", "CCO"))
    monkeypatch.setattr(ValidationResult, "facts", replace(result.facts, look_ups=look_ups))
    assert "the viscosity of 2 of the 6 held-out compounds" in verdict(result)[2]
    assert "handbook" not in verdict(result)[1]
    assert "most first: boiling point, viscosity" in Page(result)["algorithm"]
    assert summarise(result)["handbook"]["used"] == ["boiling point", "viscosity"]


def test_the_terminal_says_once_what_no_target_could_test_and_ends_with_an_overview():
    text = summary_text({"LFL": studies.one_pair(), "UFL": studies.one_pair()})
    assert text.count("No mixtures-out") == text.count("A pair with a new compound") == 1
    assert text.count("A new composition of a known pair") == 2
    assert re.fullmatch(r"UFL +0\.0\d+ vol% +not measured +not measured", text.splitlines()[-1])


def test_a_few_right_answers_are_no_promise_of_all():
    result = studies.three_classes()
    rows = result.predictions.query("novelty == 'new_mixture'").drop_duplicates("row")[::4][:9]
    text = verdict(replace(result, predictions=rows.assign(prediction=rows["observed"])))[1]
    assert "9 held-out rows, so it may be as low as 81 %" in text  # 5 % point of Beta(9.5, 0.5)
    assert "this figure is rough" in text


def test_the_page_gives_the_effect_of_a_setting():
    text = page_of(studies.formulation)["interpretation"]
    assert re.search(r"mixer slow to fast (1\.0|0\.9\d) ", text)


def test_a_change_within_the_models_error_is_marked_as_perhaps_chance():
    result = studies.one_pair()
    assert '<tr class="slight">' not in page_of(studies.one_pair).source
    rows = result.predictions.assign(prediction=result.predictions["observed"] + 2)
    assert Page(replace(result, predictions=rows)).source.count('<tr class="slight">') == 2
