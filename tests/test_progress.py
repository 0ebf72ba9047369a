"""Bars are for someone who watches: a terminal or a notebook, and never a log."""

import io
import sys

import pytest
from sklearn.dummy import DummyRegressor
from sklearn.model_selection import KFold

from skmix import ApplicabilityDomain, validate, y_randomization
from skmix._utils import progress

X = [["CO", "O", k / 10, 1 - k / 10] for k in range(1, 10)]
Y = list(range(1, 10))
JOBS = {
    "validate": lambda: validate(DummyRegressor(), X, Y),
    "domain": lambda: ApplicabilityDomain(DummyRegressor(), coverage=0.5).fit(X, Y),
    "shuffles": lambda: y_randomization(DummyRegressor(), X, Y, n_permutations=2, cv=KFold(2)),
}


class Terminal(io.StringIO):
    def isatty(self):
        return True


class Notebook(io.StringIO):
    __module__ = "ipykernel.iostream"


@pytest.fixture
def shown(monkeypatch):
    def run(job, screen, delay=0):
        monkeypatch.setattr(progress, "_SECONDS_BEFORE_UNASKED_BAR", delay)
        monkeypatch.setattr(sys, "stderr", screen)
        job()
        return screen.getvalue()

    return run


@pytest.mark.parametrize("job", JOBS.values(), ids=JOBS)
def test_a_slow_job_draws_a_bar_only_where_it_is_watched(shown, job):
    assert "0/" in shown(job, Terminal()) and "0/" in shown(job, Notebook())
    assert shown(job, io.StringIO()) == ""
    assert shown(job, Terminal(), delay=600) == ""


def test_a_stage_inside_another_has_no_bar_of_its_own(shown):
    text = shown(JOBS["shuffles"], Terminal())
    assert "Y-randomising" in text and "Cross-validating" not in text


def test_a_function_of_ones_own_replaces_the_bars(shown):
    calls = []
    job = lambda: validate(DummyRegressor(), X, Y, progress=lambda *call: calls.append(call))  # noqa: E731
    assert shown(job, Terminal()) == ""
    assert calls[:6] == [("Cross-validating", done, 5) for done in range(6)]
