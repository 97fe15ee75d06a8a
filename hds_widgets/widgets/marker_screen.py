"""The ranking of many markers, with the explorer one click away."""

import warnings
from collections.abc import Hashable
from functools import partial
from html import escape
from os import PathLike
from textwrap import wrap
from typing import Any

import ipywidgets
import numpy as np
from traitlets import Any as AnyTrait
from traitlets import TraitError, validate

from ..charts.screening import FALSE_DISCOVERY_RATE, discoveries, evidence
from ..data.cohort import Cohort
from ..data.errors import DataError, DataWarning, listing
from ..data.frames import with_columns
from ..data.literals import keywords
from ..data.progress import shows_progress, waiting
from ..data.recipe import Source
from ..inference.screening.ranking import screen
from .bqplot_renderer import Plot
from .card import Card
from .explorer import Explorer
from .keeping.call_site import CallSite
from .keeping.origin import table_code
from .parts import grid, problem, row, styled
from .private import PrivateHTML
from .snapshot import Root

LISTED = 300
ROOM = 32  # the characters that a small screen has left for the rank, the name and n
# The other arguments of ``screen`` are those of ``Cohort``.
SCREENING = ("cause", "seed", "workers", "progress")
ORDERS = [
    ("Information", "place"),
    ("Information test", "p_value"),
    ("HDS", "hds_rank"),
    ("Cox test", "cox_order"),
]
EXPLANATION = (
    "Each point is a marker, further right if a Cox model finds a trend in it and higher if the "
    "information test finds any dependence. In the list, nats are the mutual information, and q is "
    "the share of false discoveries to expect if you accept that marker and all with a smaller p."
)


class MarkerScreen(Root):
    """Many markers ranked by their information, as a widget. A click opens one in the explorer.

    The ranking is that of ``screen``.

    Parameters
    ----------
    frame : DataFrame, file or array
        One row a subject.
    time : column, optional
        The follow-up time.
    event : column, optional
        The status.
    markers : list of columns, optional
        The markers to rank; by default all other columns but an identifier, such as "id".
    **options
        The other arguments of ``screen``, such as ``event_value``, ``competing_value``, ``cause``,
        ``weight`` and ``strata``. They hold for the explorer too.

    Attributes
    ----------
    results : DataFrame
        The ranking.
    marker : str
        The open marker; a trait.
    explorer : Explorer
        Its explorer, whose results and report say that the marker was picked from the others.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> table = hw.datasets.table("veteran")
    >>> ranking = hw.MarkerScreen(table, time="time", event="status", markers=["karno", "age"])
    >>> list(ranking.results.index)
    ['karno', 'age']
    >>> ranking.close()
    """

    name = "Evidence for each marker"
    marker: Any = AnyTrait(None)

    @shows_progress("Screening")
    def __init__(
        self,
        frame: Any,
        *,
        time: Any = None,
        event: Any = None,
        markers: Any = None,
        **options: Any,
    ) -> None:
        self._table = table_code(frame, CallSite.of_caller(frame, MarkerScreen))
        if isinstance(frame, str | PathLike):
            source = Source.of(frame)
            frame, self._table = source.frame, source.code
        self._frame, time, event, named = with_columns(frame, time, event, markers)
        options |= {"time": time, "event": event}
        self.results = screen(self._frame, markers=None if markers is None else named, **options)
        skipped = self.results.attrs["identifiers"]
        self._outcome = {name: value for name, value in options.items() if name not in SCREENING}
        self._cause = options.get("cause")
        super().__init__()
        self.explorer: Explorer | None = None
        self._tested = self.results[self.results["note"] == ""].assign(
            place=lambda table: np.arange(len(table)), cox_order=lambda table: -table["cox_z"].abs()
        )
        self._untested = self.results["note"][self.results["note"] != ""]
        self.order = ipywidgets.Dropdown(options=ORDERS, description="Rank by")
        self.order.observe(self._list, "value")
        self.search = ipywidgets.Text(placeholder="Find a marker", **styled("grow"))
        self.search.observe(self._list, "value")
        self.ranking = ipywidgets.Select(
            layout={"width": "100%", "height": "208px"}, **styled("ranking")
        )
        self.ranking.observe(self._picked, "value")
        self.titles = ipywidgets.HTML(**styled("titles"))
        self.notice = PrivateHTML()
        by_information, by_cox = discoveries(self._tested).sum(axis=0)
        definition = self.results.attrs["definition"]
        heading = ipywidgets.HTML(
            f"<b>Of {len(self._tested):,} markers, the information test finds {by_information:,} and "
            f"the Cox test {by_cox:,}</b>, each at a false-discovery rate of {FALSE_DISCOVERY_RATE:.0%}."
            + f'<br><span class="tex2jax_ignore mathjax_ignore">Definition: {escape(definition)}.</span>'
            * bool(definition)
            + f"<br>The list ends with {len(self._untested):,} that could not be screened."
            * bool(len(self._untested))
            + f"<br>Left out as an identifier: {escape(listing(map(str, skipped)))}."
            * bool(skipped),
            **styled("wide"),
        )
        self.scatter = Card(Plot(self.name, 214), hint="click one", explanation=EXPLANATION)
        self.cards = [self.scatter]
        layer = self.scatter.plots[0].layer
        layer.name_with(lambda place: str(self._tested.index[place]))
        layer.gesture = "point"
        layer.observe(
            lambda change: setattr(self, "marker", self._tested.index[int(change["new"][2])]),
            "pointer",
        )
        self.scatter.draw(evidence(self._tested, None))
        self._list()
        ranking = ipywidgets.VBox([row(self.search, self.order), self.titles, self.ranking])
        self.children = [self.sheet, grid(heading, ranking, self.scatter), self.notice]
        self.observe(self._open, "marker")

    @validate("marker")
    def _valid_marker(self, proposal: Any) -> Hashable:
        name = proposal["value"]
        if not isinstance(name, Hashable) or name not in self.results.index:
            raise TraitError(
                f"marker is {name!r}. Choose from {listing(map(repr, self.results.index))}."
            )
        return name

    def _picked(self, change: Any) -> None:
        if change["new"] is not None:
            self.marker = change["new"]

    def _list(self, _: Any = None) -> None:
        ranked = self._tested.sort_values(self.order.value, kind="stable")
        wanted = self.search.value.strip().casefold()
        places = np.flatnonzero([wanted in str(name).casefold() for name in ranked.index])[:LISTED]
        best = ranked.iloc[places]
        untested = [name for name in self._untested.index if wanted in str(name).casefold()]
        del untested[LISTED:]
        digits = len(str(places.max(initial=0) + 1))
        most = len(f"{max(best['subjects'], default=0):,}") + 1
        longest = max(len(str(name)) for name in ("Marker", *best.index, *untested))
        width = min(longest, ROOM - digits - most)
        self.titles.value = (
            f"{'':{digits}} {'Marker':<{width}} {'nats':>6} {'HDS':>5} {'q':>8} {'Cox q':>8} "
            f"{'n':>{most}}"
        )
        self.ranking.index = None  # or new options would select their first
        self.ranking.options = [
            (
                f"{place + 1:>{digits}} {name!s:<{width}} {line.information:z6.3f} {line.hds:5.2f} "
                f"{line.q_value:8.2g} {line.cox_q_value:8.2g} {line.subjects:{most},}",
                name,
            )
            for place, (name, line) in zip(places, best.iterrows(), strict=True)
        ] + [
            (f"{'–':>{digits}} {name!s:<{width}}  {self._reason(name)}", name) for name in untested
        ]
        self._highlight()

    def _reason(self, name: Hashable) -> str:
        """The note without its remedy. ``screen`` quotes no cell in it."""
        reason = str(self._untested[name]).removeprefix(f"Marker {name!r} ").split(". ")[0]
        # The list makes its spaces unbreakable.
        return "\u200b".join(wrap(reason, 20, drop_whitespace=False))

    def _highlight(self) -> None:
        listed = [name for _, name in self.ranking.options]
        self.ranking.index = listed.index(self.marker) if self.marker in listed else None

    def _open(self, _: Any) -> None:
        self._highlight()
        self.scatter.draw(evidence(self._tested, self.marker))
        self.picture_is_old()
        if self.explorer is not None:
            self.explorer.close()
        self.explorer, self.children = None, self.children[:3]
        if self.marker is None:
            self.notice.value = ""
            return
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", DataWarning)  # the audit is shown instead
                cohort = Cohort(self._frame, **self._outcome, markers=[self.marker])
            given = {name: value for name, value in self._outcome.items() if value is not None}
            arguments = ", ".join([self._table, *keywords(given | {"markers": [self.marker]})])
            cohort = cohort.derive(source=f"hw.Cohort({arguments})")
            if self._cause is not None:
                cohort = cohort.for_cause(self._cause)
            if len(self._tested) > 1:
                cohort = cohort.picked_from(len(self._tested))
            if self.marker in self._untested.index:  # its categories might be identifiers
                raise DataError(f"Not screened: {self._untested[self.marker]}.")
            with waiting("Opening", line=partial(setattr, self.notice, "value")):
                self.explorer = Explorer(cohort)
        except DataError as error:
            self.notice.value = problem(error)
            return
        self.notice.value = escape(
            "; ".join(cohort.audit.lines(name_rows=False))
            + ". A marker picked for its rank looks better here than it is."
        )
        self.children = [*self.children, self.explorer]

    def close(self) -> None:
        if getattr(self, "explorer", None) is not None:
            self.explorer.close()  # type: ignore[union-attr]
        super().close()

    def __repr__(self) -> str:
        return f"<MarkerScreen: {len(self.results):,} markers>"
