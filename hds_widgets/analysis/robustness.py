"""Whether the conclusion at one time survives other bandwidths and other estimators."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any, cast

import numpy as np

from ..core.cache import cached_last, known
from ..core.formatting import is_above_one, ratio_text
from ..core.time_grid import THIN_AT_RISK
from ..data.arrays import Floats
from ..data.cohort import Cohort
from ..data.errors import DataError, counted, joined
from ..inference.sensitivity import PLAUSIBLE_FACTOR
from ..measures.curve import Curve
from ..measures.estimator import BANDWIDTHS
from .comparisons import other_kinds
from .results import Recipe, Results, recipe_of
from .scene import Check
from .sentences import interval_text, limits_of, moment
from .settings import automatic_bandwidths
from .view import View

FACTORS = (1 / PLAUSIBLE_FACTOR, 1, PLAUSIBLE_FACTOR)


@dataclass(frozen=True)
class Robustness:
    """HDS at one time: ``own`` for the settings in use, and its estimates under the other choices.

    Attributes
    ----------
    bandwidths
        The estimator in use at half, once and twice each of its automatic bandwidths.
    contrary
        The one of those that least agrees with ``own`` about 1, with its interval. It is None
        while any resampling is still to come.
    estimators
        The others by their labels, each at its automatic bandwidths, with any interval that needs
        no resampling.
    """

    own: Curve
    bandwidths: Floats
    contrary: Curve | None
    estimators: dict[str, Curve]


@cached_last(2)
def _fits(
    cohort: Cohort, recipes: tuple[Recipe, ...], replicates: int, seed: int, *, progress: Check
) -> list[Results]:
    """They do not depend on the bandwidths in use, so they outlive the view."""
    fits = []
    for done, (kind, settings) in enumerate(recipes):
        progress(done, len(recipes))
        results = Results(cohort, kind(**dict(settings)), replicates, seed)
        with suppress(DataError):  # one that cannot be fitted says why when it is chosen
            results.fitted().cautions()
            fits.append(results)
    return fits


def _alternatives(view: View, check: Check | None) -> list[list[Results] | None]:
    """The other bandwidths, and the other estimators. Without a ``check``, nothing is fitted."""
    names = view.hds.estimator.bandwidths
    automatic = dict(
        zip(BANDWIDTHS, automatic_bandwidths(view.original, view.settings), strict=True)
    )
    widths = product(*([automatic[name] * factor for factor in FACTORS] for name in names))
    smoothed = [view.estimator(**dict(zip(names, pair, strict=True))) for pair in widths if pair]
    others = [kind() for kind in other_kinds(view.cohort, view.settings.estimator)]
    fits: Any = partial(_fits, progress=check) if check else partial(known, cast(Any, _fits))
    return [
        fits(view.cohort, tuple(map(recipe_of, group)), view.replicates, view.settings.seed)
        for group in (smoothed, others)
    ]


def _with_interval(results: Results, time: float, check: Check | None) -> Curve | None:
    here = results.at(time)
    if here.interval or np.isnan(here.estimate[0]):
        return here
    return results.band_at(time, progress=check) if check else known(results.band_at, time)


def robustness(view: View, time: float, check: Check | None = None) -> Robustness | None:
    """Only with a ``check`` is anything fitted or resampled. Until the fits are there, this is None."""
    smoothed, others = _alternatives(view, check)
    if smoothed is None or others is None:
        return None

    own = contrary = _with_interval(view.hds, time, check)
    widths = np.array([results.estimates(np.array([time])).estimate[0] for results in smoothed])
    if own is not None and np.isfinite(widths + own.lower[0]).any():
        pick = np.nanargmin if lies_above_one(own) else np.nanargmax
        contrary = _with_interval(smoothed[pick(widths)], time, check)
    estimators = {results.estimator.label: results.at(time) for results in others}
    return Robustness(view.hds.at(time) if own is None else own, widths, contrary, estimators)


def answer(view: View, time: float, found: Robustness, whose: str = "your") -> tuple[str, str]:
    """A word or two, and the sentence behind it. It claims no more than was computed.

    ``whose`` is what the interval in use is called.
    """
    when, own = f"At {moment(view, time)}", found.own
    if np.isnan(own.estimate[0]):
        return "There is no estimate.", f"{when}: {own.note[0]}."
    widths = found.bandwidths[np.isfinite(found.bandwidths)]
    doubted = [label for label, here in found.estimators.items() if here.cautions]
    blank = [label for label, here in found.estimators.items() if np.isnan(here.estimate[0])]
    others = {
        label: found.estimators[label] for label in found.estimators if label not in doubted + blank
    }
    interval = f" ({interval_text(own)})" * bool(interval_text(own))
    limits = limits_of(own)
    figures = [f"{ratio_text(own.estimate[0], *limits)}{interval} as set"]
    if len(widths):
        figures.append(f"{span(widths, *limits)} with half to twice the automatic bandwidths")
    if others:
        theirs = span(_estimates(others), *limits)
        figures.append(f"{theirs} with {counted(len(others), 'other estimator')}")
    lead, reason = _verdict(found, widths, others, whose)
    words = [f"{when} {reason}: HDS is {joined(figures)}."]
    if (at_risk := round(own.at_risk[0])) < THIN_AT_RISK:
        words.append(f"That rests on only {at_risk} at risk.")
    for labels, why in ((doubted, "in doubt for these data"), (blank, "without an estimate there")):
        words += [f"Left out as {why}: {joined(labels)}."] if labels else []
    return lead, " ".join(words)


def lies_above_one(here: Curve) -> bool:
    """Whether the interval at a curve's only time does."""
    return is_above_one(here.lower[0], *limits_of(here))


def _verdict(
    found: Robustness, widths: Floats, others: dict[str, Curve], whose: str
) -> tuple[str, str]:
    lower, upper = found.own.lower[0], found.own.upper[0]
    if found.contrary is None:
        return "Resampling…", "the interval is still to come"
    if np.isnan(lower + upper):
        return "It cannot be told.", "there is no interval to judge by"
    if not len(widths) and not others:
        return "It cannot be told.", "no other choice gives an estimate"
    is_shown = lies_above_one(found.own)
    dissent = [
        label
        for label, here in {"some other bandwidths": found.contrary, **others}.items()
        if np.isfinite(here.lower[0]) and lies_above_one(here) != is_shown
    ]
    # Its interval may reach 1 by chance alone, while it says the same as the estimator in use.
    alike = [label for label in dissent if label in others and _agree(found.own, others[label])]
    if is_shown and (dissent := [label for label in dissent if label not in alike]):
        return "No.", f"{whose} interval lies above 1, but with {joined(dissent)} it does not"
    if dissent:
        return "No.", f"{whose} interval reaches 1, but with {joined(dissent)} it lies above"
    if not is_shown:
        return "No discrimination is shown.", "the interval does not lie above 1"
    choices = {"the bandwidths": widths, "the estimator": _estimates(others)}
    if not is_above_one(np.concatenate([*choices.values()]).min(), lower, upper):
        return "No.", "not every choice gives an estimate above 1"
    aside = f", although with {joined(alike)} the interval reaches 1" * bool(alike)
    if moving := [name for name, one in choices.items() if ((one < lower) | (one > upper)).any()]:
        return (
            "Partly.",
            f"every estimate is above 1, but its size depends on {joined(moving)}{aside}",
        )
    return "Yes.", f"every estimate is above 1 and inside {whose} interval{aside}"


def _agree(one: Curve, other: Curve) -> bool:
    """Whether each estimate lies inside the other's interval."""
    return all(a.lower[0] <= b.estimate[0] <= a.upper[0] for a, b in ((one, other), (other, one)))


def _estimates(curves: dict[str, Curve]) -> Floats:
    return np.array([here.estimate[0] for here in curves.values()])


def span(values: Floats, *limits: float) -> str:
    ends = (ratio_text(end, *limits) for end in (values.min(), values.max()))
    return " to ".join(dict.fromkeys(ends))
