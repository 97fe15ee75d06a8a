"""A methods paragraph for a view, with its references."""

from importlib.metadata import version

import numpy as np

from ..core.bandwidths import Nearest, Normalised, Width
from ..core.formatting import number
from ..measures.estimator import Estimator
from .cases_and_controls import measure_of
from .design_text import design_sentences, group_sentences, measure_sentences
from .groups import has_groups
from .scene import Scene
from .settings import automatic_bandwidths
from .view import View

DISSERTATION = (
    "Liang CJ (2015). Methods for describing the time-varying predictive performance of survival models. "
    "Doctoral dissertation, University of Washington."
)
ZOU_AND_DONNER = (
    "Zou GY, Donner A (2008). Construction of confidence limits about effect measures: a general "
    "approach. Statistics in Medicine 27, 1693-1702."
)
SUPPLIED = {
    "external": "fitted on other subjects",
    "apparent": "fitted on these subjects, so performance is apparent",
    "supplied": "not known to have been fitted on other subjects only",
}


def references(scene: Scene, first_tab: bool = False) -> tuple[str, ...]:
    cited = scene.view.settings.kind.references
    if not first_tab:
        cited += measure_of(scene).references + (ZOU_AND_DONNER,) * has_groups(scene.view.original)
    return tuple(dict.fromkeys([DISSERTATION, *cited]))


def _other_measure(scene: Scene) -> str:
    kind = measure_of(scene)
    if scene.view.original.statuses.question and scene.definition != "incident/dynamic":
        return ""
    return f"A second measure, {kind.label}, was estimated {_how(kind)}. {measure_sentences(scene)}"


def _how(kind: type[Estimator]) -> str:
    return kind.methods or f"by the class {kind.__name__}"


def _width(width: Width, unit: str, noun: str) -> str:
    return (
        f"the nearest {width.count} {noun}"
        if isinstance(width, Nearest)
        else f"±{number(width)} {unit}".strip()
    )


def _score(view: View) -> str:
    cohort, names = view.original, ", ".join(view.original.marker_names)
    if cohort.provenance in SUPPLIED:
        text = f"The score was that of a supplied model, {SUPPLIED[cohort.provenance]}"
    elif len(cohort.marker_names) == 1:
        text = f"The marker was {names}"
    elif view.settings.score == "cross-validated":
        text = f"The markers ({names}) were combined into a Cox linear predictor by 10-fold cross-validation"
    else:
        text = f"The markers ({names}) were combined into a Cox linear predictor on the same "
        text += "subjects, so performance is apparent"
    updated = "; values were updated during follow-up" if cohort.has_updates else ""
    shuffle = (
        " The score was then shuffled among subjects, so the results show noise."
        if view.settings.shuffle
        else ""
    )
    return f"{text}{updated}.{shuffle}"


def _intervals(scene: Scene) -> str:
    view, band = scene.view, scene.banded_curve()
    analytic = view.hds.curve().interval
    table = analytic or f"pointwise 95%, from a normal bootstrap of {view.replicates} replicates"
    text = f"Reported intervals for HDS are {table}, {view.hds.estimator.interval_methods}"
    if band.interval and scene.band != "pointwise":
        text += f". The figure's band is {band.interval}"
    strips = view.settings.uses_strips
    text += (
        f". Intervals for the information come from {'a bootstrap' if strips else 'the surface'}."
    )
    if strips or band.replicates or not analytic:
        text += f" All resampling was by subject, with seed {view.settings.seed}."
    return text


def _bandwidths(view: View) -> str:
    cohort, settings, (marker, time) = view.original, view.settings, view.widths()
    chosen = "derived from widths " * settings.nearest
    if "kernel" in view.estimator().get_params() or settings.uses_strips:
        chosen += "chosen from the data, kernel widths by cross-validation and narrowed to lessen smoothing bias"
    else:
        chosen += "chosen by marginal likelihood"
    widths = settings.marker_bandwidth, settings.time_bandwidth
    match np.not_equal(automatic_bandwidths(cohort, settings), widths).tolist():
        case [True, True]:
            chosen = "set by the analyst"
        case [True, False]:
            chosen = f"the first set by the analyst and the second {chosen}"
        case [False, True]:
            chosen = f"the second set by the analyst and the first {chosen}"
    kernel = f" ({settings.kernel.capitalize()} kernel)"
    return (
        f"Where smoothing was needed, the bandwidths were {_width(marker, '', 'subjects')} for the "
        f"{'normalised ' * isinstance(marker, Normalised)}score and {_width(time, cohort.time_unit, 'events')} "
        f"for time{kernel * ('kernel' in view.estimator().get_params() or settings.uses_strips)}, {chosen}."
    )


def _corrections(view: View) -> str:
    if view.settings.uses_strips:
        correction = "corrected for" if view.settings.bias_correction else "not corrected for"
        return f"Strip estimates were {correction} the bias of each event counting towards its own hazard. "
    return "The surface's estimates were lowered by the expected optimism of the fitted score. " * (
        len(view.cohort.marker_names) > 1
    )


def _other_tabs(scene: Scene) -> str:
    checked = "Proportional hazards were checked by Grambsch and Therneau's test."
    return f"{checked} {group_sentences(scene)}{_other_measure(scene)}"


def paragraph(scene: Scene, first_tab: bool = False) -> str:
    """With ``first_tab``, it covers HDS, the hazards and the information only."""
    view = scene.view
    cohort, settings = view.original, view.settings
    left_out = cohort.audit.rows_left_out
    excluded = f", after leaving out {left_out:,} of {cohort.audit.rows_read:,} rows" * (
        left_out > 0
    )
    by_when = "of all causes by the end of follow-up" if cohort.rows.has_competing else "then"
    source = "hazard strips" if settings.uses_strips else "the smooth hazard surface"
    return (
        f"We studied {cohort.n_subjects:,} subjects with {cohort.n_events:,} events{excluded}. "
        f"{design_sentences(scene)}{_score(view)} "
        "Discrimination over time was measured by the hazard discrimination summary HDS(t), the mean "
        "hazard of those who have the event at t over that of those still at risk (Liang 2015), "
        f"estimated {_how(settings.kind)}. {_bandwidths(view)} The mutual information between "
        f"score and time was integrated from {source} up to the last event, and extrapolated by dividing "
        f"by the cumulative incidence {by_when}. {_corrections(view)}{_intervals(scene)} Dependence of any form "
        "was tested by three nested tests of the score's slope, shape and drift over time, combined by "
        f"Šidák's rule. {'' if first_tab else _other_tabs(scene)}"
        f"We used hds_widgets {version('hds_widgets')}."
    )
