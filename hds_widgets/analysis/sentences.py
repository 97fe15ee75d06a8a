"""A view in plain sentences."""

from contextlib import nullcontext
from functools import lru_cache

import numpy as np

from ..core.cache import known
from ..core.formatting import (
    decimals_between,
    number,
    p_equals,
    ratio_range,
    ratio_text,
    time_in_words,
)
from ..core.risk_sets import risk_sets
from ..core.time_grid import THIN_AT_RISK, time_scale
from ..core.updates import share_updated
from ..data.arrays import divide
from ..data.wording import for_the_form
from ..hazard.surface.dependence import dependence_p_value
from ..measures.curve import Curve
from ..measures.information.mutual_information import information_decimals
from ..survival.score import describe_score
from . import comparisons
from .causes import has_causes
from .results import Results
from .scene import Scene
from .view import View


def heading(view: View) -> str:
    return f"{view.original.summary()} · {describe_score(view.cohort)}"


def design_remarks(view: View) -> list[str]:
    """How causes, weights and strata enter HDS."""
    return view.original.design_remarks(view.settings.kind.within_strata)


def settings_in_words(scene: Scene) -> str:
    settings = scene.view.settings
    parts = [f"{settings.kind.label} estimator", *design_remarks(scene.view)]
    parts += [
        f"{name.replace('_', ' ')} {number(getattr(settings, name))}"
        for name in ("marker_bandwidth", "time_bandwidth")
    ]
    parts += ["uncorrected"] * (not settings.bias_correction) + ["shuffled"] * settings.shuffle
    parts += ["cross-validated"] * (settings.score == "cross-validated")
    return f"Settings: {'; '.join(parts)}; cursor at {moment(scene.view, scene.time)}."


def moment(view: View, time: float) -> str:
    return _moment(time, time_scale(view.original), view.original.time_unit)


@lru_cache(512, typed=True)  # a shared page says each of its times at every position of its sliders
def _moment(time: float, scale: float, unit: str) -> str:
    # On a scale far from zero, such as calendar years, 2000.4 must not read as 2,000.
    return time_in_words(time, unit, 4 + int(np.log10(max(abs(time) / scale, 1))))


def limits_of(here: Curve | None, place: int = -1) -> tuple[float, ...]:
    """By default those of a curve's last time, if it has an interval there."""
    if here is None or not np.isfinite(here.upper[place]):
        return ()
    return here.lower[place], here.upper[place]


def interval_text(here: Curve | None, place: int = -1) -> str:
    return f"95% CI {ratio_range(*limits)}" if (limits := limits_of(here, place)) else ""


def doubts(view: View, on_screen: bool, name_subjects: bool = False) -> str:
    """Reasons to distrust the estimator. What can be saved with a notebook must name no subject."""
    with for_the_form() if on_screen else nullcontext():
        return " ".join(view.hds.fitted().cautions(name_subjects))


def reading(view: View, time: float) -> str:
    """The value at the cursor, to write on the curve."""
    here = view.hds.at(time)
    estimate = float(here.estimate[0])
    value = "No estimate" if np.isnan(estimate) else f"HDS {ratio_text(estimate, *limits_of(here))}"
    return f"{value} at {moment(view, time)}"


def in_their_stratum(view: View) -> str:
    has_strata = view.original.rows.stratum is not None
    return " in their stratum" * (has_strata and view.settings.kind.within_strata)


def sentence(view: View, time: float) -> str:
    """What HDS says at one time, with its interval if one is known; and the test of dependence."""
    here = view.hds.at(time)
    resampled = None if here.interval else known(view.hds.band_at, time)
    return at_each_time(view, here, resampled)[0]


def at_each_time(view: View, curve: Curve, resampled: Curve | None = None) -> list[str]:
    """``sentence`` for each of a curve's times, with its own interval unless one was ``resampled``."""
    cohort, where, banded = view.original, in_their_stratum(view), resampled or curve
    test = f"Test of any dependence: {p_equals(dependence_p_value(view.cohort))}"
    test += ", not adjusted for the screening." if cohort.n_screened else "."
    cause = f" ({cohort.cause})" * has_causes(cohort)
    if not cohort.statuses.is_settled:
        test += f" Here {cohort.statuses.remark}."
    effective = risk_sets(cohort).effective_size(curve.times.astype(float))

    def said(place: int, when: str) -> str:
        estimate, at_risk = float(curve.estimate[place]), round(curve.at_risk[place])
        if np.isnan(estimate):
            return f"At {when} there is no estimate{cause}: {curve.note[place]}. {test}"
        count = f"{'only ' * (at_risk < THIN_AT_RISK)}{at_risk:,} at risk"
        if effective[place] < THIN_AT_RISK <= at_risk:
            count += f", whose weights make them worth only {effective[place]:.0f}"
        figures = "; ".join(filter(None, [interval_text(banded, place), count]))
        value = ratio_text(estimate, *limits_of(banded, place))
        return (
            f"At {when}, those who have the event{cause} carry {value} times the "
            f"hazard of those still at risk{where} ({figures}). {test}"
        )

    return [said(place, moment(view, time)) for place, time in enumerate(curve.times.tolist())]


def _times(estimate: float, here: Curve | None) -> str:
    interval = interval_text(here)
    return f"{ratio_text(estimate, *limits_of(here))} times" + f" ({interval})" * bool(interval)


def _ratio_at(new: Results, old: Results, time: float) -> float:
    return float(divide(new.fitted().values([time]), old.fitted().values([time]))[0])


def baseline_sentence(view: View, time: float) -> str:
    """How updated markers compare with baseline ones at one time."""
    old = comparisons.baseline(view)
    estimate = _ratio_at(view.hds, old, time)
    if np.isnan(estimate):
        return ""
    share = float(share_updated(view.original, np.array([float(time)]))[0])
    if not share:
        return "Nobody at risk has a new value yet, so any gap from baseline is due to the fit."
    ratio = _times(estimate, known(view.hds.ratio, old.cohort, np.array([time])))
    few = f", but only {number(100 * share, 2)}% have a new value, so the fit may add to the gap"
    return f"HDS is then {ratio} what baseline values give{few * (share < 0.5)}."


def ratio_sentence(view: View, new: Results, old: Results, time: float) -> str:
    estimate = _ratio_at(new, old, time)
    if np.isnan(estimate):
        return f"At {moment(view, time)} there is no ratio."
    ratio = _times(estimate, known(new.ratio, old.cohort, view.times, time))
    return f"At {moment(view, time)} the new HDS is {ratio} the old."


def group_sentence(scene: Scene, new: str, old: str, here: Curve) -> str:
    """The ratio between two groups at the cursor, which is the last of the curve's times."""
    when, estimate = moment(scene.view, scene.time), float(here.estimate[-1])
    if np.isnan(estimate):
        return f"At {when} there is no ratio: {here.note[-1]}."
    return f"At {when}, HDS for {new} is {_times(estimate, here)} that for {old}."


def information_text(view: View) -> tuple[str, str, str]:
    """The information with any interval, the incidence that it covers, and its extrapolation."""
    fitted = view.information()
    limits = () if fitted.uses_strips else limits_of(fitted.total())
    if fitted.uses_strips and (interval := known(view.information_interval)) is not None:
        limits = tuple(interval.loc["information", ["lower", "upper"]])
    form = f"z.{decimals_between(information_decimals(view.cohort), *limits)}f"
    text = f"{fitted.estimate_:{form}} nats"
    if limits:
        text += f" ({limits[0]:{form}} to {limits[1]:{form}})"
    support = f"{fitted.support_:.0%} incidence" + " of any cause" * view.cohort.rows.has_competing
    # One cause's part stays small when it is extrapolated.
    form = form if view.cohort.rows.has_competing else "z.2f"
    return text, support, f"{fitted.extrapolated_:{form}}"


def information_summary(view: View, brief: bool = False) -> str:
    text, support, extrapolated = information_text(view)
    return text + f" up to {support}" * (not brief) + f"; {extrapolated} extrapolated"
