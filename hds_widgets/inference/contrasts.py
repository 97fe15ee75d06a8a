"""The ratio or difference of two curves, and the words that go with it."""

from dataclasses import replace
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from ..core.formatting import capitalised
from ..data.arrays import Floats, Ints, chunks, divide
from ..data.progress import Progress, reporter
from ..drawing.table import sentences
from ..measures.curve import Curve, joint_definition, with_note
from ..measures.estimator import Estimator
from ..measures.scales import IDENTITY, LOG, Z95

PAIRED = "pointwise 95%, paired, analytic"
NEW_AND_OLD = "new markers", "old markers"


class Contrasted(Protocol):
    """An estimator, or anything else that says how its measure is contrasted."""

    @property
    def contrast(self) -> str: ...

    @property
    def contrast_measure(self) -> str: ...


def contrast_of(
    estimator: Contrasted, new: Curve, old: Curve, names: tuple[str, str] = ("new", "old")
) -> Curve:
    """The contrast without an interval. ``names`` say which curve a note or a caution is about."""
    is_ratio, none = estimator.contrast == "ratio", np.full(len(new), np.nan)
    estimate = divide(new.estimate, old.estimate) if is_ratio else new.estimate - old.estimate
    note = np.where(
        np.isnan(new.estimate), new.note, np.where(np.isnan(old.estimate), old.note, "")
    )
    note[np.isnan(estimate) & (note == "")] = "the old estimate is not positive"
    cautions: list[str] = []
    for name, curve in zip(names, (new, old), strict=True):
        for text in sorted(set(curve.note) - {""}):
            note = with_note(note, np.isfinite(estimate) & (curve.note == text), f"{name}: {text}")
        cautions += [f"{capitalised(name)}: {text}" for text in curve.cautions]
    values = f"Each value is the new one {'over' if is_ratio else 'less'} the old one"
    return replace(
        new, estimate=estimate, se=none, lower=none, upper=none, band_lower=None, band_upper=None,
        interval="", note=note, cautions=tuple(cautions), reference=float(is_ratio),
        measure=estimator.contrast_measure or f"{new.measure} {estimator.contrast}",
        unit="" if is_ratio else new.unit, label=f"{new.label}, new against old",
        meaning=sentences(new.meaning, values),
        has_design=new.has_design or old.has_design, old_markers=old.markers,
        definition=joint_definition(new.definition, old.definition),
        score=new.score if new.score == old.score else f"{new.score} against {old.score}",
    )  # fmt: skip


def paired_contrast(
    measure: Contrasted, new: Curve, old: Curve, names: tuple[str, str], correlation: Floats
) -> tuple[Curve, Floats]:
    """Wald's interval and p-values, for two curves whose errors have this correlation."""
    from scipy.special import ndtr

    contrast = contrast_of(measure, new, old, names)
    scale, estimate = LOG if measure.contrast == "ratio" else IDENTITY, contrast.estimate
    first, second = (one.se * scale.slope(one.estimate) for one in (new, old))
    spread = np.sqrt((first - second) ** 2 + 2 * (1 - correlation) * first * second)
    gap = np.abs(scale.forward(estimate))
    # Two models that differ only by rounding have neither a gap nor an error.
    are_same = np.maximum(gap, spread) <= 1e-5 * np.maximum(first, second) + 1e-12
    estimate = np.where(are_same, scale.inverse(np.zeros(1)), estimate)
    se = np.where(are_same, 0, spread / scale.slope(estimate))
    lower, upper = scale.interval(estimate, se)
    p_values = 2 * ndtr(-np.where(are_same, 0, divide(gap, spread, np.inf)))
    contrast = replace(
        contrast, estimate=estimate, se=se, lower=lower, upper=upper, interval=PAIRED
    )
    return contrast, np.where(np.isnan(lower), np.nan, p_values)


def analytic_contrast(
    new: Estimator, old: Estimator, pairing: Ints, times: ArrayLike | None, progress: Progress
) -> Curve:
    """That of two fits to the same subjects, from their own intervals and their errors' correlation.

    The intervals' widths stand in for the standard errors, since they also allow for the smoothing
    and for the fit of a score. The two simultaneous bands are joined likewise.
    """
    first = new.curve(times)
    curves, scale = (first, old.curve(first.times)), new.scale
    wanted = np.flatnonzero(np.isfinite(first.se + curves[1].se))
    correlation = np.zeros(len(first))
    with reporter(progress, len(wanted), "Contrast") as report:
        for part in chunks(len(wanted), min(4_000_000 // len(pairing), 16)):
            at = first.times[wanted[part]].astype(float)
            one, other = new.subject_errors(at)[:, pairing], old.subject_errors(at)
            sizes = np.sqrt(np.vecdot(one, one) * np.vecdot(other, other))
            correlation[wanted[part]] = divide(np.vecdot(one, other), sizes, 0).clip(-1, 1)
            report(part.stop)

    def widened(curve: Curve) -> Curve:
        width = scale.forward(curve.upper) - scale.forward(curve.lower)
        return replace(curve, se=width / (2 * Z95) / scale.slope(curve.estimate))

    def joined(first: Curve, second: Curve) -> Curve:
        return paired_contrast(new, first, second, NEW_AND_OLD, correlation)[0]

    pointwise = joined(*map(widened, curves))
    band = joined(*(widened(one.simultaneous()) for one in curves)) if len(wanted) else pointwise
    return replace(
        pointwise, se=joined(*curves).se, band_lower=np.minimum(band.lower, pointwise.lower),
        band_upper=np.maximum(band.upper, pointwise.upper),
    )  # fmt: skip
