"""How the errors of a surface reach a measure that is made from it."""

import numpy as np

from ...data.arrays import Floats, divide
from .fit import Sections, Surface
from .sandwich import subject_sums


class DeltaMethod:
    """The errors of a measure with these derivatives by each level's logarithms, one line a time."""

    def __init__(
        self, surface: Surface, sections: Sections, by_hazard: Floats, by_survivors: Floats
    ) -> None:
        self._surface, self._blend, table = surface, sections.blend, surface.table
        by_cumulative, (own, *others) = -float(surface.is_baseline) * by_survivors, sections.elapsed
        self._slopes = [surface.fit.slopes(own, by_cumulative, sections.blend, by_hazard)]
        for fit, elapsed in zip(surface.causes[1:], others, strict=True):
            self._slopes.append(fit.slopes(elapsed, by_cumulative))
        if surface.is_baseline:
            self._sampled, shares = table.sizes, table.sizes / table.sizes.sum()
        else:
            self._sampled = np.maximum(np.tensordot(sections.blend, table.at_risk, 1), 1)
            shares = sections.shares * sections.strata[..., None]
        # The cohort's size is given, so the levels' counts cannot all err in one direction.
        self._unexplained = by_survivors - by_survivors.sum(axis=(1, 2), keepdims=True) * shares

    def by_source(self) -> list[Floats]:
        """Independent columns: each cause's coefficients and baseline, and the markers' sampling."""
        surface = self._surface
        of_sampling = self._unexplained * np.sqrt(divide(surface.table.heaviness, self._sampled, 0))
        fits = zip(surface.causes, self._slopes, strict=True)
        of_fits = [errors for fit, slopes in fits for errors in fit.errors(slopes)]
        return [*of_fits, of_sampling.reshape(len(of_sampling), -1)]

    def by_subject(self, sums: Floats) -> Floats:
        """Each subject's part (columns) in the error of some weighted ``sums`` over the times.

        It leaves out the prior's part, so it serves to correlate two measures of the same subjects.
        """
        surface, table = self._surface, self._surface.table
        of_one = divide(self._unexplained, self._sampled, 0)
        if surface.is_baseline:
            by_place = sums @ of_one.reshape(len(of_one), -1)
            errors = np.array([table.sets.errors(line[table.place_of_row]) for line in by_place])
        else:
            at_risk = np.tensordot(sums[:, None] * self._blend.T, of_one, 1)
            errors = subject_sums(table, np.zeros_like(at_risk), at_risk)
        for fit, (by_coefficient, by_baseline) in zip(surface.causes, self._slopes, strict=True):
            errors += fit.subject_errors(
                (sums @ by_coefficient, np.tensordot(sums, by_baseline, 1))
            )
        return errors
