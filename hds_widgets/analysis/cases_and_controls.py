"""One definition of cases and controls: its ROC curves, and the measures under it."""

from typing import Any

from ..core.bandwidths import Bandwidth
from ..core.cache import cached, cached_last
from ..data.cohort import Cohort
from ..measures.catalog import DEFAULT_MEASURE, other_measures
from ..measures.curve import Curve
from ..measures.estimator import BANDWIDTHS, Estimator
from ..measures.hds.smooth import SmoothHDS
from ..measures.horizon.estimator import outgrows_the_score
from ..measures.horizon.roc import ROC, auc_estimator, roc_of
from ..survival.score import score_alone
from .comparisons import baseline_of
from .scene import Scene
from .settings import configured


class Definition:
    """One definition of cases and controls on one cohort; it outlives the bandwidths and cursors."""

    def __init__(self, cohort: Cohort, name: str, second_time: float | None, controls: str) -> None:
        self.name, self.second_time, self._given = name, second_time, cohort
        self.is_incident = name.startswith("incident")
        self.landmark = second_time if name == "interval/dynamic" else None
        self._static = second_time if name == "incident/static" else None
        self.uses_first_values = name == "cumulative/dynamic" and cohort.has_updates
        self.cohort = baseline_of(score_alone(cohort)) if self.uses_first_values else cohort
        self.controls = controls
        self.counts_competing = controls == "non_cases" and name != "incident/dynamic"
        """Whether those who have had a competing event are among the controls."""
        estimator = auc_estimator(name, self.landmark, self._static, controls=controls)
        self.fitted = estimator.fit(self.cohort)

    @staticmethod
    def of(scene: Scene) -> "Definition":
        has_second = scene.definition in ("interval/dynamic", "incident/static")
        second_time = scene.second_time if has_second else None
        return _definition(scene.view.cohort, scene.definition, second_time, scene.controls)

    @property
    def is_reranked(self) -> bool:
        """Whether its AUC ranks subjects by their predicted incidence, and not by the score."""
        return not self.is_incident and outgrows_the_score(self.cohort)

    @cached
    def of_score(self) -> Any:
        """The fit behind the pictures of the score and its threshold, which is never reranked."""
        if not self.is_reranked:
            return self.fitted
        return self.fitted.clone().fit(score_alone(self.cohort))

    @cached_last(2)
    def roc(self, time: float) -> ROC:
        return roc_of(self.of_score(), time)

    @cached
    def fit_of(self, kind: type[Estimator], widths: tuple[Bandwidth, ...]) -> Estimator:
        if type(self.fitted) is kind:
            return self.fitted
        estimator = configured(
            kind, landmark=self.landmark, static_horizon=self._static, controls=self.controls,
            **dict(zip(BANDWIDTHS, widths, strict=False)),
        )  # fmt: skip
        return estimator.fit(self.cohort if kind.cases else self._given)

    @cached
    def over_time(self, kind: type[Estimator], widths: tuple[Bandwidth, ...] = ()) -> list[Curve]:
        return _with_null(self.fit_of(kind, widths), None)


def _with_null(fitted: Estimator, times: list[float] | None) -> list[Curve]:
    """The measure, followed by its null model if it has one."""
    null = fitted.null_curve(times)
    return [fitted.curve(times)] if null is None else [fitted.curve(times), null]


def suitable_measures(scene: Scene) -> dict[str, type[Estimator]]:
    """Those that have a meaning for the scene's cases."""
    return other_measures("incident" if scene.definition.startswith("incident") else "cumulative")


def measure_of(scene: Scene) -> type[Estimator]:
    """The estimator of the chosen measure, or of the AUC where that measure has no meaning."""
    suitable = suitable_measures(scene)
    return suitable.get(scene.measure) or suitable[DEFAULT_MEASURE]


def is_reranked(scene: Scene) -> bool:
    """Whether the chosen measure is an AUC that differs from the area under the score's ROC curve."""
    chosen = Definition.of(scene)
    return chosen.is_reranked and type(chosen.fitted) is measure_of(scene)


def measure_curves(scene: Scene) -> list[Curve]:
    return Definition.of(scene).over_time(*_measure_settings(scene))


def measure_at_cursor(scene: Scene) -> list[Curve]:
    return _with_null(Definition.of(scene).fit_of(*_measure_settings(scene)), [scene.time])


def _measure_settings(scene: Scene) -> tuple[type[Estimator], tuple[Bandwidth, ...]]:
    """A measure that takes both bandwidths follows the sliders, while those are the surface's."""
    kind, view = measure_of(scene), scene.view
    follows = kind().bandwidths == BANDWIDTHS and issubclass(view.settings.kind, SmoothHDS)
    widths = (
        tuple(getattr(view.estimator(), name, "auto") for name in BANDWIDTHS) if follows else ()
    )
    return kind, widths


@cached_last(1)
def _definition(cohort: Cohort, name: str, second_time: float | None, controls: str) -> Definition:
    return Definition(cohort, name, second_time, controls)
