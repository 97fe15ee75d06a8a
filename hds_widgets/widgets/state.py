"""The traits that all panels share, and the redrawing that follows a change."""

from functools import partial
from numbers import Real
from typing import Any

import ipywidgets
import numpy as np
from traitlets import Any as AnyTrait
from traitlets import Bool, Enum, Int, TraitError, TraitType, link, validate

from ..analysis.causes import Competing, as_cause, as_competing, judged
from ..analysis.scene import (
    BANDS,
    SCORES,
    Scene,
    default_definition,
    default_second_time,
    default_time,
    high_marker,
)
from ..analysis.settings import Settings, automatic_bandwidths, default_score, scored
from ..analysis.view import View
from ..core.bandwidths import Normalised
from ..core.kernels import KERNELS
from ..core.time_grid import time_range
from ..data.cohort import Cohort
from ..data.errors import DataError, counted, listing
from ..data.progress import shows_progress
from ..inference.permutation import permutation_refusal
from ..measures.cases_and_controls import CONTROLS
from ..measures.catalog import (
    DEFAULT_ESTIMATOR,
    DEFAULT_MEASURE,
    PRINTED_ESTIMATOR,
    applicable,
    hds_estimators,
    not_offered,
)
from ..measures.estimator import BANDWIDTHS
from ..measures.horizon.roc import DEFINITIONS
from ..survival.score import score
from .compared import Compared, refusing
from .layer import Layer
from .parts import close_all
from .redraws import CAUSES, CHOICES, CURSORS, OVERLAYS, SETTINGS, Redraws
from .sliders import Coupling, Sliders, as_shown, limits, mark, slider_settings

TRAITS = SETTINGS | OVERLAYS | CURSORS | CHOICES


class State(Compared):
    """The settings of one cohort's panels. ``Explorer`` documents the traits."""

    estimator: Any = TraitType(DEFAULT_ESTIMATOR)
    # Not ``Any``, which lets None past the validators.
    marker_bandwidth: Any = TraitType(1.0)
    time_bandwidth: Any = TraitType(1.0)
    time: Any = TraitType(0.0)
    marker_value: Any = TraitType(0.0)
    kernel = Enum(list(KERNELS), "epanechnikov")
    bias_correction = Bool(True)
    nearest = Bool(False)
    score = Enum(SCORES, "apparent")
    shuffle = Bool(False)
    seed = Int(0, min=0)
    competing_value: Any = AnyTrait(None)
    cause: Any = TraitType("")
    band = Enum(BANDS, "pointwise")
    show_events = Bool(False)
    show_baseline = Bool(False)
    show_causes = Bool(False)
    definition = Enum(DEFINITIONS, DEFINITIONS[0])
    second_time: Any = TraitType(0.0)
    controls = Enum(CONTROLS, CONTROLS[0])
    measure: Any = TraitType(DEFAULT_MEASURE)
    rule = Enum(["likelihood", "schoenfeld"], "likelihood")
    coefficient = Int(0, min=0)

    _attached = False

    def _attach(self, cohort: Cohort, **traits: Any) -> None:
        """Start on a cohort, with automatic bandwidths unless ``traits`` says otherwise."""
        self._model_data = traits.pop("model_data", self._model_data)
        unknown = set(traits) - TRAITS
        if unknown:
            raise TypeError(f"There is no setting {sorted(unknown)}. Choose from {sorted(TRAITS)}.")
        self.cohort, self.redraws = cohort, Redraws(lambda: self.scene, self._announce)
        self._view: View | None = None
        self._links: list[Any] = []
        self._layers: list[Layer] = []
        self._automatic = set(BANDWIDTHS) - set(traits)
        self.competing_value, self.compared_groups = traits.pop("competing_value", None), None
        self.cause = traits.pop("cause", judged(cohort, self.competing_value).cause)
        cohort = self._judged
        self._score_is_chosen = "score" in traits
        self.score = traits.get("score", default_score(cohort))
        self.definition, self.compared, self.coefficient = default_definition(cohort), None, 0
        self.show_baseline = False
        if self.band == "noise" and permutation_refusal(cohort):
            self.band = BANDS[0]
        if self.estimator not in applicable(cohort):
            self.estimator = DEFAULT_ESTIMATOR
        self._carry_models()
        for name in sorted(traits, key=lambda name: (name != "models", name in BANDWIDTHS)):
            setattr(self, name, traits[name])
        self._match_correction("bias_correction")
        self.sliders = Sliders.for_cohort(scored(cohort, self.score))
        self._follow_automatic()
        if "time" not in traits:
            self.time = default_time(cohort)
        if "second_time" not in traits:
            self._place_second_time()
        if "marker_value" not in traits:
            self._centre_strip()
        self._couplings = {
            name: Coupling(slider, getattr(self, name), partial(setattr, self, name))
            for name, slider in vars(self.sliders).items()
        }
        self.observe(self._changed, list(TRAITS))
        self._attached = True

    @property
    def view(self) -> View:
        """The numbers for the present traits."""
        if not hasattr(self, "cohort"):
            raise DataError(
                "There is no cohort yet. Finish the set-up step, or give time=, event= and markers=."
            )
        settings = self._settings
        if (
            self._view is None
            or self._view.settings != settings
            or self._view.given is not self.cohort
        ):
            self._view = View(self.cohort, settings)
        return self._view

    @property
    def _settings(self) -> Settings:
        return Settings(**{name: getattr(self, name) for name in SETTINGS})

    @property
    def scene(self) -> Scene:
        return Scene(self.view, **{name: getattr(self, name) for name in TRAITS - SETTINGS})

    @shows_progress("Computing")
    def wait(self, timeout: float | None = None) -> None:
        """Block until the bands and other background results of the visible panels are drawn."""
        if self._attached:  # during set-up there is nothing to wait for
            self.redraws.wait(timeout)

    def bind(
        self, name: str, control: ipywidgets.ValueWidget, values: tuple[Any, Any] | None = None
    ) -> Any:
        """Keep a control and a trait in step; ``values`` are those of an off and an on switch."""
        convert = values and (lambda value: value == values[1], lambda on: values[on])
        self._links.append(link((self, name), (control, "value"), convert))
        return control

    def tie(self, layer: Layer, **sliders: str) -> None:
        """Link a layer's traits to sliders, and its pointer to the other layers', in the browser."""
        for trait, name in sliders.items():
            slider = getattr(self.sliders, name)
            setattr(layer, trait, slider.value)
            self._links.append(ipywidgets.jslink((slider, "value"), (layer, trait)))
        if self._layers:
            self._links.append(ipywidgets.jslink((self._layers[0], "hovered"), (layer, "hovered")))
        self._layers.append(layer)
        layer.observe(lambda _: self.redraws.go_live(), "shown")

    def _announce(self) -> None:
        if self._layers:
            self._layers[0].announce_updates()

    def _detach(self) -> None:
        """Stop background work and close every widget that the state owns."""
        if not self._attached:
            return
        self._attached = False
        self.unobserve(self._changed, list(TRAITS))
        panels = self.redraws.stop()
        for tie in self._links:
            if isinstance(tie, link):
                tie.unlink()
                close_all([tie.target[0]])
        close_all([*self._links, *panels, *vars(self.sliders).values()])
        self._links, self._layers = [], []

    @validate(*BANDWIDTHS)
    def _valid_bandwidth(self, proposal: Any) -> float:
        name, value = proposal["trait"].name, proposal["value"]
        if not hasattr(self, "cohort"):
            raise TraitError(f"Finish the set-up step before setting {name}.")
        if isinstance(value, str) and value == "auto":
            self._automatic.add(name)
            return self._automatic_values()[name]
        if not isinstance(value, Real) or not 0 < float(value) < np.inf:
            raise TraitError(f"{name} is {value!r}. Give a positive number or 'auto'.")
        if value != getattr(self, name):
            self._automatic.discard(name)
        return value if isinstance(value, Normalised) else float(value)

    @validate(*CURSORS, "second_time")
    def _valid_cursor(self, proposal: Any) -> float:
        if not isinstance(proposal["value"], Real) or not np.isfinite(float(proposal["value"])):
            raise TraitError(
                f"{proposal['trait'].name} is {proposal['value']!r}. Give a finite number."
            )
        return float(proposal["value"])

    @validate("band")
    def _valid_band(self, proposal: Any) -> str:
        is_permuted = proposal["value"] == "noise" and hasattr(self, "cohort")
        if refusal := is_permuted and permutation_refusal(self.cohort):
            raise DataError(refusal)
        return str(proposal["value"])

    @validate("coefficient")
    def _valid_coefficient(self, proposal: Any) -> int:
        if proposal["value"] >= (count := len(self._given("markers").marker_names)):
            raise TraitError(
                f"coefficient is {proposal['value']}. Give a marker's number, from 0 to {count - 1}."
            )
        return int(proposal["value"])

    @validate("competing_value")
    def _valid_competing(self, proposal: Any) -> Competing:
        cohort = self._given("statuses")
        with refusing():
            competing = as_competing(cohort, proposal["value"])
        judged(cohort, competing)  # a cross-validated cohort refuses
        return competing

    @validate("cause")
    def _valid_cause(self, proposal: Any) -> str:
        """One whose score cannot be fitted is refused while the present view is still there."""
        cohort = judged(self._given("causes"), self.competing_value)
        try:
            cause = as_cause(cohort, proposal["value"])
        except DataError:
            raise TraitError(
                f"cause is {proposal['value']!r}. Choose from {listing(map(repr, cohort.causes))}, "
                "or first name the statuses that compete in competing_value."
            ) from None
        cohort = judged(self.cohort, self.competing_value, cause)
        if self._attached:
            try:
                score(scored(cohort, self._score_for(cohort)))
            except DataError as error:
                events = counted(cohort.n_events, "event")
                raise DataError(
                    f"No score can be fitted for {cause}, with {events}. {error}"
                ) from None
        return cause

    @validate("estimator", "measure")
    def _valid_name(self, proposal: Any) -> str:
        """Not an ``Enum``, since users may define more."""
        name, value = proposal["trait"].name, proposal["value"]
        if reason := not_offered(name, value):
            raise TraitError(reason)
        has_cohort = name == "estimator" and hasattr(self, "cohort")
        if refusal := has_cohort and hds_estimators()[value]().refusal(self._judged):
            raise DataError(refusal)
        return str(value)

    def _automatic_values(self) -> dict[str, float]:
        return dict(
            zip(BANDWIDTHS, automatic_bandwidths(self._judged, self._settings), strict=True)
        )

    def _match_correction(self, changed: str) -> None:
        """The default estimator has no printed form, so whichever was chosen last wins."""
        if self.estimator == DEFAULT_ESTIMATOR and not self.bias_correction:
            if changed == "estimator":
                self.bias_correction = True
            else:
                self.estimator = PRINTED_ESTIMATOR

    def _follow_automatic(self) -> None:
        for name, value in self._automatic_values().items():
            if name in self._automatic:
                setattr(self, name, "auto")
            mark(getattr(self.sliders, name), value)

    def _centre_strip(self) -> None:
        """The value moves before the slider's ends do, or a browser would clamp it and send that back."""
        cohort = scored(self._judged, self.score)
        settings = slider_settings(cohort)["marker_value"]
        self.marker_value = float(format(high_marker(cohort), str(settings["readout_format"])[1:]))
        if self._attached:
            self._couplings["marker_value"].reshape(settings)

    def _place_second_time(self) -> None:
        time = default_second_time(self._judged, self.definition, self.time)
        self.second_time = as_shown(self.sliders.second_time, time)

    def _score_for(self, cohort: Cohort) -> str:
        """A rare cause is cross-validated, as a small cohort is, unless the user has chosen."""
        return self.score if self._score_is_chosen else default_score(cohort)

    def _follow_cause(self) -> None:
        """Another cause has its own events and its own score, so the sliders get other ends."""
        if self.cause not in (whole := judged(self.cohort, self.competing_value)).causes:
            self.cause = whole.cause
        cohort, is_chosen = self._judged, self._score_is_chosen
        if self.estimator not in applicable(cohort):
            self.estimator = DEFAULT_ESTIMATOR
        self.score = self._score_for(cohort)
        self._score_is_chosen = is_chosen
        self.redraws.fade()
        first, last = time_range(cohort)
        if not first <= self.time <= last:
            self.time = default_time(cohort)
        if not first <= self.second_time <= last:
            self._place_second_time()
        for name, settings in slider_settings(scored(cohort, self.score)).items():
            if name != "marker_value":
                self._couplings[name].reshape(settings)
        for layer in self._layers:
            layer.time_limits = layer.time_limits and limits(self.sliders.time)

    def _changed(self, change: Any) -> None:
        name = change["name"]
        with self.redraws.batch():
            self.redraws.request(name)
            self._score_is_chosen |= name == "score"
            if name in CAUSES:
                self._follow_cause()
            if name in SETTINGS - {*BANDWIDTHS, "nearest"}:
                self._match_correction(name)
                self.redraws.fade()  # choosing the bandwidths may take seconds
                self._follow_automatic()
            if name == "definition":
                self._place_second_time()
            if name in ("score", "cause"):
                self._centre_strip()
            if name in self._couplings:
                self._couplings[name].show(getattr(self, name))
