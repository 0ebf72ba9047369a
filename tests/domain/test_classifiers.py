"""The domain around any classifier."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC
from sklearn.utils.estimator_checks import check_estimator

from skmix import ApplicabilityDomain
from skmix._utils.errors import InputError

X = np.arange(20.0)[:, None]
Y = ["low"] * 10 + ["high"] * 10


@pytest.mark.filterwarnings("ignore")
def test_it_passes_the_checks_of_scikit_learn():
    check_estimator(ApplicabilityDomain(LogisticRegression()))


def test_a_remote_row_is_refused_and_a_class_that_was_ruled_out_is_an_outlier():
    model = ApplicabilityDomain(LogisticRegression()).fit(X, Y)
    found = model.assess([[3], [3], [3], [100]], ["low", "high", "other", "high"])
    assert found["prediction"].tolist() == ["low", "low", "low", "high"]
    assert found["in_domain"].tolist() == [True, True, True, False]
    assert found["outlier"].tolist() == [False, True, True, False]


def test_a_classifier_without_probabilities_is_refused():
    with pytest.raises(InputError, match="CalibratedClassifierCV"):
        ApplicabilityDomain(LinearSVC()).fit(X, Y)
