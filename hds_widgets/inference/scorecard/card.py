"""The call that judges several models, and what it returns."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ...core.time_grid import checked_times
from ...data.arrays import Floats
from ...data.cohort import Cohort
from ...data.progress import shows_progress
from ...drawing.description import Chart, Sheet
from ...drawing.picture import Plottable
from ...drawing.table import Printable, Table
from ...measures.curve import Curve
from .lineup import Lineup, Scores
from .measures import MEASURES, USUAL, chosen
from .plots import plot_of, plots_named, usual_plots
from .printing import long_printing, scorecard_table

MAX_TIMES, MAX_THRESHOLDS = 200, 100
THRESHOLDS = (0.05, 0.1, 0.2, 0.3, 0.5)
NUMBERS = ("estimate", "se", "lower", "upper")


class Scorecard(Plottable, Printable):
    """Several models under the same measures, as ``scorecard`` returns it.

    A notebook shows it as a table. ``save_table`` and ``save_figure`` write it for a paper.

    Attributes
    ----------
    models, measures : tuple of str
        Their names, in order.
    times, thresholds : array of float
        Where the models are judged, and the risks above which the net benefit treats a subject.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> card = hw.scorecard(hw.datasets.pbc(), {"Age": "age", "Both": "age + albumin"}, [1100])
    >>> card.models
    ('Age', 'Both')
    """

    def __init__(
        self,
        lineup: Lineup,
        times: ArrayLike,
        measures: Sequence[str] | None = None,
        thresholds: ArrayLike | None = None,
    ) -> None:
        self.lineup, self.models = lineup, tuple(lineup.models)
        self.times, self.thresholds = _checked(times, thresholds)
        self.measures = USUAL if measures is None else chosen("measures", measures, MEASURES)
        self._asked = measures, thresholds
        self.scores: list[Scores] = [
            lineup.scores(name, self.times, threshold)
            for name in self.measures
            for threshold in (
                self.thresholds.tolist() if MEASURES[name].has_threshold else [np.nan]
            )
        ]

    def at(self, times: ArrayLike) -> "Scorecard":
        """The same models at other times. Nothing is fitted again.

        Parameters
        ----------
        times : array-like of float
            Times in the cohort's unit.

        Returns
        -------
        Scorecard
            A new one.
        """
        return Scorecard(self.lineup, times, *self._asked)

    def shuffled(self, seed: int = 0) -> "Scorecard":
        """What noise would score: each model's score dealt out at random, as by ``shuffled``.

        Parameters
        ----------
        seed : int, default 0
            Fixes the deal.

        Returns
        -------
        Scorecard
            A new one. A shuffled score has no risks, so it has only the measures of discrimination.
        """
        return Scorecard(self.lineup.shuffled(seed), self.times, *self._asked)

    @shows_progress("Scorecard")
    def to_frame(self) -> pd.DataFrame:
        """Every number, with one line for each model, measure and time.

        Returns
        -------
        DataFrame
            ``model``, ``measure``, ``time``, ``threshold``, ``estimate``, ``se``, ``lower``,
            ``upper``, ``at_risk``, ``score`` and ``note``. The time of Harrell's C, which covers all
            of the follow-up, is NaN. ``score`` says whether the line is apparent, cross-validated or
            external, as ``Curve.score`` does.
        """
        lines = [
            (name, *_line(scores, curve, at), round(curve.at_risk[at]), curve.score, curve.note[at])
            for name in self.models
            for scores in self.scores
            if (curve := scores.curves.get(name)) is not None
            for at in range(len(curve))
        ]
        names = ["model", "measure", "time", "threshold", *NUMBERS, "at_risk", "score", "note"]
        return self._frame(lines, names)

    @shows_progress("Scorecard")
    def contrasts(self, against: str | None = None) -> pd.DataFrame:
        """The paired contrasts: a ratio for HDS and for observed over expected, else a difference.

        Parameters
        ----------
        against : str, optional
            The model to set the others against. By default each is set against all that precede it.

        Returns
        -------
        DataFrame
            As ``to_frame``, with ``against``, the kind of ``contrast`` and a two-sided ``p_value``.
            The models are taken as given, so between apparent ones it is no test of added markers.
        """
        self._require_model(against)
        pairs, lines = list(combinations(self.models, 2)), []
        if against is not None:
            pairs = [(against, name) for name in self.models if name != against]
        for old, new in pairs:
            for scores in self.scores:
                about = MEASURES[scores.measure]
                if scores.has_contrast(new, old):
                    curve, p_values = scores.contrast(new, old)
                    lines += [
                        (new, old, about.contrast, *_line(scores, curve, at), p, curve.score, note)
                        for at, (p, note) in enumerate(zip(p_values, curve.note, strict=True))
                    ]
        names = ["model", "against", "contrast", "measure", "time", "threshold", *NUMBERS]
        return self._frame(lines, [*names, "p_value", "score", "note"])

    def _require_model(self, name: str | None) -> None:
        if name is not None and name not in self.models:
            raise ValueError(f"There is no model {name!r}. Choose from {list(self.models)}.")

    def _frame(self, lines: list[Any], names: list[str]) -> pd.DataFrame:
        frame = pd.DataFrame(lines, columns=names)
        frame.attrs = {"definition": self.lineup.design(self.measures)}
        frame.attrs["has_design"] = self.lineup.cohort.has_design
        return long_printing(self.lineup, self.scores, "against" in names).of(frame)

    @shows_progress("Scorecard")
    def curves(
        self, measure: str, times: ArrayLike | None = None, *, threshold: float | None = None
    ) -> dict[str, Curve]:
        """One measure over time, for each model that has it.

        Parameters
        ----------
        measure : str
            As in the column ``measure`` of ``to_frame``, such as "hds" or "auc".
        times : array-like of float, optional
            By default 100 of them, as far as enough subjects are at risk.
        threshold : float, optional
            The risk threshold, for the net benefit.

        Returns
        -------
        dict
            A ``Curve`` under each model's name.
        """
        (measure,) = chosen("measure", [measure], MEASURES)
        if measure == "harrell_c":
            raise ValueError("Harrell's C covers all of the follow-up. Over time, there is uno_c.")
        if MEASURES[measure].has_threshold != (threshold is not None):
            raise ValueError("threshold= goes with the net benefit, and only with it.")
        at = None if times is None else checked_times(times).astype(float)
        risk = np.nan if threshold is None else float(_checked([0], threshold)[1][0])
        return self.lineup.curves(measure, at, risk)

    @shows_progress("Scorecard")
    def calibration(self, time: float) -> pd.DataFrame:
        """The smooth calibration curves.

        Parameters
        ----------
        time : float
            The time by which the event is predicted.

        Returns
        -------
        DataFrame
            For each ``model`` whose risks can be judged then: the ``observed`` risk, with ``lower``
            and ``upper``, over the middle 98% of the ``predicted``.
        """
        fits = self.lineup.calibrations(float(checked_times(time).item()))
        lines = [(name, *line) for name, fit in fits.items() for line in fit.T]
        return pd.DataFrame(lines, columns=["model", "predicted", "observed", "lower", "upper"])

    @shows_progress("Scorecard")
    def chart(
        self, plots: str | Sequence[str] | None = None, *, time: float | None = None
    ) -> Chart | Sheet:
        """What ``plot``, ``figure`` and ``save_figure`` draw. They pass these choices on.

        Parameters
        ----------
        plots : str or list of str, optional
            Over time: "hds", "information", "auc", "uno_c", "brier", "ipa", "observed_expected" or
            "calibration_slope". At one time: "calibration", the smooth curve, or "net_benefit", the
            decision curve. By default, HDS, the AUC and those two.
        time : float, optional
            That one time; by default the last of ``times``.

        Returns
        -------
        Chart or Sheet
            The picture as plain data.
        """
        at = float(self.times[-1] if time is None else checked_times(time).item())
        names = usual_plots(self.lineup, at) if plots is None else plots_named(plots)
        charts = tuple(plot_of(self.lineup, name, at) for name in names)
        return charts[0] if len(charts) == 1 else Sheet("", charts)

    def plot(self, ax: Any = None, **options: Any) -> Any:
        """Draw with matplotlib, as in ``plot("auc")`` or ``plot(ax, plots="auc")``.

        Parameters
        ----------
        ax : Axes or list of Axes, optional
            Where to draw, with one for each plot; by default in a new pyplot figure. Names of plots
            here are taken as ``plots``.
        **options
            ``plots`` and ``time``, as for ``chart``; and ``note=False`` for no footnote.

        Returns
        -------
        Axes or list of Axes
            The axes drawn on.
        """
        if ax is not None and all(isinstance(name, str) for name in np.ravel(ax)):
            return super().plot(None, plots=ax, **options)
        return super().plot(ax, **options)

    @shows_progress("Scorecard")
    def printed(self, times: ArrayLike | None = None, *, against: str | None = None) -> Table:
        """What ``table`` returns and ``save_table`` writes. They pass these choices on.

        Parameters
        ----------
        times : array-like of float, optional
            By default the scorecard's own.
        against : str, optional
            A model to set the others against, in further columns.

        Returns
        -------
        Table
            It has the net benefit only if you named it, or gave ``thresholds``.
        """
        self._require_model(against)
        card, is_chosen = (
            self if times is None else self.at(times),
            any(one is not None for one in self._asked),
        )
        scores = [one for one in card.scores if is_chosen or np.isnan(one.threshold)]
        return scorecard_table(self.lineup, scores, against)

    def __repr__(self) -> str:
        return repr(self.printed())

    def _repr_html_(self) -> str:
        return self.printed()._repr_html_()


def _line(scores: Scores, curve: Curve, at: int) -> tuple[Any, ...]:
    numbers = (getattr(curve, name)[at] for name in NUMBERS)
    return scores.measure, curve.times[at], scores.threshold, *numbers


def _checked(times: ArrayLike, thresholds: ArrayLike | None) -> tuple[Floats, Floats]:
    at = np.unique(checked_times(times)).astype(float)
    if not 1 <= len(at) <= MAX_TIMES:
        raise ValueError(
            f"Give from 1 to {MAX_TIMES} times. For more, use the scorecard's curves()."
        )
    risks = np.unique(np.asarray(THRESHOLDS if thresholds is None else thresholds, dtype=float))
    if not 1 <= len(risks) <= MAX_THRESHOLDS or not ((risks > 0) & (risks < 1)).all():
        raise ValueError(
            f"Give from 1 to {MAX_THRESHOLDS} thresholds, each a risk between 0 and 1, such as 0.1."
        )
    return at, risks


@shows_progress("Scorecard")
def scorecard(
    cohort: Cohort,
    models: Mapping[str, Any],
    times: ArrayLike,
    *,
    data: Any = None,
    folds: int | None = None,
    seed: int = 0,
    validation: str | Mapping[str, str] | None = None,
    measures: Sequence[str] | None = None,
    thresholds: ArrayLike | None = None,
    censoring: str = "conditional",
) -> Scorecard:
    """Judge several models side by side: discrimination, accuracy, calibration and net benefit.

    Every number has a 95% interval, and every two models have paired contrasts. Nothing is resampled.

    Parameters
    ----------
    cohort : Cohort
        The subjects to judge the models on.
    models : dict
        From a name to a model. Several column names, or a formula, are a Cox model that is fitted
        here. A fitted lifelines or scikit-survival model is judged as it is, and so are predictions:
        a table of risks or of survival by time, or one risk a subject if there is one time. A single
        column, or any other score, gets only the measures of discrimination. A cohort of the same
        subjects, such as one from ``external_score``, stands for its own score.
    times : array-like of float
        When to judge them, in the cohort's unit.
    data : DataFrame, optional
        The cohort's table, if a model needs more columns than the cohort keeps.
    folds : int, optional
        Cross-validate, with this many folds, the Cox models that are fitted here.
    seed : int, default 0
        Fixes the folds.
    validation : {"apparent", "cross-validated", "external"} or dict, optional
        Your word for the models that do not remember which subjects they were fitted on, such as a
        forest or a table of predictions. Without it they are labelled "supplied". A dict gives it
        by name.
    measures : list of str, optional
        Some of "harrell_c", "uno_c", "hds", "information", "auc", "brier", "brier_null", "ipa",
        "observed_expected", "calibration_slope", "net_benefit" and "net_benefit_all". By default,
        all but Uno's C.
    thresholds : array-like of float, optional
        The risks above which a subject would be treated, for the net benefit. By default they are
        0.05, 0.1, 0.2, 0.3 and 0.5, and the printed table leaves them out.
    censoring : {"conditional", "marginal"}, default "conditional"
        As in ``BrierScore``. "marginal" gives the numbers of R's riskRegression.

    Returns
    -------
    Scorecard
        With ``to_frame()``, ``contrasts()`` and ``plot()``.

    Notes
    -----
    The numbers are those of ``concordance``, ``SmoothHDS``, ``MutualInformation``, ``CumulativeAUC``
    and ``BrierScore``. With BS a model's Brier score, and BS₀ that of giving everyone the overall
    risk F, the index of prediction accuracy and the net benefit are

        IPA = 1 − BS / BS₀
        net benefit = TPF · F − FPF · (1 − F) · p / (1 − p)

    where p is the risk above which subjects are treated, and TPF and FPF are the shares of the cases
    and of the controls who then are. Intervals and contrasts take each model as given, and allow for
    the censoring weights being estimated. ``docs/scorecard.md`` has the methods.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> models = {"Clinical": "age + edema", "With bilirubin": "age + edema + log(bili)"}
    >>> card = hw.scorecard(hw.datasets.pbc(), models, [1100], folds=10)
    >>> card.to_frame().query("measure == 'auc'")[["model", "estimate", "score"]].round(2)
                 model  estimate            score
    3         Clinical      0.75  cross-validated
    22  With bilirubin      0.89  cross-validated
    """
    at, _ = _checked(times, thresholds)
    lineup = Lineup(
        cohort, models, data=data, folds=folds, seed=seed, validation=validation,
        censoring=censoring, horizon=float(at[0]) if len(at) == 1 else None,
    )  # fmt: skip
    return Scorecard(lineup, at, measures, thresholds)
