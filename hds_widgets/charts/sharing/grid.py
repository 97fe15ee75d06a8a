"""The positions to which the page's controls snap: round numbers, and the sender's own."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from ...analysis.scene import Scene
from ...analysis.settings import Settings, automatic_bandwidths, set_by_hand
from ...analysis.view import LARGE_ROWS, View
from ...core.bandwidths import Normalised
from ...core.time_grid import GRID_POINTS, time_range, time_scale
from ...data.arrays import Floats
from ...data.cohort import Cohort
from ...data.errors import DataError
from ...drawing.style import log_ticks, round_step
from ...hazard.strips.bandwidth_selection import candidates
from ...measures.catalog import applicable, hds_estimators
from ...measures.estimator import BANDWIDTHS
from ...survival.score import marker_quantile

REACH = 4
"""A slider goes at least this many times below and above the automatic bandwidth."""
MOST_ROWS_RESAMPLED = 2000
"""Above this, only the sender's own estimator is bootstrapped."""


@dataclass(frozen=True)
class Ladder:
    """A slider's bandwidths, and the places of the automatic one and of the one at which it opens."""

    widths: tuple[float, ...]
    automatic: int
    home: int


@dataclass(frozen=True)
class Offer:
    """An estimator on the page. ``home`` has the sender's bandwidths, or else its automatic ones."""

    home: Settings
    ladders: tuple[Ladder, ...]
    is_resampled: bool
    """Whether any bootstrap that it needs is run, at home."""

    def positions(self) -> list[Settings]:
        """The time bandwidth runs fastest."""
        markers, times = (ladder.widths for ladder in self.ladders)
        return [
            replace(self.home, marker_bandwidth=marker, time_bandwidth=time)
            for marker in markers
            for time in times
        ]


def is_large(cohort: Cohort) -> bool:
    return len(cohort.rows) > LARGE_ROWS


def time_step(cohort: Cohort) -> float:
    return round_step(time_scale(cohort), GRID_POINTS)


def cursor_times(scene: Scene) -> Floats:
    """Round ones, since the usual grid begins and ends at some subject's event."""
    step, (first, last) = time_step(scene.view.original), time_range(scene.view.original)
    multiples = np.arange(np.ceil(first / step - 1e-9), np.floor(last / step + 1e-9) + 1)
    return np.unique([*(float(f"{time:.12g}") for time in multiples * step), scene.time])


def strip_centres(scene: Scene) -> dict[float, float]:
    """The sender's, and rounded percentiles of the score; each with the number that stands for it."""
    cohort = scene.view.cohort
    shares = np.linspace(0.1, 0.9, 3 if is_large(cohort) else 5)
    values = [marker_quantile(cohort, share) for share in shares]
    spread = np.ptp([*values, scene.marker_value]) or abs(values[0]) or 1
    decimals = 1 - int(np.floor(np.log10(spread)))
    own = round(scene.marker_value, decimals + 1)
    others = {round(value, decimals) for value in values} - {own}
    return dict(sorted([(scene.marker_value, own), *zip(others, others, strict=True)]))


def _ladder(automatic: float, home: float, worth_trying: Floats, count: int) -> Ladder:
    low, high = min(automatic / REACH, worth_trying[0]), max(automatic * REACH, worth_trying[-1])
    # Strips that open on the marker's ranks stay on them, so that one step is a small change.
    kind = Normalised if isinstance(home, Normalised) else float
    own = list({repr(width): width for width in (automatic, home)}.values())
    rounded = [kind(f"{width:.3g}") for width in log_ticks(low, high, count)]
    apart = [one for one in rounded if np.abs(np.log(np.divide(own, one))).min() > 0.05]
    widths = sorted([*own, *apart])
    place = list(map(repr, widths)).index
    return Ladder(tuple(widths), place(repr(automatic)), place(repr(home)))


def _plain(width: float) -> float:
    """So that two are the same if they print the same: a normalised one equals a float that it is not."""
    return width if isinstance(width, Normalised) else float(width)


def _automatic(cohort: Cohort, settings: Settings) -> dict[str, float]:
    return dict(zip(BANDWIDTHS, map(_plain, automatic_bandwidths(cohort, settings)), strict=True))


def _offer(view: View, name: str) -> Offer:
    cohort, is_own = view.original, name == view.settings.estimator
    settings = replace(view.settings, estimator=name)
    by_hand = {which: _plain(width) for which, width in set_by_hand(cohort, view.settings).items()}
    automatic = _automatic(cohort, settings)
    home = replace(settings, **(automatic | by_hand))  # type: ignore[arg-type]
    View(view.given, home).hds.fitted()
    ladders = (
        _ladder(automatic[which], getattr(home, which), grid, 5 if is_large(cohort) else 10)
        for which, grid in zip(BANDWIDTHS, candidates(view.cohort), strict=True)
    )
    # Each resample of a cross-validated score fits all its folds again.
    is_cheap = (
        len(cohort.rows) <= MOST_ROWS_RESAMPLED and view.cohort.provenance != "cross-validated"
    )
    return Offer(home, tuple(ladders), is_own or is_cheap)


def offers(view: View) -> list[Offer]:
    """The sender's estimator, and those others that can be fitted at a bearable cost."""
    found = {view.settings.estimator: _offer(view, view.settings.estimator)}
    for name in set(applicable(view.cohort)) - set(found):
        if not (hds_estimators()[name].is_costly and is_large(view.cohort)):
            with suppress(DataError):
                found[name] = _offer(view, name)
    return [found[name] for name in hds_estimators() if name in found]
