from dataclasses import dataclass

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.integrate import quad

import hds_widgets as hw
from hds_widgets.data.simulation import CompetingRisks, EventSeverity

LAWS = [CompetingRisks(), CompetingRisks(cause="competing"), EventSeverity()]


@dataclass(frozen=True)
class Binary(CompetingRisks):
    """Half carry the marker, and the hazards are 0.2 or 0.8, and 0.1 or 1."""

    _law = np.array([[0.0, 1.0]]), np.array([0.5, 0.5])

    def _rates(self, marker):
        return np.where(marker == 1, [[0.8], [1.0]], [[0.2], [0.1]])


def test_the_closed_form_of_cause_specific_hds():
    assert_allclose(Binary().hds([0.5, 1, 2]), [1.509, 1.561, 1.312], atol=5e-4)


@pytest.mark.parametrize("law", LAWS, ids=lambda law: law.cause)
def test_the_truths_against_a_large_uncensored_sample(law):
    frame, horizon = law.frame(200_000, seed=1), 0.2
    assert (frame["status"] == "censored").mean() == pytest.approx(0.25, abs=0.005)
    marker, time = frame["marker"].to_numpy(), frame["true_time"].to_numpy()
    own, free = (frame["true_cause"] == law.cause).to_numpy(), time > horizon
    cases = own & ~free
    assert law.survival([horizon]) == pytest.approx(free.mean(), abs=0.004)
    assert law.incidence([horizon]) == pytest.approx(cases.mean(), abs=0.004)

    def auc(cases, controls):
        return np.searchsorted(np.sort(marker[controls]), marker[cases]).mean() / controls.sum()

    for name, controls in (("non_cases", ~cases), ("event_free", free)):
        assert law.cumulative_auc([horizon], name) == pytest.approx(auc(cases, controls), abs=0.005)
        shares = (marker[cases] > 0.5).mean(), (marker[controls] > 0.5).mean()
        assert_allclose(law.classification(horizon, 0.5, name), shares, atol=0.008)
    incident = own & (np.abs(time - horizon) < 0.03)
    assert law.incident_auc([horizon]) == pytest.approx(auc(incident, free), abs=0.012)


def test_the_causes_information_adds_up_to_that_about_time_and_cause():
    law, marker = EventSeverity(), np.linspace(-8, 8, 161)
    density = np.exp(-(marker**2) / 2) / np.exp(-(marker**2) / 2).sum()
    rates = np.array([np.exp(marker), 2 * np.exp(0.2 * marker)])

    def integrand(time):
        given = rates * np.exp(-rates.sum(axis=0) * time) + 1e-300
        return (given * np.log(given / (given @ density)[:, None])).sum(axis=0) @ density

    parts = law.information(0.5) + law.for_cause("mild").information(0.5)
    # Being free of both causes at the end says something too, and the hazards carry that.
    free = np.exp(-rates.sum(axis=0) * 0.5)
    at_end = density @ (free * np.log((free + 1e-300) / (free @ density)))
    assert parts == pytest.approx(quad(integrand, 0, 0.5)[0] + at_end, abs=1e-4)


def test_a_marker_of_the_competing_cause_alone_is_useless_for_the_event():
    law = CompetingRisks(effect=0, competing_effect=1)
    assert_allclose(law.hds([0.1, 1]), 1)
    assert law.information() == pytest.approx(0, abs=1e-12)
    assert law.cumulative_auc([0.5]) < 0.5 < law.cumulative_auc([0.5], "event_free")


def test_a_sample_has_named_causes_and_the_same_subjects_for_either():
    law = EventSeverity()
    severe, mild = law.sample(200), law.for_cause("mild").sample(200)
    assert severe.causes == ("severe", "mild") and mild.cause == "mild"
    assert severe.for_cause("mild").to_frame().equals(mild.to_frame())
    assert eval(mild.source, {"hw": hw}).to_frame().equals(mild.to_frame())


def test_bad_parameters_are_refused():
    with pytest.raises(ValueError, match="cause is 'death'"):
        CompetingRisks(cause="death")
    with pytest.raises(ValueError, match="mild_rate is 0"):
        EventSeverity(mild_rate=0)
    with pytest.raises(ValueError, match="controls is 'all'"):
        CompetingRisks().cumulative_auc([1], "all")
