import numpy as np
from numpy.testing import assert_allclose

from hds_widgets.core.kernels import KERNELS, Regression

from .. import slow


def test_a_long_regression_keeps_its_large_and_sparse_terms_exact():
    random = np.random.default_rng(0)
    times = np.sort(random.normal(size=50_000))
    terms = np.exp(3 * random.normal(size=len(times)) - 2 * times)
    at = np.linspace(-4, 3, 30)
    weights = slow.kernel(times - at[:, None])
    regression = Regression(times, terms, np.ones(len(times)))
    means = regression.means(at, np.ones(30), KERNELS["epanechnikov"])
    assert_allclose(means, weights @ terms / weights.sum(axis=1), rtol=2e-3)
