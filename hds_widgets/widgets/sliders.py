"""The sliders. In the browser they are the hub to which every canvas is linked."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import ipywidgets
import numpy as np

from ..charts.axes import marker_domain, time_domain
from ..core.time_grid import time_range, time_scale
from ..data.cohort import Cohort
from ..hazard.strips.bandwidth_selection import candidates
from ..survival.score import score
from .parts import set_mark, styled

Slider: TypeAlias = ipywidgets.FloatSlider | ipywidgets.FloatLogSlider

# No slider has a step: the browser would snap to it, and write that back over an exact value.


def resolution(low: float, high: float) -> float:
    """The power of ten to which a dragged position is rounded."""
    return float(10 ** np.floor(np.log10((high - low) / 500)))


def _linear(low: float, high: float) -> dict[str, object]:
    step = resolution(low, high)
    decimals = max(-round(np.log10(step)), 0)
    first, last = (
        round(np.ceil(low / step) * step, decimals),
        round(np.floor(high / step) * step, decimals),
    )
    return {"min": first, "max": last, "step": None, "readout_format": f",.{decimals}f"}


def _logarithmic(low: float, high: float) -> dict[str, object]:
    return {"min": np.log10(low), "max": np.log10(high), "step": None, "readout_format": ",.3r"}


def slider_settings(cohort: Cohort) -> dict[str, dict[str, object]]:
    markers, times = candidates(cohort)
    first, last = time_range(cohort)
    cursor = _linear(first, last) if last > first else _linear(*time_domain(cohort))
    return {
        "marker_bandwidth": _logarithmic(markers[0] / 4, max(np.ptp(score(cohort)), markers[-1])),
        "time_bandwidth": _logarithmic(times[0] / 4, max(time_scale(cohort), times[-1])),
        "time": cursor,
        "second_time": cursor,
        "marker_value": _linear(*marker_domain(cohort)),
    }


@dataclass(frozen=True)
class Sliders:
    marker_bandwidth: ipywidgets.FloatLogSlider
    time_bandwidth: ipywidgets.FloatLogSlider
    time: ipywidgets.FloatSlider
    marker_value: ipywidgets.FloatSlider
    second_time: ipywidgets.FloatSlider

    @classmethod
    def for_cohort(cls, cohort: Cohort) -> "Sliders":
        settings = slider_settings(cohort)
        return cls(
            ipywidgets.FloatLogSlider(**settings["marker_bandwidth"], **styled("grow", "marked")),
            ipywidgets.FloatLogSlider(**settings["time_bandwidth"], **styled("grow", "marked")),
            ipywidgets.FloatSlider(**settings["time"], **styled("grow")),
            ipywidgets.FloatSlider(
                **settings["marker_value"],
                description="Strip at",
                tooltip="The middle of the strip, which holds those whose score is within a marker bandwidth of it",
                **styled("strip-slider"),
            ),
            ipywidgets.FloatSlider(**settings["second_time"], layout={"width": "300px"}),
        )


class Coupling:
    """Keeps a slider on a value, and reports only the moves that the user made.

    A slider in the browser sends back every value it is given, off by a rounding error and perhaps
    after newer ones. Taken as a move, that echo would undo what a later notebook cell had set.
    """

    def __init__(self, slider: Slider, value: float, moved: Callable[[float], None]) -> None:
        self.slider, self._moved = slider, moved
        self._sent: deque[float] = deque(maxlen=500)
        self._value, self._is_reshaping = value, False
        self._place()
        slider.observe(self._changed, "value")

    def show(self, value: float) -> None:
        self._value = value
        if as_shown(self.slider, self.slider.value) != value:
            self._place()

    def reshape(self, settings: dict[str, object]) -> None:
        """Give the slider other ends. It stays on its value."""
        self._is_reshaping = True
        try:
            with self.slider.hold_sync():
                with self.slider.hold_trait_notifications():
                    for name, value in settings.items():
                        setattr(self.slider, name, value)
                self._place()
        finally:
            self._is_reshaping = False

    def _place(self) -> None:
        """Set the slider, lengthening it if the value lies beyond its ends."""
        slider, value = self.slider, self._value
        position = np.log10(value) if isinstance(slider, ipywidgets.FloatLogSlider) else value
        self._sent.append(value)
        # The ends go first and alone, since a browser clamps a value to the ends that it had before.
        if not slider.min <= position <= slider.max:
            slider.min, slider.max = (
                min(slider.min, position - 1e-9),
                max(slider.max, position + 1e-9),
            )
        slider.value = value

    def _changed(self, change: Any) -> None:
        if self._is_reshaping:
            return
        new = change["new"]
        shown = as_shown(self.slider, new)
        echoes = [
            at
            for at, sent in enumerate(self._sent)
            if sent != new and math.isclose(sent, new, rel_tol=1e-9)
        ]
        for _ in range(echoes[0] + 1 if echoes else 0):
            self._sent.popleft()
        if shown == as_shown(self.slider, self._value):
            return
        if echoes:
            self._place()
        else:
            self._moved(shown)


def mark(slider: ipywidgets.FloatLogSlider, value: float) -> None:
    """Put a tick on the track."""
    percent = round(100 * np.clip((np.log10(value) - slider.min) / (slider.max - slider.min), 0, 1))
    set_mark(slider, percent)


def as_shown(slider: Slider, value: float) -> float:
    """The number that the slider's readout gives for a value."""
    return float(
        format(
            value,
            ".3g" if isinstance(slider, ipywidgets.FloatLogSlider) else slider.readout_format[1:],
        )
    )


def limits(slider: ipywidgets.FloatSlider) -> list[float]:
    return [slider.min, slider.max, resolution(slider.min, slider.max)]
