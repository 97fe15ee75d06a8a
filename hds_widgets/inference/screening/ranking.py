"""Ranking many markers by the information they carry."""

import warnings
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ...core.risk_sets import risk_sets
from ...data.arrays import Floats, chunks, divide
from ...data.cohort import Cohort
from ...data.columns import marker_values, without_codes
from ...data.doubts.identifiers import identifier_columns
from ...data.errors import DataError, listing
from ...data.file_notes import value_labels
from ...data.frames import with_columns
from ...data.progress import Progress, shows_progress
from ...data.roles import Roles
from ...data.subjects import Subjects
from ..parallel import run_tasks
from .printing import screen_printing
from .quantile_groups import GroupedModel
from .score_test import cox_score

MAX_VALUES = 500_000_000
FEWEST_EVENTS = 10
NOISE_MARKERS = 8000
_BATCH_VALUES = 30_000  # the tables of more markers at once outgrow the processor's cache
_COPIED_VALUES = 2_000_000  # the table is read in parts, since pandas makes copies on the way
READING = ("subject", "origin", "closing", "missing", "allow", "time_unit")
_STAND_IN = "the subject's number"


@dataclass(frozen=True)
class _Batch:
    """Screens one run of the markers."""

    cohort: Cohort
    model: GroupedModel
    values: Floats
    parts: list[slice]
    inflation: float

    def __call__(self, number: int) -> Floats:
        values = self.values[self.parts[number]].take(self.cohort.rows.source, axis=1)
        values[np.isinf(values)] = np.nan
        fits = self.model.fit(values)
        statistic, events = fits.statistic / self.inflation, fits.events.sum(axis=1)
        information = np.vecdot(divide(statistic - fits.null_mean, 2 * fits.events, 0), fits.shares)
        by_period = fits.hds / (1 + fits.hds_noise * self.inflation)
        hds = divide(np.vecdot(by_period, fits.shares), fits.shares.sum(axis=1))
        known, cases = np.isfinite(values), risk_sets(self.cohort).event_rows
        return np.array(
            [
                information,
                hds,
                statistic.sum(axis=1) / fits.multiple,
                fits.freedom,
                cox_score(self.cohort, values),
                events,
                known.sum(axis=1),
                known[:, cases].sum(axis=1),
            ]
        )


def _inflation(cohort: Cohort, model: GroupedModel, seed: int) -> float:
    """What the model's own correction misses: noise's mean statistic over the mean in theory."""
    size, random = len(cohort.rows), np.random.default_rng(seed)
    if size > 5000:
        return 1.0
    statistic = freedom = 0.0
    for part in chunks(NOISE_MARKERS, _BATCH_VALUES // size):
        fits = model.fit(random.random((part.stop - part.start, size)))
        statistic, freedom = statistic + fits.statistic.sum(), freedom + fits.null_mean.sum()
    # One standard error is added, so that the factor's own noise errs on the safe side.
    return max(float(divide(statistic, freedom, 1) * (1 + np.sqrt(2 / max(freedom, 1)))), 1.0)


def _join_rows(values: Floats, notes: list[str], subjects: Subjects) -> None:
    for number, line in enumerate(values):
        try:
            line[:] = subjects.spread(line, "")
        except DataError:
            line[:], notes[number] = np.nan, "differs between a subject's rows"


def _matrix(frame: pd.DataFrame, names: pd.Index, roles: Roles) -> tuple[Floats, list[str]]:
    """One line a marker, and for each a note if it cannot be read."""
    places = np.flatnonzero(frame.columns.isin(names))
    places = places[frame.columns[places].get_indexer(names)]
    table = frame.copy(deep=False)
    for name in roles.missing.keys() & set(names):
        table[name] = without_codes(table[name], roles.missing[name], value_labels(frame, name))
    is_numeric = np.array([kind.kind in "biuf" for kind in table.dtypes])[places]
    values, notes = np.full((len(names), len(frame)), np.nan), [""] * len(names)
    numeric = np.flatnonzero(is_numeric)
    for part in chunks(len(numeric), _COPIED_VALUES // len(frame)):
        some = table.iloc[:, places[numeric[part]]]
        values[numeric[part]] = some.to_numpy(dtype=float, na_value=np.nan).T
    for number in np.flatnonzero(~is_numeric):
        try:
            cleaned = marker_values(table.iloc[:, places[number]], quote=False)
        except DataError as error:
            notes[number] = str(error)
            continue
        if not isinstance(cleaned.dtype, pd.CategoricalDtype):
            values[number] = cleaned
        elif len(cleaned.cat.categories) <= 2 or cleaned.cat.ordered:
            values[number] = cleaned.cat.codes.where(cleaned.notna())
        else:
            notes[number] = (
                "several unordered categories: screen their indicators, or explore it alone"
            )
    return values, notes


def _q_values(p_values: Floats) -> Floats:
    """Benjamini and Hochberg's, among the markers that could be tested."""
    # SciPy has this too, but scipy.stats takes longer to import than most screens take to run.
    q_values, tested = np.full(len(p_values), np.nan), np.count_nonzero(np.isfinite(p_values))
    order = np.argsort(p_values)[:tested][::-1]
    q_values[order] = np.minimum.accumulate(p_values[order] * tested / np.arange(tested, 0, -1))
    return q_values


@shows_progress("Screening")
def screen(
    frame: Any,
    *,
    time: Any = None,
    event: Any = None,
    event_value: object = None,
    markers: Sequence[Hashable] | None = None,
    competing_value: object = None,
    cause: object = None,
    weight: Hashable | None = None,
    strata: Hashable | list[Hashable] | None = None,
    seed: int = 0,
    workers: int | None = None,
    progress: Progress = True,
    **reading: Any,
) -> pd.DataFrame:
    """Rank many markers, one at a time, by what each tells about the time of the event.

    It finds U-shaped and fading effects as well as log-linear ones. Each marker is judged on the
    rows where it is not missing.

    Parameters
    ----------
    frame : DataFrame, file or array
        One row a subject.
    time : column, optional
        The follow-up time.
    event : column, optional
        The status.
    event_value : scalar or list, optional
        The status value or values that count as the event. It is required unless the status is 0/1
        or boolean.
    markers : list of columns, optional
        The markers to rank; by default all other columns but an identifier, such as "id".
    competing_value : scalar or list, optional
        The statuses that end follow-up by another cause, as in ``Cohort``.
    cause : str or scalar, optional
        The cause to screen for, by its name or status value. By default it is the event.
    weight : column, optional
        Sampling weights. The p-values are then design-based.
    strata : column or list of columns, optional
        Classes with their own baseline hazards. Markers are then judged within them.
    seed : int, default 0
        Fixes the noise markers on which the p-values are calibrated.
    workers : int, optional
        The number of processes; by default all cores if that pays. It never changes the result.
    progress : bool or callable, default True
        Whether to show progress once the work has taken a second. A function is called with (done,
        total) instead.
    **reading
        ``Cohort``'s ``subject``, ``origin``, ``closing``, ``missing`` and ``allow``.

    Returns
    -------
    DataFrame
        One line a marker, most informative first: ``information`` (nats); ``hds``, averaged over
        the event times, and ``hds_rank``; ``p_value`` and ``q_value`` for any dependence;
        ``cox_z``, ``cox_p_value`` and ``cox_q_value`` for a log-linear one; ``subjects`` and
        ``events``; and a ``note`` where a marker cannot be screened. Its ``attrs["definition"]``
        says how other causes, weights and strata entered, and ``attrs["identifiers"]`` lists
        the columns that were left out as such.

    Notes
    -----
    Each marker is cut into a few quantile groups, and follow-up into a few periods. The information
    is the log likelihood ratio of the groups' hazards, less half its degrees of freedom, per event.
    So the figures of a real marker run somewhat below those of ``MutualInformation`` and
    ``SmoothHDS``. Censoring may depend on the marker. The q-values are Benjamini and Hochberg's.

    In both rankings a marker counts for the share of the events at which it is known, or the
    noisier figures of incomplete ones would come first.

    The hazard is cause-specific, among those free of every cause, so a marker that drives only a
    competing cause is useless. Under sampling weights, the likelihood ratio has Rao and Scott's
    second-order correction, and the Cox test a sandwich variance.

    ``docs/information.md#screening`` explains the method.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> table = hw.datasets.table("veteran")
    >>> markers = ["karno", "age", "diagtime"]
    >>> ranking = hw.screen(table, time="time", event="status", markers=markers, progress=False)
    >>> ranking.index[0]
    'karno'
    """
    from scipy.special import chdtrc, ndtr

    if reading.pop("group", None) is not None:
        raise DataError(
            "A screen gives one ranking, so it takes no group=. Screen each group's rows in turn, "
            "or give strata= to judge the markers within the groups."
        )
    if unknown := reading.keys() - set(READING):
        raise TypeError(
            f"screen() takes no {min(unknown)}=. It takes {listing(READING)} of Cohort's."
        )
    reading |= {"competing_value": competing_value, "weight": weight, "strata": strata}
    reading = {name: value for name, value in reading.items() if value is not None}
    frame, time, event, given = with_columns(frame, time, event, markers)
    markers = None if markers is None else given
    roles = Roles(time, event, [_STAND_IN], event_value, **reading)
    outcome = roles.outcome_columns(frame) + roles.design_columns
    others = frame.columns[[name not in outcome for name in frame.columns]]
    skipped = identifier_columns(frame, outcome) if markers is None else []
    names = (
        others.drop(skipped)
        if markers is None
        else pd.Index([markers] if isinstance(markers, str) else list(markers))
    )
    if len(frame) * len(names) > MAX_VALUES:
        raise DataError(
            f"{len(names):,} markers on {len(frame):,} rows is beyond "
            f"the limit of {MAX_VALUES:,} values. Screen them in parts."
        )
    faulty = names[
        ~names.isin(others) | names.duplicated() | names.isin(others[others.duplicated()])
    ]
    if not len(names):
        raise DataError(
            "There is no marker to screen. Give a table with columns beside the outcome."
        )
    if len(faulty):
        raise DataError(
            "Name each marker once, among the columns other than the outcome, the weight and the "
            f"strata. Check: {listing(map(repr, faulty))}."
        )
    subjects = Subjects.of(frame, roles)
    widened = frame.copy(deep=False)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", pd.errors.PerformanceWarning)
        widened[_STAND_IN] = subjects.codes
    cohort = Cohort(
        widened, time=time, event=event, event_value=event_value, markers=[_STAND_IN], **reading
    )
    cohort = cohort if cause is None else cohort.for_cause(cause)
    model, (values, notes) = GroupedModel(cohort), _matrix(frame, names, roles)
    if subjects.repeat:
        _join_rows(values, notes, subjects)
    parts = list(chunks(len(names), _BATCH_VALUES // len(frame)))
    batch = _Batch(cohort, model, values, parts, _inflation(cohort, model, seed))
    results = np.hstack(
        run_tasks(batch, len(parts), workers=workers, progress=progress, name="Screening")
    )
    weighted_events, (measured, events) = results[-3].round(9), results[-2:].astype(int)
    effective = "effective " * (cohort.rows.sampling_weight is not None)
    within = " within strata" * (cohort.rows.stratum is not None)
    reasons = np.where(
        weighted_events < FEWEST_EVENTS,
        f"fewer than {FEWEST_EVENTS} {effective}events",
        np.where(results[3] == 0, f"constant{within}", ""),
    )
    notes = [note or str(reason) for note, reason in zip(notes, reasons, strict=True)]
    information, hds, statistic, freedom, z = np.where(
        [not note for note in notes], results[:5], np.nan
    )
    p_value, cox_p_value = chdtrc(freedom, statistic), 2 * ndtr(-np.abs(z))
    known = weighted_events / risk_sets(cohort).events.sum()
    columns = {
        "information": information, "p_value": p_value, "q_value": _q_values(p_value), "hds": hds,
        "hds_rank": pd.Series((hds - 1) * known).rank(ascending=False, method="min").astype("Int64").array,
        "cox_z": z, "cox_p_value": cox_p_value, "cox_q_value": _q_values(cox_p_value),
        "subjects": measured, "events": events, "note": notes,
    }  # fmt: skip
    table = pd.DataFrame(columns, index=names.to_flat_index().rename("marker"))
    table.attrs["definition"] = "; ".join(cohort.design_remarks(within_strata=True))
    table.attrs["identifiers"] = skipped
    table.attrs["has_design"] = cohort.has_design
    return screen_printing(table).of(table).iloc[np.argsort(-information * known, kind="stable")]
