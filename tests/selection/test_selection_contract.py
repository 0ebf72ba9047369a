from sklearn.linear_model import Ridge
from sklearn.utils.estimator_checks import parametrize_with_checks

from skmix.selection import GeneticSelector, RedundancyFilter


@parametrize_with_checks(
    [
        RedundancyFilter(),
        GeneticSelector(),
        GeneticSelector(1, cv=2, max_vif=5),
        GeneticSelector(1, estimator=Ridge(), cv=2),
    ]
)
def test_scikit_learn_estimator_checks(estimator, check):
    check(estimator)
