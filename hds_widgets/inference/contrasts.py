"""The ratio or difference of two curves, and the words that go with it."""

from dataclasses import replace

import numpy as np

from ..data.arrays import divide
from ..measures.curve import Curve, joint_definition, with_note
from ..measures.estimator import Estimator


def contrast_of(
    estimator: Estimator, new: Curve, old: Curve, names: tuple[str, str] = ("new", "old")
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
        cautions += [f"{name[:1].upper()}{name[1:]}: {text}" for text in curve.cautions]
    return replace(
        new, estimate=estimate, se=none, lower=none, upper=none, band_lower=None, band_upper=None,
        interval="", note=note, cautions=tuple(cautions), reference=float(is_ratio),
        measure=estimator.contrast_measure or f"{new.measure} {estimator.contrast}",
        label=f"{new.label}, new against old",
        definition=joint_definition(new.definition, old.definition),
        score=new.score if new.score == old.score else f"{new.score} against {old.score}",
    )  # fmt: skip
