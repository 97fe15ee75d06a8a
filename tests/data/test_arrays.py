"""Helpers for arrays."""

import numpy as np
import pytest

from hds_widgets.data.arrays import ordered_by


@pytest.mark.parametrize("seed", range(4))
def test_the_order_by_several_keys_is_that_of_lexsort(seed):
    random = np.random.default_rng(seed)
    tied = [random.choice([-np.inf, -0.0, 0.0, 1.5], 3000), random.random(3000) < 0.5]
    # So many distinct values overflow one integer, and are ranked again on the way.
    keys = [*tied, random.integers(3, size=3000), *random.normal(size=(6, 1500)).repeat(2, axis=1)]
    assert ordered_by(*keys).tolist() == np.lexsort(keys[::-1]).tolist()
    assert ordered_by(np.array([])).tolist() == []
