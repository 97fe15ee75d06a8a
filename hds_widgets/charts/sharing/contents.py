"""All that the page can show: the charts and sentences for every position of its controls."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ...analysis import sentences
from ...analysis.scene import Scene
from ...analysis.settings import Settings
from ...analysis.view import View
from ...core.bandwidths import Nearest, Normalised
from ...core.cache import known
from ...core.formatting import decimals_between, number, ratio_text
from ...data.arrays import Floats
from ...data.errors import DataError
from ...data.literals import literal
from ...data.progress import Progress, reporter
from ...drawing.description import Band, Chart, Strip
from ...inference.threads import one_thread
from ...measures.curve import Curve
from ...measures.estimator import BANDWIDTHS
from ...measures.information.mutual_information import information_decimals
from .. import hds
from ..axes import over_time, ratio_axis
from ..subjects import subjects
from . import discretion
from .encoding import Json, chart_json, mark_json, numbers, usual_range, widened
from .grid import Ladder, Offer, cursor_times, offers, strip_centres, time_step
from .tabulated import TabulatedView

BOOTSTRAP_STEPS = 60
"""For the progress bar: about how many positions take as long as one bootstrap."""
ROOM_BELOW_ONE = 0.15
"""For the name of that line, as a share of the axis above it."""


@dataclass(frozen=True)
class Lead:
    """HDS(t) under one estimator and those bandwidths that it takes. ``words`` go with it."""

    chart: Chart
    words: Json


@dataclass(frozen=True)
class Sides:
    """The other panels, which all estimators on the same surface or strips have in common."""

    hazards: list[Chart]
    information: Chart
    words: Json


def _readouts(curve: Curve, form: Callable[..., str], unit: str = "") -> list[str]:
    """``form`` takes a number, and then the limits that it is printed with."""
    return [
        f"{form(value, lower, upper)}{unit}"
        + f" ({form(lower, lower, upper)} to {form(upper, lower, upper)})"
        * bool(np.isfinite(upper))
        if np.isfinite(value)
        else ""
        for value, lower, upper in zip(curve.estimate, curve.lower, curve.upper, strict=True)
    ]


class Contents:
    def __init__(self, scene: Scene, row_level: bool) -> None:
        if not row_level:
            discretion.require_enough_events(scene.view)
        events = scene.show_events and row_level
        self.scene = replace(scene, band="pointwise", show_events=events, interactive=False)
        self.row_level, self.step = row_level, time_step(scene.view.original)
        self.times: Floats = cursor_times(scene)
        self.centres, self.offers = strip_centres(scene), offers(scene.view)
        self._own = [one.home.estimator for one in self.offers].index(scene.view.settings.estimator)
        self._leads: dict[str, Lead] = {}
        self._sides: dict[str, Sides] = {}
        self._keys: dict[str, tuple[str, str]] = {}

    def compute(self, progress: Progress) -> None:
        """The positions that have a bootstrap go first, since others may share their results."""
        resampled = [offer.home for offer in self.offers if offer.is_resampled]
        rest = [position for offer in self.offers for position in offer.positions()]
        begun = BOOTSTRAP_STEPS * len(resampled)
        with one_thread(), reporter(progress, begun + len(rest), "Page") as report:
            furthest = 0

            def resampling(place: int, done: int, total: int) -> None:
                nonlocal furthest  # the information's bootstrap follows that of HDS, from 0 again
                report(furthest := max(furthest, int(BOOTSTRAP_STEPS * (place + done / total))))

            for place, settings in enumerate(resampled):
                self._add(settings, partial(resampling, place))
            for done, settings in enumerate(rest, begun + 1):
                self._add(settings)
                report(done)

    def _add(self, settings: Settings, resampling: Progress = False) -> None:
        view = TabulatedView(self.scene.view.given, settings, self.times)
        scene = replace(self.scene, view=view)
        lead = f"{settings.estimator} {view.estimator()!r}"
        sides = f"{settings.uses_strips} {view.widths()!r}"
        if lead not in self._leads:
            self._leads[lead] = self._lead(scene, view, resampling)
        if sides not in self._sides:
            self._sides[sides] = self._sides_of(scene, view, resampling)
        self._keys[repr(settings)] = lead, sides

    def _lead(self, scene: Scene, view: TabulatedView, resampling: Progress) -> Lead:
        try:
            view.hds.curve()
        except DataError as error:  # at these bandwidths only: the estimator was fitted at home
            axis = ratio_axis("HDS(t)", [])
            blank = over_time(view.original, "", axis, message=str(error))
            return Lead(discretion.on_round_times(blank, self.step), {})
        if resampling:
            with suppress(DataError):  # too many resamples failed; the page says that there is none
                view.hds.resample(resampling)
        chart, curve = discretion.on_round_times(hds.hds(scene), self.step), view.hds.curve()
        marks = [mark for mark in chart.marks if curve.interval or not isinstance(mark, Band)]
        words = {
            "sentences": sentences.at_each_time(view, curve),
            "readouts": _readouts(curve, ratio_text),
            "warning": sentences.doubts(view, on_screen=True, name_subjects=self.row_level),
            "interval": curve.interval * bool(np.isfinite(curve.upper).any()),
            "lacksInterval": view.hds.lacks_interval,
        }
        low, high = chart.y.limits or (1, 1)
        up = replace(chart.y, limits=(min(low, high**-ROOM_BELOW_ONE), high))
        return Lead(replace(chart, marks=tuple(marks), y=up), words)

    def _sides_of(self, scene: Scene, view: TabulatedView, resampling: Progress) -> Sides:
        scenes = [replace(scene, marker_value=centre) for centre in self.centres]
        hazards = [discretion.hazard(one, self.row_level) for one in scenes]
        if resampling and view.settings.uses_strips:
            with suppress(DataError):
                view.information_interval(progress=resampling)
        information, positions = discretion.information(view)
        usual, running = information_decimals(view.cohort), view.information().curve(self.times)

        def nats(value: float, *limits: float) -> str:
            return f"{value:z.{decimals_between(usual, *limits)}f}"

        words: Json = {
            "positions": numbers(positions, 3),
            "readouts": _readouts(running, nats, " nats so far"),
            "total": sentences.information_summary(view),
            "lacksInterval": view.settings.uses_strips and known(view.information_interval) is None,
        }
        if self.row_level:
            edges = (view.strips().edges(centre) for centre in self.centres)
            words["strips"] = [mark_json(Strip(*ends, opacity=0.16), self.times) for ends in edges]
        hazards = [discretion.on_round_times(chart, self.step) for chart in hazards]
        return Sides(hazards, information, words)

    def opening(self) -> Lead:
        """Under the sender's settings."""
        return self._leads[self._keys[repr(self.offers[self._own].home)][0]]

    def _slider(self, offer: Offer, which: str, ladder: Ladder) -> Json:
        unit = f" {self.scene.view.original.time_unit}".rstrip() * (which == "time_bandwidth")

        def label(width: float) -> str:
            view = View(self.scene.view.given, replace(offer.home, **{which: width}))  # type: ignore[arg-type]
            if isinstance(used := view.widths()[BANDWIDTHS.index(which)], Nearest):
                return f"nearest {used.count:,} {'events' if which == 'time_bandwidth' else 'subjects'}"
            return f"±{number(width)}{unit}" + ", normalised" * isinstance(width, Normalised)

        return {
            "values": numbers(np.array(ladder.widths), 3),
            "labels": list(map(label, ladder.widths)),
            "arguments": [
                f"{which}={literal('auto' if place == ladder.automatic else width)}"
                for place, width in enumerate(ladder.widths)
            ],
            "automatic": ladder.automatic,
            "home": ladder.home,
            "isIgnored": which not in offer.home.kind().bandwidths,
        }

    def json(self) -> Json:
        """``js/page/contents.js`` describes it."""
        view, strip = self.scene.view, list(self.centres).index(self.scene.marker_value)
        leads: Json = {}
        sides: Json = {}
        estimators: list[Json] = []
        for offer in self.offers:
            keys = [self._keys[repr(position)] for position in offer.positions()]
            home = self._keys[repr(offer.home)]
            leads |= self._leads_json([key for key, _ in keys], home[0])
            estimators.append({
                "name": offer.home.estimator,
                "label": offer.home.kind.label,
                "about": offer.home.kind.methods,
                "sliders": [
                    self._slider(offer, *pair)
                    for pair in zip(BANDWIDTHS, offer.ladders, strict=True)
                ],
                "cells": keys,
            })  # fmt: skip
        for on_strips in (False, True):
            family = [offer for offer in self.offers if offer.home.uses_strips == on_strips]
            sides |= self._sides_json(family, strip) if family else {}
        # The keys spell out bandwidths to their last digit, which the page has no need of.
        places = {key: place for table in (leads, sides) for place, key in enumerate(table)}
        for estimator in estimators:
            estimator["cells"] = [[places[key] for key in cell] for cell in estimator["cells"]]
        return {
            "times": self.times.tolist(),
            "moments": [sentences.moment(view, time) for time in self.times],
            "strips": [number(shown, 12) for shown in self.centres.values()],
            "opening": {
                "estimator": self._own,
                "time": self.times.tolist().index(self.scene.time),
                "strip": strip,
            },
            "estimators": estimators,
            "leads": list(leads.values()),
            "sides": list(sides.values()),
            "subjects": self._subjects_json() if self.row_level else None,
        }

    def _leads_json(self, keys: list[str], home: str) -> Json:
        leads = {key: self._leads[key] for key in keys}
        usual = usual_range([lead.chart for lead in leads.values()], leads[home].chart)
        return {
            key: {"chart": chart_json(widened(lead.chart, usual), self.times), **lead.words}
            for key, lead in leads.items()
        }

    def _sides_json(self, family: list[Offer], strip: int) -> Json:
        keys = [self._keys[repr(one)][1] for offer in family for one in offer.positions()]
        found = {key: self._sides[key] for key in keys}
        homes = [found[self._keys[repr(offer.home)][1]] for offer in family]
        hazard = usual_range(
            [chart for one in found.values() for chart in one.hazards],
            *(one.hazards[strip] for one in homes),
        )
        information = usual_range(
            [one.information for one in found.values()], *(one.information for one in homes)
        )
        return {
            key: {
                "hazards": [chart_json(widened(one, hazard), self.times) for one in sides.hazards],
                "information": chart_json(widened(sides.information, information), self.times),
                **sides.words,
            }
            for key, sides in found.items()
        }

    def _subjects_json(self) -> Json:
        chart = subjects(self.scene)
        marks = tuple(mark for mark in chart.marks if not isinstance(mark, Strip))
        chart = discretion.on_round_times(replace(chart, marks=marks), self.step)
        return chart_json(chart, self.times, digits=7)
