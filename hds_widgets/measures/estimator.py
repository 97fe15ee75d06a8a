"""What every estimator shares: settings, ``fit`` and ``curve``."""

from __future__ import annotations

from copy import copy
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..core.advice import REVERSED, remedy
from ..core.cache import forget
from ..core.risk_sets import RiskSets, risk_sets
from ..core.time_grid import checked_times, default_times
from ..cox.checks import Caution, in_brief, score_cautions
from ..data.arrays import Bools, Floats, chunks
from ..data.cohort import Cohort, require_cohort
from ..data.errors import DataError
from ..data.progress import shows_progress
from ..drawing.description import AtRisk
from ..survival.score import score_kind
from .cases_and_controls import TOO_FEW
from .configurable import Configurable
from .curve import Curve, with_note
from .estimate import Estimate as Estimate
from .registry import register
from .scales import IDENTITY, Scale

BANDWIDTHS = ("marker_bandwidth", "time_bandwidth")
NO_EVENTS = "no events in the time window"
DIVERGES = "the local fit diverges"
INCIDENT_DYNAMIC = "cases have the event at t; controls are still at risk at t"


class Estimator(Configurable):
    """The base class of every measure, and of your own.

    A subclass stores its constructor's arguments under their own names, each with a default, and
    writes two methods. ``_fit(cohort)`` prepares what it needs. ``_estimate(times, with_se)``
    returns an ``Estimate`` for some sorted times. Sums must honour the weights of the risk sets,
    since a bootstrap replicate is the same rows with other weights. ``bootstrap``, ``compare`` and
    ``permutation_test`` then work.

    The attributes below are set on the class. Only ``label`` is required, beside a ``name``.

    Attributes
    ----------
    label : str
        What menus and legends call it.
    measure : str
        What is measured, for the vertical axis.
    meaning : str
        A sentence that says what that is, for the footnote of a table.
    name : str
        Its value of the explorer's trait ``measure``, or of ``estimator`` for an ``HDSEstimator``.
        With
        one, it joins the explorer, the figures and the report, under its default settings.
    menu_order : int
        Its place in that menu, the lowest first.
    methods : str
        How a methods section describes it, after the word "estimated".
    references : tuple of str
        What that section cites.
    cases : {"", "incident", "cumulative"}
        The only cases for which it has a meaning, if there are such.
    definition : str
        Who its cases and controls are.
    reference : float or None
        The value of a useless marker.
    usual_range : pair of float or None
        What its axis shows at the least.
    suspect_below : float
        Estimates under this get a note that the marker may run the other way.
    scale : Scale
        Where its intervals are symmetric: ``IDENTITY``, ``LOG`` or ``LOGIT`` from
        ``hds_widgets.measures.scales``.
    contrast, contrast_measure : str
        Whether ``compare`` takes a "difference" or a "ratio", and any special name for that.
    is_costly : bool
        Whether a fit is too slow to be made unasked, or between two moves of a slider.
    follows_the_marker : bool
        Whether automatic bandwidths are chosen again for every marker and shuffle.
    window_factor : float
        How much wider than a hazard's its time window has to be.
    within_strata : bool
        Whether it compares a case only with those of the same stratum. Its definition says so.

    Notes
    -----
    The explorer passes its sliders to an ``HDSEstimator`` whose constructor takes
    ``marker_bandwidth``, ``time_bandwidth``, ``kernel`` or ``bias_correction``, and the Cases and
    controls tab passes ``landmark`` or ``static_horizon`` to any other. To turn away the cohorts
    that a measure does not suit, write ``refusal``.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> from hds_widgets.core.risk_sets import risk_sets
    >>> class ShareAtRisk(hw.Estimator):
    ...     label = measure = "Share at risk"
    ...
    ...     def _fit(self, cohort):
    ...         self._sets = risk_sets(cohort)
    ...
    ...     def _estimate(self, times, with_se):
    ...         return hw.Estimate(self._sets.size(times) / self._sets.weight.sum())
    >>> ShareAtRisk().fit(hw.datasets.pbc()).values([365, 1100]).round(2)
    array([0.93, 0.77])
    """

    name: ClassVar[str] = ""
    label: ClassVar[str]
    menu_order: ClassVar[int] = 100
    methods: ClassVar[str] = ""
    references: ClassVar[tuple[str, ...]] = ()
    measure: str = ""
    meaning: str = ""
    cases: ClassVar[str] = ""
    definition: ClassVar[str] = INCIDENT_DYNAMIC
    reference: float | None = None
    usual_range: ClassVar[tuple[float, float] | None] = None
    suspect_below: ClassVar[float] = -np.inf
    scale: Scale = IDENTITY
    contrast: str = "difference"
    contrast_measure: str = ""
    is_costly: ClassVar[bool] = False
    follows_the_marker: ClassVar[bool] = False
    window_factor: ClassVar[float] = 1
    within_strata: ClassVar[bool] = False
    cohort_: Cohort

    def __init_subclass__(cls) -> None:
        if vars(cls).get("name"):
            register(cls)

    @shows_progress("Fitting")
    def fit(self, cohort: Cohort) -> Self:
        """Fit to a cohort.

        Parameters
        ----------
        cohort : Cohort
            The subjects, their follow-up and their markers.

        Returns
        -------
        Estimator
            This estimator, so that calls can be chained.
        """
        require_cohort(cohort)
        vars(self).pop("cohort_", None)
        forget(self)
        refusal = self.refusal(cohort)
        if refusal:
            raise DataError(refusal)
        self._fit(cohort)
        self.cohort_ = cohort
        return self

    @shows_progress("Estimating")
    def curve(self, times: ArrayLike | None = None, *, with_se: bool = True) -> Curve:
        """The measure over time, with any analytic intervals and notes.

        Parameters
        ----------
        times : array-like of float, optional
            Times in the cohort's unit. By default 100 of them, as far as enough subjects are at
            risk.
        with_se : bool, default True
            False saves the cost of standard errors.

        Returns
        -------
        Curve
            A value does not depend on the other times asked for.
        """
        given = self.times(times)
        at = given.astype(float)
        estimate = self._evaluate(at, with_se)
        note = np.full(len(at), "", dtype=object)
        note[estimate.values < self.suspect_below] = REVERSED
        for reason, where in reversed(estimate.reasons.items()):
            note[where] = reason
        known, se = np.isfinite(estimate.values), np.full(len(at), np.nan)
        if estimate.se is not None:
            too_few = self.too_few_for_interval(at)
            se, note = np.where(too_few, se, estimate.se), with_note(note, known & too_few, TOO_FEW)
        note = with_note(note, known, self.caution_note())
        for remark, where in self._remarks(at).items():
            note = with_note(note, known & where, remark)
        lower, upper, band_lower, band_upper = (
            (*self.scale.interval(estimate.values, se), None, None)
            if estimate.limits is None
            else np.where(np.isnan(se), np.nan, estimate.limits)
        )
        counted = self._counted()
        curve = Curve(
            given, estimate.values, se, lower, upper,
            counted.count(at), note, measure=self.measure or self._label(), label=self._label(),
            definition=self._full_definition(), score=self.score_kind, reference=self.reference,
            time_unit=self.cohort_.time_unit,
            interval="" if estimate.se is None else "pointwise 95%, analytic",
            band_lower=band_lower, band_upper=band_upper, cautions=self.cautions(),
            markers=self.cohort_.marker_names, risk_table=(AtRisk.of(counted, self.cohort_.name),),
            unit=self._unit(), meaning=self.meaning, has_design=self.cohort_.has_design,
        )  # fmt: skip
        # A shallow copy keeps this fit, whatever the estimator is fitted to next.
        return curve.repeatable(partial(copy(self).curve, with_se=with_se))

    @shows_progress("Estimating")
    def values(self, times: ArrayLike) -> Floats:
        """The estimates alone, without the cost of standard errors.

        Parameters
        ----------
        times : array-like of float
            Times in the cohort's unit.

        Returns
        -------
        array of float
            NaN where there is no estimate.
        """
        return self._evaluate(self.times(times).astype(float), with_se=False).values

    def times(self, times: ArrayLike | None) -> NDArray[Any]:
        """Checked times, or the default grid."""
        self._require_fit()
        return self._default_times() if times is None else checked_times(times)

    @property
    def score_kind(self) -> str:
        """Whether the result is apparent, cross-validated and so on; see ``Curve.score``."""
        return score_kind(self.cohort_)

    def cautions(self, name_subjects: bool = True) -> tuple[str, ...]:
        """Reasons to distrust this fit.

        Parameters
        ----------
        name_subjects : bool, default True
            Give False for what will be saved or shared.

        Returns
        -------
        tuple of str
            Sentences; usually none.
        """
        self._require_fit()
        return tuple(
            f"{one.sentence(name_subjects)} {remedy(one.instead, one.advantage)}"
            for one in self._checks()
        )

    def caution_note(self) -> str:
        """The cautions in a few words that name no subject, for the note of each estimate."""
        return in_brief(self._checks())

    def _checks(self) -> list[Caution]:
        """What speaks against any Cox model that the estimates rest on."""
        return score_cautions(self.cohort_)

    def too_few_for_interval(self, times: Floats) -> Bools:
        """Where an estimate has too few cases or controls for an interval of any kind."""
        return np.zeros(len(times), dtype=bool)

    def refusal(self, cohort: Cohort) -> str:
        """Why this estimator has no meaning for a cohort. ``fit`` raises it as a ``DataError``.

        Parameters
        ----------
        cohort : Cohort
            The subjects, their follow-up and their markers.

        Returns
        -------
        str
            The reason and what to use instead, or "" if the cohort suits it.
        """
        return ""

    def frozen(self) -> Self:
        """An unfitted copy with every automatic choice fixed at what this fit chose.

        Returns
        -------
        Estimator
            The copy.
        """
        chosen = {
            name: vars(self)[f"{name}_"] for name in self.get_params() if f"{name}_" in vars(self)
        }
        return self.clone(**chosen)

    def under_null(self) -> Self:
        """An unfitted copy for shuffled data. Slow automatic choices stay as this fit made them."""
        return self.clone() if self.follows_the_marker else self.frozen()

    @property
    def bandwidths(self) -> tuple[str, ...]:
        """Those of "marker_bandwidth" and "time_bandwidth" that the constructor takes."""
        return tuple(name for name in BANDWIDTHS if name in self._defaults())

    @property
    def uses_strips(self) -> bool:
        """Whether it is made from hazard strips, so that the explorer shows those beside it."""
        return False

    @property
    def has_subject_errors(self) -> bool:
        """Whether it has ``subject_errors``, so that ``compare`` need not resample."""
        return False

    def subject_errors(self, times: Floats) -> Floats:
        """Each subject's part (columns) in the error of the estimate at each time."""
        raise NotImplementedError

    @property
    def interval_methods(self) -> str:
        """How its intervals are made, to follow "pointwise 95%" in a methods section."""
        return ""

    def automatic_bandwidths(self, cohort: Cohort) -> dict[str, float]:
        """What "auto" chooses, by name. The explorer has the surface choose any that are left out."""
        return {}

    def null_curve(self, times: ArrayLike | None = None) -> Curve | None:
        """The curve of a model without markers, where that is not just ``reference``."""
        return None

    def bias_probes(self) -> list[tuple[Self, int]]:
        """Unfitted variants that gauge a bias which resampling cannot see.

        Intervals are extended by the gap to each: towards it if its sign is 1, away if -1.
        """
        return []

    def least_spread(self, times: Floats) -> Floats:
        """A floor under the bootstrap's standard deviation, on the scale of the intervals.

        Parameters
        ----------
        times : array-like of float
            Times in the cohort's unit.

        Returns
        -------
        array of float
            Zeros, unless resamples of this estimator can agree by chance.
        """
        return np.zeros(len(times))

    def summaries(self, times: Floats) -> dict[str, float]:
        """Single numbers that sum the fit up: by default the curve's mean over some times.

        Parameters
        ----------
        times : array-like of float
            Times in the cohort's unit.

        Returns
        -------
        dict
            The numbers by name.
        """
        times = np.unique(times)
        values = self.values(times)
        known = np.isfinite(values)
        if known.sum() < 2:
            return {"time average": float(values[known][0]) if known.any() else np.nan}
        return {
            "time average": float(np.trapezoid(values[known], times[known]) / np.ptp(times[known]))
        }

    def _fit(self, cohort: Cohort) -> None:
        raise NotImplementedError(f"Write {type(self).__name__}._fit(self, cohort).")

    def _estimate(self, times: Floats, with_se: bool) -> Estimate:
        raise NotImplementedError(f"Write {type(self).__name__}._estimate(self, times, with_se).")

    def _out_of_reach(self, times: Floats) -> dict[str, Bools]:
        """The times at which the measure has no meaning for this cohort, by reason."""
        sets = risk_sets(self.cohort_)
        at_risk, cases = sets.size(times), sets.events_at(times)
        return {"nobody is at risk": at_risk <= 0, "no controls": at_risk <= cases}

    def _remarks(self, times: Floats) -> dict[str, Bools]:
        """The times whose estimates stand, but deserve a note."""
        return {}

    def _unit(self) -> str:
        return ""

    def _counted(self) -> RiskSets:
        """Those whom a curve's numbers at risk count."""
        return risk_sets(self.cohort_)

    def _default_times(self) -> Floats:
        return default_times(self.cohort_)

    def _label(self) -> str:
        return getattr(self, "label", type(self).__name__)

    def _definition(self) -> str:
        return self.definition

    def _full_definition(self) -> str:
        remarks = self.cohort_.design_remarks(self.within_strata)
        return "; ".join(filter(None, [self._definition(), *remarks]))

    def _times_a_pass(self) -> int:
        """How many times ``_estimate`` gets at once, which bounds its memory."""
        return 512

    def _evaluate(self, times: Floats, with_se: bool) -> Estimate:
        reasons = self._out_of_reach(times)
        wanted = np.flatnonzero(
            ~np.any([np.zeros(len(times), dtype=bool), *reasons.values()], axis=0)
        )
        wanted = wanted[np.argsort(times[wanted])]
        result = Estimate(np.full(len(times), np.nan), None, reasons)
        for part in chunks(len(wanted), self._times_a_pass()):
            where = wanted[part]
            piece = self._estimate(times[where], with_se)
            if not isinstance(piece, Estimate) or np.shape(piece.values) != where.shape:
                raise TypeError(
                    f"{type(self).__name__}._estimate must return Estimate(values), with one value "
                    "for each of the times that it is given."
                )
            result.values[where] = piece.values
            if piece.se is not None:
                result.se = np.full(len(times), np.nan) if result.se is None else result.se
                result.se[where] = piece.se
            if piece.limits is not None:
                if result.limits is None:
                    result.limits = np.full((4, len(times)), np.nan)
                result.limits[:, where] = piece.limits
            for reason, marked in piece.reasons.items():
                reasons.setdefault(reason, np.zeros(len(times), dtype=bool))[where] |= marked
        reasons["too little data"] = ~np.isfinite(result.values)
        failed = np.any(list(reasons.values()), axis=0)
        result.values[failed] = np.nan
        if result.se is not None:
            result.se[failed] = np.nan
        return result


def require_estimator(estimator: object) -> None:
    if isinstance(estimator, type) and issubclass(estimator, Estimator):
        name = estimator.__name__
        raise TypeError(f"{name} is the class. Give an estimator, with parentheses: {name}().")
    if not isinstance(estimator, Estimator):
        raise TypeError(
            f"Expected an estimator, not {type(estimator).__name__}. Give one such as SmoothHDS() "
            "first, and then the cohort. A fitted model goes in BrierScore(model=...) or external_score."
        )
