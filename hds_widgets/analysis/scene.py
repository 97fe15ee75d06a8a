"""A view with its cursors and overlays: everything that a picture of it needs."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, fields, replace
from numbers import Real
from typing import Any

import numpy as np

from ..core.cache import known
from ..core.risk_sets import risk_sets
from ..core.time_grid import time_range, time_scale
from ..data.cohort import Cohort, require_cohort
from ..data.columns import as_values
from ..data.errors import listing
from ..data.literals import literal
from ..data.progress import Progress
from ..drawing.style import round_step
from ..inference.scorecard.models import as_validation
from ..inference.scorecard.plots import OVER_TIME
from ..measures.cases_and_controls import CONTROLS
from ..measures.catalog import (
    DEFAULT_ESTIMATOR,
    DEFAULT_MEASURE,
    PRINTED_ESTIMATOR,
    not_offered,
)
from ..measures.curve import Curve
from ..survival.score import marker_axis, marker_quantile
from .causes import as_cause, as_competing, judged
from .cox_model import model_cohort
from .models import Models
from .settings import Settings, automatic_bandwidths, default_score
from .view import View

Check = Callable[[int, int], None]
"""Called with (done, total) during long work, which it may abandon by raising."""

STRIP_QUANTILE = 0.8
SCORES = ("apparent", "cross-validated")
BANDS = ("pointwise", "simultaneous", "noise", "none")
EACH_MARKER = "markers"
COMPARED_MEASURES = ("hds", *(name for name in OVER_TIME if name != "hds"), EACH_MARKER)


@dataclass(frozen=True)
class Scene:
    """An ``interactive`` one is for the screen: its charts add what is there to be handled or
    compared by eye, and leave to the controls what those already say.
    """

    view: View
    time: float
    marker_value: float
    band: str = "pointwise"
    show_events: bool = False
    show_baseline: bool = False
    show_causes: bool = False
    definition: str = "cumulative/dynamic"
    second_time: float = 0.0
    controls: str = CONTROLS[0]
    measure: str = DEFAULT_MEASURE
    rule: str = "likelihood"
    compared: tuple[tuple[str, ...], tuple[str, ...]] | None = None
    models: Models | None = None
    validation: str | Mapping[str, str] | None = None
    against: str | None = None
    compared_measure: str = COMPARED_MEASURES[0]
    show_contrast: bool = False
    compared_groups: tuple[Hashable, Hashable] | None = None
    refit: bool = True
    coefficient: int = 0
    interactive: bool = False

    @property
    def coefficient_name(self) -> str:
        names = model_cohort(self.view).marker_names
        return names[min(self.coefficient, len(names) - 1)]

    @property
    def resamples_at_cursor(self) -> bool:
        """Whether the interval at the cursor is wanted, and needs a bootstrap."""
        return self.band in BANDS[:2] and not self.view.hds.at(self.time).interval

    @property
    def resamples_curve(self) -> bool:
        """Whether the band is an interval that needs a bootstrap."""
        if self.band == "simultaneous":
            return self.view.hds.curve().band_lower is None
        return self.band == "pointwise" and not self.view.hds.curve().interval

    def compute_band(self, progress: Progress = False) -> None:
        """Do the resampling, if any, that the chosen band needs."""
        if self.band == "noise":
            self.view.hds.null(progress=progress)
        elif self.resamples_curve:
            self.view.hds.band(progress=progress)

    def banded_curve(self) -> Curve:
        """The curve with the chosen band if it is known, and otherwise with none."""
        hds = self.view.hds
        curve = hds.curve()
        if self.band == "pointwise":
            return curve if curve.interval else known(hds.band) or curve
        if self.band == "simultaneous" and (
            curve.band_lower is not None or known(hds.band) is not None
        ):
            return hds.band().simultaneous()
        if self.band == "noise" and known(hds.null) is not None:
            return hds.null().envelope
        unknown = np.full(len(curve), np.nan)
        return replace(curve, lower=unknown, upper=unknown, interval="")


def default_time(cohort: Cohort) -> float:
    """A round time near the middle event."""
    first, last = time_range(cohort)
    middle, step = (
        np.clip(np.median(risk_sets(cohort).times), first, last),
        round_step(time_scale(cohort), 50),
    )
    rounded = float(f"{round(middle / step) * step:.12g}")
    return rounded if first <= rounded <= last else float(middle)


def high_marker(cohort: Cohort) -> float:
    """Where the strip opens: a high value, and never the lowest of several."""
    return max(marker_quantile(cohort, STRIP_QUANTILE), float(marker_axis(cohort).values[:2][-1]))


def default_definition(cohort: Cohort) -> str:
    return "cumulative/dynamic" if cohort.rows.is_baseline else "incident/dynamic"


def default_second_time(cohort: Cohort, definition: str, time: float) -> float:
    """A landmark before the cursor, or the static controls' horizon after it."""
    return (time + time_range(cohort)[definition == "incident/static"]) / 2


def as_compared_groups(cohort: Cohort, pair: object) -> tuple[Hashable, Hashable]:
    """Two different values of the group column, as the cohort has them."""
    values = cohort.design.groups.values if cohort.design.groups else ()
    given = list(pair) if isinstance(pair, list | tuple) else []
    given = [tuple(one) if isinstance(one, list) else one for one in given]
    found = [  # kept code spells a date or an interval as text
        value
        for one in given
        for value in values
        if isinstance(one, Hashable) and (value == one or literal(value) == literal(one))
    ]
    if len(given) != 2 or len(found) != 2 or found[0] == found[1]:
        choices = f"from {listing(map(repr, values))}" if values else "of a cohort with group="
        raise ValueError(
            f"compared_groups is {pair!r}. Give the new group and the old, as two different values "
            f"{choices}."
        )
    return found[0], found[1]


def as_compared(cohort: Cohort, value: object) -> tuple[tuple[str, ...], ...]:
    """The new markers and the old."""
    names, sets = cohort.marker_names, value if isinstance(value, list | tuple) else ()
    pair = tuple(tuple(as_values(markers)) for markers in sets)
    if len(pair) != 2 or not all(pair) or any(name not in names for name in sum(pair, ())):
        raise ValueError(
            f"compared is {value!r}. Give the new markers and the old, as two lists of "
            f"names from {list(names)}."
        )
    return tuple(tuple(dict.fromkeys(map(str, markers))) for markers in pair)


def as_against(models: Models | None, name: object) -> str | None:
    names = list(map(str, models or ()))
    if name is not None and str(name) not in names:
        choices = f"Choose from {names}" if names else "It names one of models, so give those first"
        raise ValueError(f"against is {name!r}. {choices}.")
    return None if name is None else str(name)


def _check(traits: dict[str, Any]) -> None:
    names = {field.name for field in (*fields(Settings), *fields(Scene))} - {"view", "interactive"}
    if unknown := set(traits) - names:
        raise TypeError(f"There is no setting {sorted(unknown)}. Choose from {sorted(names)}.")
    for name in {"estimator", "measure"} & set(traits):
        if reason := not_offered(name, traits[name]):
            raise ValueError(reason)
    menus = {"score": SCORES, "band": BANDS, "controls": CONTROLS}
    for name, choices in (*menus.items(), ("compared_measure", COMPARED_MEASURES)):
        if traits.get(name, choices[0]) not in choices:
            raise ValueError(f"{name} is {traits[name]!r}. Choose from {', '.join(choices)}.")
    for name in ("time", "marker_value", "second_time"):
        if not isinstance(value := traits.get(name, 0), Real) or not np.isfinite(float(value)):
            raise ValueError(f"{name} is {value!r}. Give a finite number.")


def has_scene(source: object) -> bool:
    """Whether it is a cohort, an explorer or a scene, and no result."""
    return isinstance(source, Cohort) or isinstance(getattr(source, "scene", source), Scene)


def scene_of(source: Any, **traits: Any) -> Scene:
    """The scene of an explorer, or of a cohort under any of the explorer's traits."""
    scene = getattr(source, "scene", source)
    if isinstance(scene, Scene):
        if traits:
            raise TypeError("Settings go with a cohort. Set them on the explorer itself.")
        return scene
    require_cohort(source)
    names = {field.name for field in fields(Settings)}
    data = traits.pop("model_data", None)
    _check(traits)
    whole, competing = source, as_competing(source, traits.pop("competing_value", None))
    source = judged(whole, competing)
    cause = as_cause(source, traits.pop("cause", source.cause))
    source = judged(whole, competing, cause)
    if traits.get("compared_groups") is not None:
        traits["compared_groups"] = as_compared_groups(source, traits["compared_groups"])
    if traits.get("compared") is not None:
        traits["compared"] = as_compared(source, traits["compared"])
    if (models := traits.get("models")) is not None:
        models = traits["models"] = Models(models, data)
    traits["validation"] = as_validation(models, traits.get("validation"))
    traits["against"] = as_against(models, traits.get("against"))
    given = {name: value for name, value in traits.items() if name in names and value != "auto"}
    given |= {"competing_value": competing, "cause": cause}
    estimator = DEFAULT_ESTIMATOR if traits.get("bias_correction", True) else PRINTED_ESTIMATOR
    settings = replace(Settings(estimator, 1, 1, score=default_score(source)), **given)
    marker, time = automatic_bandwidths(source, settings)
    chosen: dict[str, Any] = {"marker_bandwidth": marker, "time_bandwidth": time, **given}
    view = View(whole, replace(settings, **chosen))
    overlays = {
        "time": default_time(source), "marker_value": high_marker(view.cohort),
        "definition": default_definition(source),
        **{name: value for name, value in traits.items() if name not in names},
    }  # fmt: skip
    overlays.setdefault(
        "second_time", default_second_time(source, overlays["definition"], overlays["time"])
    )
    return Scene(view, **overlays)
