"""A methods paragraph for a view, with its references."""

from importlib.metadata import version

from ..measures.style import number
from ..survival.bandwidths import Nearest, Width
from .scene import Scene
from .view import View, automatic_bandwidths

REFERENCES = (
    "Liang CJ (2015). Methods for describing the time-varying predictive performance of survival models. "
    "Doctoral dissertation, University of Washington.",
    "Cai and Sun (2003), for Cox coefficients that change in time.",
)
ESTIMATORS = {
    "cox": "from a Cox proportional hazards model",
    "local_cox": "from a Cox model with coefficients fitted locally in time (Cai and Sun 2003)",
    "risk_set": "from the Cox relative risks of those at risk",
    "partial_likelihood": "by kernel regression of the scaled terms of the Cox partial likelihood",
    "nonparametric": "from kernel hazards within strips of the score",
    "graphical": "by kernel regression of each case's ratio of strip hazard to marginal hazard",
}


def references(view: View) -> tuple[str, ...]:
    return REFERENCES if view.settings.estimator == "local_cox" else REFERENCES[:1]


def _width(width: Width, unit: str, noun: str) -> str:
    return (
        f"the nearest {width.count} {noun}"
        if isinstance(width, Nearest)
        else f"±{number(width)} {unit}".strip()
    )


def _score(view: View) -> str:
    cohort, names = view.original, ", ".join(view.original.marker_names)
    if len(cohort.marker_names) == 1:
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
    view, band = scene.view, scene.banded_curve().interval
    analytic = view.curve().interval
    table = analytic or f"pointwise 95%, from a normal bootstrap of {view.replicates} replicates"
    text = f"Tabulated intervals for HDS are {table}, on the log scale"
    if not analytic and view.estimator().fit(view.cohort).bias_probes():
        text += (
            " (linear below 1), with a standard error of at least 2 over the events in the time "
            "window, and extended for smoothing bias: by the change that doubling both bandwidths "
            "brings, and by the gap to the uncorrected estimate"
        )
    if band and scene.band != "pointwise":
        text += f". The figure's band is {band}"
    return (
        f"{text}. Intervals for the information come from a bootstrap. All resampling was by "
        f"subject, with seed {view.settings.seed}."
    )


def paragraph(scene: Scene) -> str:
    view = scene.view
    cohort, settings, (marker, time) = view.original, view.settings, view.widths()
    automatic = automatic_bandwidths(cohort, settings.estimator, settings.score, settings.kernel)
    if automatic != (settings.marker_bandwidth, settings.time_bandwidth):
        chosen = "set by the analyst"
    else:
        chosen = "derived from widths " * settings.nearest
        chosen += "chosen by cross-validation and narrowed to lessen smoothing bias"
    correction = "corrected for" if settings.bias_correction else "not corrected for"
    left_out = cohort.audit.rows_left_out
    excluded = f", after leaving out {left_out:,} of {cohort.audit.rows_read:,} rows" * (
        left_out > 0
    )
    return (
        f"We studied {cohort.n_subjects:,} subjects with {cohort.n_events:,} events{excluded}. "
        f"{_score(view)} "
        "Discrimination over time was measured by the hazard discrimination summary HDS(t), the mean "
        "hazard of those who have the event at t over that of those still at risk (Liang 2015), "
        f"estimated {ESTIMATORS[settings.estimator]}. Where smoothing was needed, the bandwidths were "
        f"{_width(marker, '', 'subjects')} for the score and {_width(time, cohort.time_unit, 'events')} "
        f"for time ({settings.kernel.capitalize()} kernel), {chosen}. The mutual information between "
        "score and time was integrated up to the last event, and extrapolated by dividing by the "
        f"cumulative incidence then. Strip estimates were {correction} the bias of each "
        f"event counting towards its own hazard. {_intervals(scene)} Proportional hazards were "
        f"checked by Grambsch and Therneau's test. We used hds_widgets {version('hds_widgets')}."
    )
