"""The traits that say what the Compare tab compares: markers, models and groups."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from traitlets import Any as AnyTrait
from traitlets import Bool, Enum, HasTraits, TraitError, validate

from ..analysis.causes import judged
from ..analysis.models import Models
from ..analysis.scene import (
    COMPARED_MEASURES,
    as_against,
    as_compared,
    as_compared_groups,
)
from ..analysis.scorecards import lineup_of
from ..data.cohort import Cohort
from ..data.recipe import Source
from ..inference.scorecard.models import as_validation


@contextmanager
def refusing() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise TraitError(str(error)) from None


class Compared(HasTraits):
    """A part of ``State``, which has the cohort and the other traits."""

    compared: Any = AnyTrait(None)
    models: Any = AnyTrait(None)
    validation: Any = AnyTrait(None)
    against: Any = AnyTrait(None)
    compared_measure = Enum(COMPARED_MEASURES, COMPARED_MEASURES[0])
    show_contrast = Bool(False)
    compared_groups: Any = AnyTrait(None)
    refit = Bool(True)

    cohort: Cohort
    competing_value: Any
    cause: Any
    score: Any
    _model_data: Any = None
    _table: Source | None = None
    """What the cohort was built from, in which models find their columns."""

    @property
    def _judged(self) -> Cohort:
        return judged(self.cohort, self.competing_value, self.cause)

    def _carry_models(self) -> None:
        """To another table, unchecked: the Compare tab says if they no longer suit."""
        if self.models is not None:
            with self.cross_validation_lock:
                self.models = Models(self.models, self._model_data, self._table)

    @validate("compared")
    def _valid_comparison(self, proposal: Any) -> tuple[tuple[str, ...], ...]:
        with refusing():
            return as_compared(self._given("markers"), proposal["value"])

    @validate("models")
    def _valid_models(self, proposal: Any) -> Models | None:
        """One that cannot be judged is refused now, and not when its tab is first opened."""
        if proposal["value"] is None:
            return None
        self._given("models")
        with refusing():
            models = Models(proposal["value"], self._model_data, self._table)
        self._check_models(models, self.validation)
        return models

    @validate("validation")
    def _valid_validation(self, proposal: Any) -> Any:
        with refusing():
            words = as_validation(self.models, proposal["value"])
        self._check_models(self.models, words)
        return words

    def _check_models(self, models: Models | None, validation: Any) -> None:
        if models is not None and not self._judged.statuses.question:
            lineup_of(models, self.cohort, self._judged, self.score, validation)

    @validate("against")
    def _valid_against(self, proposal: Any) -> str | None:
        with refusing():
            return as_against(self.models, proposal["value"])

    @validate("compared_groups")
    def _valid_groups(self, proposal: Any) -> tuple[Any, Any]:
        with refusing():
            return as_compared_groups(self._given("groups"), proposal["value"])

    def _given(self, parts: str) -> Cohort:
        if not hasattr(self, "cohort"):
            raise TraitError(f"Finish the set-up step before choosing among its {parts}.")
        return self.cohort
