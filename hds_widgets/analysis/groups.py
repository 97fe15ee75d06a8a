"""A scene's groups: each one's results, and the ratio between two of them."""

from collections.abc import Hashable
from dataclasses import dataclass, replace

import numpy as np

from ..core.cache import cached, cached_last, known
from ..data.arrays import Floats
from ..data.cohort import Cohort
from ..data.errors import DataError, listing
from ..data.progress import Progress
from ..inference.unpaired import common_times, unpaired_contrast
from ..measures.curve import Curve
from ..measures.estimator import Estimator
from ..survival.score import fixed_score, score
from .results import Results
from .scene import Scene
from .settings import analysed, scored

_fixed_score = cached(fixed_score)


@cached
def has_groups(cohort: Cohort) -> bool:
    """Whether there are several to compare, which there are not within one group's own cohort."""
    groups = cohort.design.groups
    return groups is not None and len(np.setdiff1d(groups.codes[cohort.rows.source], -1)) > 1


@dataclass(frozen=True)
class Group:
    """``value`` is its key in ``Cohort.groups()``, and ``label`` is such as "sex = f"."""

    value: Hashable
    label: str
    cohort: Cohort


class Groups:
    """The ``usable`` groups of a scene, and a sentence on each that is ``left_out``."""

    def __init__(self, scene: Scene) -> None:
        self._scene, view = scene, scene.view
        self.has_fit = len(view.original.marker_names) > 1
        self.is_refitted = self.has_fit and scene.refit
        whole = view.original if scene.refit else _fixed_score(view.original)
        self.usable, self.left_out = _groups(whole, view.settings.score)
        # A score that is fitted again has a scale of its own, which the slider's width does not suit.
        own_scale = {"marker_bandwidth": "auto"} if self.is_refitted else {}
        self.estimator: Estimator = view.estimator(**own_scale)

    @property
    def scoring(self) -> str:
        """Whether the score is refitted, in words that follow a semicolon."""
        if not self.has_fit:
            return "the same score in each group, not refitted"
        if not self.is_refitted:
            return "the whole cohort's Cox score, not refitted"
        is_apparent = self._scene.view.settings.score == "apparent"
        return f"Cox score refitted{' and cross-validated' * (not is_apparent)} in each group"

    def results(self, group: Group) -> Results:
        view = self._scene.view
        return view.results(self.estimator, analysed(group.cohort, view.settings))

    def pair(self) -> tuple[Group, Group]:
        """The new group and the old. By default the two with most events, the later as the new."""
        if len(self.usable) < 2:
            words = " ".join(["A ratio needs two groups that can be analysed.", *self.left_out])
            raise DataError(words)
        chosen = self._scene.compared_groups
        if chosen is None:
            largest = np.argsort([-one.cohort.n_events for one in self.usable], kind="stable")[:2]
            return self.usable[largest.max()], self.usable[largest.min()]
        by_value = {group.value: group for group in self.usable}
        if absent := [value for value in chosen if value not in by_value]:
            words = f"The group {listing(map(repr, absent))} cannot be analysed. Choose another."
            raise DataError(" ".join([words, *self.left_out]))
        return by_value[chosen[0]], by_value[chosen[1]]

    def ratio(self, times: Floats | None = None) -> Curve:
        """``hw.compare`` of the pair. One that needs resampling has no interval until ``resample``."""
        first, second = pair = self.pair()
        (new, old), times = map(self.results, pair), self._times(times)
        curves = new.at_times(times), old.at_times(times)
        ratio = unpaired_contrast(new.fitted(), *curves, (first.label, second.label))
        # Any cursor's resampling serves, since the cursor's time comes last.
        if resampled := known(new.ratio, old.cohort, times):
            limits = {name: getattr(resampled, name)[:-1] for name in ("se", "lower", "upper")}
            ratio = replace(ratio, interval=resampled.interval, **limits)
        ratio = replace(ratio, definition=f"{ratio.definition}; {self.scoring}")
        return ratio.repeatable(self.ratio_with_interval)

    def ratio_at_cursor(self) -> Curve:
        """The cursor's time is the last of the curve's."""
        (new, old), time = map(self.results, self.pair()), self._scene.time
        resampled = known(new.ratio, old.cohort, self._times(), time)
        return resampled or unpaired_contrast(new.fitted(), new.at(time), old.at(time))

    def resample(self, times: Floats | None = None, progress: Progress = False) -> None:
        """Nothing is done for an estimator that has intervals of its own."""
        (new, old), times = map(self.results, self.pair()), self._times(times)
        if not (new.at_times(times).interval and old.at_times(times).interval):
            new.ratio(old.cohort, times, self._scene.time, progress=progress)

    def ratio_with_interval(self, times: Floats | None = None) -> Curve:
        self.resample(times)
        return self.ratio(times)

    def _times(self, given: Floats | None = None) -> Floats:
        fitted = (self.results(group).fitted() for group in self.pair())
        return common_times(*fitted) if given is None else given


@cached_last(2)
def _groups(whole: Cohort, kind_of_score: str) -> tuple[list[Group], list[str]]:
    """Those whose score can be fitted."""
    (parts, left_out), usable = _parts(whole), []
    for value, part in parts.items():
        label = part.selection.removeprefix(whole.selection).removeprefix(", ")
        try:
            score(scored(part, kind_of_score))
            usable.append(Group(value, label, part))
        except DataError as error:
            left_out = [*left_out, f"The group {label} is left out. {error}"]
    return usable, left_out


_parts = cached(Cohort.usable_groups)
