import pytest
from sklearn.base import clone
from sklearn.utils.estimator_checks import check_estimator

import fda_core as fda

ESTIMATORS = [
    fda.SNV(),
    fda.MSC(),
    fda.Detrend(degree=0),
    fda.SavitzkyGolay(),
    fda.AsymmetricBaseline(),
    fda.Crop(),
    fda.ExcludeBands(),
    fda.Chain("snv+smooth"),
    fda.BSplineBasis(order=1, size=1),
    fda.GaussianBasis(size=1),
    fda.MutualInfoSelector(max_variables=3),
    fda.DeltaTestScaler(),
    fda.PLSR(),
    fda.PCR(),
    fda.Ridge(),
    fda.LeastSquares(),
    fda.RBFNetwork(centers=(12,), widths=(8.0,)),
    fda.LSSVM(grid=3, rounds=1),
    fda.GaussianProcess(max_iter=8),
    fda.BayesianNetworks((2,), max_iter=10),
    fda.make_method("plsr", preprocess="none"),
]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda estimator: type(estimator).__name__)
def test_follows_scikit_learn(estimator):
    results = check_estimator(clone(estimator), on_fail=None)
    assert len(results) > 20
    assert {result["check_name"]: result["exception"] for result in results if result["status"] == "failed"} == {}
