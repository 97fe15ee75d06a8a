import numpy as np
import pytest
from numpy.testing import assert_allclose

from hds_widgets.cox.fit import cox_fit
from hds_widgets.cox.partial_likelihood import partial_likelihood

from .. import samples
from . import by_definition


def test_an_emphasis_of_either_sign_gives_efrons_sums():
    frame, beta = samples.table(2, 150, tied=True), np.array([0.6, -0.3])
    likelihood = partial_likelihood(samples.cohort(frame, ["m", "z"]))
    emphasis = np.arange(len(likelihood.sets.times)) % 3 - 1.0
    definition = by_definition.LocalCox(frame, "mz", 1)
    expected = definition.log_likelihood(
        beta, definition.cases, emphasis[likelihood.sets.time_of_event]
    )
    for found, exact in zip(likelihood.evaluate(beta[None], emphasis[None]), expected, strict=True):
        assert_allclose(found[0], exact, rtol=1e-9)


@pytest.mark.parametrize("code", [0, 9999], ids=["plain", "an outlier that the rough fit misses"])
def test_a_large_cohort_reaches_the_maximum_from_its_rough_fit(code):
    frame = samples.table(3, 9000).sort_values("time", ignore_index=True)
    frame.loc[4001, "m"] = code
    definition = by_definition.LocalCox(frame, "mz", np.inf)
    assert len(definition.cases) > 4000
    found = cox_fit(samples.cohort(frame, ["m", "z"])).coefficients
    assert_allclose(found, definition.beta(0) / definition.scale, rtol=1e-6)
