"""What was found. Each sentence claims no more than was computed."""

import numpy as np

from ...core.formatting import is_above_one, ratio_range, ratio_text
from ...data.errors import counted, joined
from ...drawing.table import sentences
from ...hazard.surface.dependence import dependence_p_value
from ...measures.curve import Curve
from ...survival.score import score_kind
from .. import cox_model
from ..causes import has_causes
from ..design_text import screening
from ..robustness import lies_above_one, span
from ..sentences import information_text, moment
from ..view import View
from .participants import as_measured

LEVEL = 0.05
AGREEMENT = {
    "Yes.": "The other estimators or bandwidths that were tried agree with this result.",
    "Partly.": "The other estimators or bandwidths that were tried agree on the conclusion, but not on its size.",
    "No.": "The conclusion does not survive every other choice of estimator or bandwidth.",
    "No discrimination is shown.": "No other interval that was compared shows discrimination either.",
}
"""By the lead of ``robustness.answer``."""
UNTOLD = "Whether other estimators or bandwidths agree cannot be told."


def judged(view: View) -> str:
    """What is being judged, as the subject of a sentence."""
    cohort = view.original
    names = as_measured(cohort).marker_names
    if len(names) > 1:
        name = f"Cox score of {joined(names) if len(names) <= 3 else counted(len(names), 'marker')}"
    else:
        name = f"{'marker' if cohort.provenance == 'marker' else 'score'} {names[0]}"
    return f"the {'shuffled ' * view.settings.shuffle}{name}"


def conclusion(view: View, time: float, here: Curve) -> str:
    """``here`` is HDS at that time, with its interval."""
    cohort, when = view.original, moment(view, time)
    among = (
        f"among {counted(cohort.n_subjects, 'subject')} with {counted(cohort.n_events, 'event')}"
    )
    among += f" ({cohort.cause})" * has_causes(cohort)
    subject = judged(view)
    if np.isnan(here.estimate[0] + here.lower[0]):
        return f"It cannot be told whether {subject} discriminates at {when}, {among}."
    verb = "discriminates" if lies_above_one(here) else "is not shown to discriminate"
    return f"T{subject[1:]} {verb} at {when}, {among}."


def beyond_that_time(view: View, here: Curve) -> str:
    """So that a result at one time is not read as the marker's being useless."""
    if lies_above_one(here) or not dependence_p_value(view.cohort) < LEVEL:
        return ""
    return "That test covers all of the follow-up, and not that time alone."


def caveats(view: View) -> str:
    """What a reader must know before quoting the conclusion."""
    words = {
        "apparent": "The score was fitted on these same subjects, so its performance is apparent "
        "and may be lower in others",
        "cross-validated": "The score was cross-validated",
        "external": "The score was fitted on other subjects, so this is an external validation",
        "supplied": "The score is not known to have been fitted on other subjects only",
        "shuffled": "The score was shuffled among the subjects, so the results show noise",
    }
    return sentences(words.get(score_kind(view.cohort), ""), screening(view.original))


def over_time(curve: Curve, table: str) -> str:
    """The course of HDS over the times of a table."""
    has = np.isfinite(curve.estimate)
    if has.sum() < 2:
        return ""
    judgeable = int(np.isfinite(curve.lower[has]).sum())
    above = sum(map(is_above_one, curve.lower[has], curve.lower[has], curve.upper[has]))
    values = span(curve.estimate[has])
    course = f"ranges from {values}" if " to " in values else f"stays at {values}"
    text = f"Over the {has.sum()} times with an estimate in {table}, HDS {course}"
    if not judgeable:
        return f"{text}."
    how_many = "all" if above == has.sum() else str(above) if above else "none"
    return f"{text}, and its interval lies above 1 at {how_many} of them."


def information(view: View) -> str:
    own, support, extrapolated = information_text(view)
    text = (
        "The mutual information between the score and the time of the event, which is 0 for a "
        f"useless marker, is {own}."
    )
    if view.information().support_ > 0.995:
        return text
    return (
        f"{text} That covers follow-up to {support}. If the rest were like it, the information "
        f"would be {extrapolated} nats."
    )


def in_parts(view: View, time: float, curves: dict[str, Curve]) -> str:
    """HDS at one of the curves' times, for each of some causes or groups."""
    parts = []
    for name, curve in curves.items():
        at = list(curve.times).index(time)
        estimate, lower, upper = curve.estimate[at], curve.lower[at], curve.upper[at]
        interval = f" (95% CI {ratio_range(lower, upper)})" * bool(upper >= lower)
        value = (
            "not estimable" if np.isnan(estimate) else ratio_text(estimate, lower, upper) + interval
        )
        parts.append(f"{value} for {name}")
    return f"At {moment(view, time)}, HDS is {joined(parts)}"


def hazard_ratios(view: View) -> str:
    """The direction of each effect, which HDS does not tell, and any assumption that is in doubt."""
    table = cox_model.model(view).table

    def named(chosen: object) -> str:
        names = list(map(str, table.index[chosen]))
        return joined(names) if len(names) <= 8 else counted(len(names), "marker")

    effects = [
        f"higher values of {names} go with a {way} hazard"
        for way, chosen in (("higher", table["lower"] > 1), ("lower", table["upper"] < 1))
        if (names := named(chosen))
    ]
    found = ", and ".join(effects) or "no hazard ratio has an interval that leaves out 1"
    given = "With the other markers held fixed, " if len(table) > 1 else "In that model, "
    tests = {"proportional hazards": "ph_p_value", "a log-linear effect": "linearity_p_value"}
    tests = {name: column for name, column in tests.items() if table[column].notna().any()}
    doubts = [
        f"against {assumption} for {names}"
        for assumption, column in tests.items()
        if (names := named(table[column] < LEVEL))
    ]
    checks = f"At the 5% level, the tests speak {', and '.join(doubts)}"
    if not doubts:
        checks = f"At the 5% level, no test speaks against {' or '.join(tests)}" * bool(tests)
    return sentences(given + found, checks)
