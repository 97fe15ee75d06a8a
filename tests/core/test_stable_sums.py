import numpy as np
import pytest
from numpy.testing import assert_allclose

from hds_widgets.core.stable_sums import StableSums


@pytest.mark.parametrize("count", [1, 2, 7, 16, 37])
def test_sums_over_spans_lose_nothing_beside_a_huge_term(count):
    random = np.random.default_rng(count)
    first, end = np.sort(random.integers(count + 1, size=(2, 200)), axis=0)
    member = (first[:, None] <= np.arange(count)) & (np.arange(count) < end[:, None])
    by_row, by_time = (np.exp(random.normal(0, 60, (80, size))) for size in (200, count))
    spans = StableSums(first, end, count)
    assert_allclose(spans.total(by_row), by_row @ member, rtol=1e-12)
    assert_allclose(spans.while_at_risk(by_time), by_time @ member.T, rtol=1e-12)
