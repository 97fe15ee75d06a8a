"""Ready cohorts, offline. See ``bundled/CREDITS.md`` for their sources and licence."""

from importlib.resources import files

import numpy as np
import pandas as pd

from .cohort import Cohort
from .file_notes import note_labels

PBC_MARKERS = "log(bili) + log(protime) + edema + albumin + age"
BREAST_MARKERS = "age + meno + large + high_grade + log1p(nodes) + log1p(pgr) + hormon"
TABLES = ("pbc", "pbcseq", "veteran", "rotterdam", "gbsg", "antolini")


def table(name: str) -> pd.DataFrame:
    """A bundled table, with all its rows and columns.

    Parameters
    ----------
    name : {"pbc", "pbcseq", "veteran", "rotterdam", "gbsg", "antolini"}
        All but the last come from R's survival package.

    Returns
    -------
    DataFrame
        A fresh copy.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> hw.datasets.table("pbc").shape
    (418, 20)
    """
    if name not in TABLES:
        raise ValueError(f"There is no bundled table {name!r}. Choose from {TABLES}.")
    with (files("hds_widgets.data") / "bundled" / f"{name}.csv").open("rb") as stream:
        return pd.read_csv(stream)


def _sourced(cohort: Cohort, function: str, **changed: object) -> Cohort:
    arguments = ", ".join(f"{key}={value!r}" for key, value in changed.items() if value)
    return cohort.derive(source=f"hw.datasets.{function}({arguments})")


def _with_pbc_labels(frame: pd.DataFrame) -> pd.DataFrame:
    note_labels(frame, {"status": {0: "alive", 1: "transplant", 2: "death"}})
    return frame


def pbc(markers: str | list[str] | None = None) -> Cohort:
    """The 312 randomised patients of the Mayo Clinic trial in primary biliary cirrhosis.

    The event is death, and a transplant counts as censoring, as in Liang's dissertation.
    ``pbc().with_competing("transplant")`` makes it a competing event.

    Parameters
    ----------
    markers : list of columns, or str, optional
        Column names or a formula. By default ``"log(bili) + log(protime) + edema + albumin +
        age"``.

    Returns
    -------
    Cohort
        Its times are in days.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> hw.datasets.pbc().summary()
    'PBC · 312 subjects · 125 events'
    """
    cohort = Cohort(
        _with_pbc_labels(table("pbc").iloc[:312]), time="time", event="status", event_value=2,
        competing_value=[], subject="id", markers=markers or PBC_MARKERS, name="PBC", time_unit="days",
    )  # fmt: skip
    return _sourced(cohort, "pbc", markers=markers)


def pbc_longitudinal(markers: str | list[str] | None = None, interpolate: bool = False) -> Cohort:
    """The 312 patients of the Mayo Clinic PBC trial, with markers from every visit.

    Follow-up is longer than in ``pbc``. The event is death, and age is that at entry.

    Parameters
    ----------
    markers : list of columns, or str, optional
        Column names or a formula. By default ``"log(bili) + log(protime) + edema + albumin +
        age"``.
    interpolate : bool, default False
        Move values linearly between visits, which looks ahead, in place of carrying them forward.

    Returns
    -------
    Cohort
        Its times are in days.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> hw.datasets.pbc_longitudinal().summary()
    'PBC visits · 312 subjects · 140 events'
    """
    cohort = Cohort.from_visits(
        _with_pbc_labels(table("pbcseq")), subject="id", visit="day", time="futime", event="status",
        event_value=2, competing_value=[], markers=markers or PBC_MARKERS, interpolate=interpolate,
        name="PBC visits", time_unit="days",
    )  # fmt: skip
    return _sourced(cohort, "pbc_longitudinal", markers=markers, interpolate=interpolate)


def veteran(markers: str | list[str] | None = None) -> Cohort:
    """137 lung cancer patients of a Veterans Administration trial.

    The event is death.

    Parameters
    ----------
    markers : list of columns, or str, optional
        Column names or a formula. By default the Karnofsky score, whose effect fades with time.

    Returns
    -------
    Cohort
        Its times are in days.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> hw.datasets.veteran().summary()
    'Veteran · 137 subjects · 128 events'
    """
    cohort = Cohort(
        table("veteran"), time="time", event="status", markers=markers or ["karno"],
        name="Veteran", time_unit="days",
    )  # fmt: skip
    return _sourced(cohort, "veteran", markers=markers)


def rotterdam(markers: str | list[str] | None = None) -> Cohort:
    """2,982 breast cancer patients of the Rotterdam tumour bank.

    The event is recurrence or death, as in ``gbsg``. A death after follow-up for recurrence had
    ended is censored at that end, since a recurrence in between would have gone unseen.

    Parameters
    ----------
    markers : list of columns, or str, optional
        Column names or a formula. By default age, menopause, ``large`` (a tumour over 20 mm),
        ``high_grade`` (grade 3), nodes, progesterone receptors and hormonal treatment.

    Returns
    -------
    Cohort
        Its times are in days.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> hw.datasets.rotterdam().summary()
    'Rotterdam · 2,982 subjects · 1,670 events'
    """
    frame = table("rotterdam")
    died_in_view = (frame["death"] == 1) & (frame["dtime"] <= frame["rtime"])
    frame["status"] = np.maximum(frame["recur"], died_in_view)
    frame = frame.assign(large=frame["size"] != "<=20", high_grade=frame["grade"] == 3)
    cohort = Cohort(
        frame, time="rtime", event="status", subject="pid", markers=markers or BREAST_MARKERS,
        name="Rotterdam", time_unit="days",
    )  # fmt: skip
    return _sourced(cohort, "rotterdam", markers=markers)


def gbsg(markers: str | list[str] | None = None) -> Cohort:
    """686 breast cancer patients of the German Breast Cancer Study Group.

    The event is recurrence or death. It has the markers of ``rotterdam``, for external validation.

    Parameters
    ----------
    markers : list of columns, or str, optional
        Column names or a formula. By default age, menopause, ``large`` (a tumour over 20 mm),
        ``high_grade`` (grade 3), nodes, progesterone receptors and hormonal treatment.

    Returns
    -------
    Cohort
        Its times are in days.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> hw.datasets.gbsg().summary()
    'GBSG · 686 subjects · 299 events'
    """
    frame = table("gbsg")
    frame = frame.assign(large=frame["size"] > 20, high_grade=frame["grade"] == 3)
    cohort = Cohort(
        frame, time="rfstime", event="status", subject="pid", markers=markers or BREAST_MARKERS,
        name="GBSG", time_unit="days",
    )  # fmt: skip
    return _sourced(cohort, "gbsg", markers=markers)


def antolini() -> Cohort:
    """The 20 subjects of Antolini's slides, with a binary marker.

    Returns
    -------
    Cohort
        It is small enough to work through by hand.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> hw.datasets.antolini().summary()
    'Antolini · 20 subjects · 10 events'
    """
    cohort = Cohort(
        table("antolini"), time="time", event="event", markers=["marker"], name="Antolini"
    )
    return _sourced(cohort, "antolini")
