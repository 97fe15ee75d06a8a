import json

import numpy as np
import pytest

from . import recorded


@pytest.mark.slow
@pytest.mark.parametrize("label", recorded.COHORTS)
def test_no_number_has_moved(label):
    expected = json.loads(recorded.FILE.read_text())
    recipes = recorded.recipes(recorded.COHORTS[label]())
    assert {f"{label}: {name}" for name in recipes} == {
        name for name in expected if name.startswith(label)
    }
    for name, make in recipes.items():
        np.testing.assert_allclose(
            recorded.flat(make()), expected[f"{label}: {name}"], 1e-6, 1e-9, err_msg=name
        )
