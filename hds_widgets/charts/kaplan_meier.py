"""The Kaplan-Meier curves of the score's thirds, or their cumulative incidences if causes compete."""

from functools import partial

import numpy as np

from ..analysis.causes import has_causes
from ..analysis.comparisons import baseline_of
from ..analysis.scene import Scene
from ..analysis.sentences import moment
from ..core.cache import cached
from ..core.formatting import number, p_equals
from ..core.risk_sets import RiskSets, risk_sets
from ..data.arrays import Ints
from ..data.cohort import Cohort
from ..data.errors import DataError
from ..drawing.description import AtRisk, Axis, Chart, Line
from ..drawing.style import BLUE, GREEN, ORANGE, round_up
from ..survival.score import marker_axis, score_alone, score_kind, score_name
from .axes import over_time, time_domain

STYLES = ((BLUE, "solid"), (GREEN, "dotted"), (ORANGE, "dashed"))
STEPS = 500


@cached
def _groups(judged: Cohort) -> tuple[Cohort, Ints, dict[str, RiskSets]]:
    """The cohort of first values, each row's third, and each third's risk sets."""
    given = score_alone(judged)
    if question := given.statuses.question:
        raise DataError(question)
    cohort = baseline_of(given) if given.has_updates else given
    if not cohort.rows.is_baseline:
        raise DataError("These curves need a common start of follow-up. Use cohort.landmark(t).")
    group, labels = _thirds(cohort)
    sets = risk_sets(cohort)
    return cohort, group, {label: sets.among(group == at) for at, label in enumerate(labels)}


def read_thirds(scene: Scene) -> str:
    cohort, _, thirds = _groups(scene.view.cohort)
    at, competes, parts = np.array([scene.time]), has_causes(cohort), []
    for label, sets in thirds.items():
        share = (sets.incidence(at) if competes else sets.survival(at))[0]
        value = f"{share:.2f}" if scene.time <= sets.period[1] else "no longer followed"
        parts.append(f"{value} ({label.lower()})")
    name = "Cumulative incidence" if competes else "Event-free"
    return f"{name} at {moment(scene.view, scene.time)}: {', '.join(parts)}."


def kaplan_meier(scene: Scene) -> Chart:
    given, (cohort, group, thirds) = score_alone(scene.view.cohort), _groups(scene.view.cohort)
    labels, competes = list(thirds), has_causes(cohort)
    times, lines = np.linspace(*time_domain(scene.view.original), STEPS), []
    table = []
    for index, (label, sets) in enumerate(thirds.items()):
        table.append(AtRisk.of(sets, label))
        share = sets.incidence(times) if competes else sets.survival(times)
        # A curve ends at the first step of the grid that its follow-up does not reach.
        share = np.where(np.append(times[0], times[:-1]) > sets.period[1], np.nan, share)
        colour, dashes = STYLES[-1 if index == len(labels) - 1 else index]
        dashes = "solid" if scene.interactive else dashes  # paper may be grey
        x, y = np.repeat(times, 2)[1:], np.repeat(share, 2)[:-1]
        lines.append(Line(x, y, label=label, colour=colour, dashes=dashes, width=2))
    notes = [score_name(cohort) + ", first values" * given.has_updates]
    if not scene.interactive:
        kind, is_split = score_kind(given), len(marker_axis(cohort)) > 3
        notes[0] = f"{'thirds of' if is_split and len(labels) == 3 else 'by'} {notes[0]}"
        notes[0] += f" ({kind})" * (kind != "marker" and kind not in notes[0])
    is_weighted = cohort.rows.sampling_weight is not None
    notes += ["weighted"] * is_weighted + ["strata pooled"] * (cohort.rows.stratum is not None)
    # A score that may have been fitted to these outcomes would pass the test too easily, and
    # sampling weights would make it wrong.
    is_given = score_kind(given) in ("marker", "external", "shuffled")
    if len(labels) > 1 and is_given and not is_weighted:
        notes.append(f"{'cause-specific ' * competes}log-rank {p_equals(_log_rank(cohort, group))}")
    title, y_axis = "Kaplan-Meier", Axis("Share event-free", (0, 1.02))
    if competes:
        top = min(round_up(1.05 * float(np.nanmax([line.y for line in lines])) or 1), 1.02)
        title = "Cumulative incidence"
        y_axis = Axis(title if scene.interactive else f"{title} of {cohort.cause}", (0, top))
    note = "; ".join(notes)
    return over_time(scene.view.original, title, y_axis, *lines, note=note, risk_table=tuple(table))


def _log_rank(cohort: Cohort, group: Ints) -> float:
    from lifelines.statistics import multivariate_logrank_test  # it takes a second to load

    event = risk_sets(cohort).is_event
    return float(multivariate_logrank_test(cohort.rows.stop, group, event).p_value)


def _thirds(cohort: Cohort) -> tuple[Ints, list[str]]:
    """Each row's group, and the groups' ranges. Tied scores stay together, so there may be two."""
    axis = marker_axis(cohort)
    middle = (axis.cumulative_weight[1:] - axis.weight / 2) / axis.cumulative_weight[-1]
    third = np.arange(len(axis)) if len(axis) <= 3 else np.floor(3 * middle)
    _, first, group = np.unique(third, return_index=True, return_inverse=True)
    lows, highs = axis.values[first], axis.values[np.append(first[1:], 0) - 1]
    if len(axis) > 3 == len(first) and cohort.provenance not in ("marker", "shuffled"):
        # A fitted score has no unit that a reader knows.
        return group[axis.bin_of], ["Lowest third", "Middle third", "Highest third"]
    digits, borders = 3, list(zip(highs, lows[1:], strict=False))
    while digits < 8 and any(number(a, digits) == number(b, digits) for a, b in borders):
        digits += 1
    text = partial(number, digits=digits)
    labels = [f"{text(low)} to {text(high)}" for low, high in zip(lows, highs, strict=True)]
    # The lowest and the highest value may be one subject's, so they are not shown.
    labels[0], labels[-1] = f"Up to {text(highs[0])}", f"{text(lows[-1])} or more"
    for alone in np.flatnonzero(lows == highs):
        labels[alone] = text(lows[alone])
    return group[axis.bin_of], labels
