"""A methods paragraph for a view, with its references."""

from importlib.metadata import version

from ..core.bandwidths import Nearest, Normalised, Width
from ..core.formatting import number
from ..data.errors import DataError, joined
from ..measures.estimator import BANDWIDTHS, Estimator
from . import scorecards
from .cases_and_controls import measure_of
from .design_text import design_sentences, group_sentences, measure_sentences
from .groups import has_groups
from .scene import Scene
from .settings import FOLDS, set_by_hand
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
    match [name in set_by_hand(cohort, settings) for name in BANDWIDTHS]:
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


def _agreement(view: View) -> str:
    widths = " with the same estimator at half, once and twice each automatic bandwidth, and"
    return (
        f"The estimate at one time was compared{widths * bool(view.hds.estimator.bandwidths)} with "
        "other estimators of HDS at their own automatic bandwidths."
    )


def _scorecard(scene: Scene) -> str:
    """Empty, or ending in a space."""
    try:
        lineup = scorecards.lineup(scene)
    except DataError:  # the scorecard's own section says why there is none
        return ""
    models = lineup.models.values()
    has = [name for name in ("auc", "brier") if not all(model.lacks(name) for model in models)]
    measures = [
        "Harrell's C",
        "HDS and the information from the smooth surface at automatic bandwidths",
    ]
    measures += ["the cumulative/dynamic AUC"] * ("auc" in has)
    text = f"The scorecard gave {'; '.join(measures)}. "
    if "brier" in has:
        text += (
            "Predicted risks were judged by the Brier score, by the share of a null model's Brier "
            "score that they saved (IPA), by observed over expected risk, by the calibration slope "
            "and curve, and by the net benefit. "
        )
    if has:
        text += "Censoring was allowed for by inverse probability weights, estimated among those with a similar score. "
    if (
        any(model.cohort.fitted_from for model in models)
        and scene.view.settings.score != "apparent"
    ):
        text += f"The Cox models that were fitted here were cross-validated with {FOLDS} folds. "
    if outside := [f"“{name}”" for name, one in lineup.models.items() if one.score == "external"]:
        text += f"This was an external validation of {joined(outside)}, fitted to other subjects. "
    paired = ", and contrasts between models were paired" * (len(models) > 1)
    return f"{text}Its intervals were analytic and took each model as given{paired}. "


def paragraph(scene: Scene, first_tab: bool = False) -> str:
    return " ".join(paragraphs(scene, first_tab))


def paragraphs(scene: Scene, first_tab: bool = False) -> list[str]:
    """With ``first_tab``, they cover HDS, the hazards and the information only."""
    view = scene.view
    cohort, settings = view.original, view.settings
    left_out = cohort.audit.rows_left_out
    excluded = f", after leaving out {left_out:,} of {cohort.audit.rows_read:,} rows" * (
        left_out > 0
    )
    by_when = "of all causes by the end of follow-up" if cohort.rows.has_competing else "then"
    source = "hazard strips" if settings.uses_strips else "the smooth hazard surface"
    main = [
        f"We studied {cohort.n_subjects:,} subjects with {cohort.n_events:,} events{excluded}. "
        f"{design_sentences(scene)}{_score(view)}",
        "Discrimination over time was measured by the hazard discrimination summary HDS(t), the mean "
        "hazard of those who have the event at t over that of those still at risk (Liang 2015), "
        f"estimated {_how(settings.kind)}. {_bandwidths(view)} The mutual information between "
        f"score and time was integrated from {source} up to the last event, and extrapolated by dividing "
        f"by the cumulative incidence {by_when}. {_corrections(view)}{_intervals(scene)} Dependence of any form "
        "was tested by three nested tests of the score's slope, shape and drift over time, combined by "
        "Šidák's rule.",
    ]
    others = (
        ""
        if first_tab
        else f"{_agreement(view)} {group_sentences(scene)}{_scorecard(scene)}{_other_measure(scene)}"
        "Proportional hazards were checked by Grambsch and Therneau's test. "
    )
    return [*main, f"{others}We used hds_widgets {version('hds_widgets')}."]
