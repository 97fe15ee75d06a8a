"""The settings that still mean the same after other markers or columns are chosen."""

from contextlib import suppress
from typing import Any

import numpy as np

from ...analysis.causes import judged
from ...analysis.copied_code import changed_settings
from ...analysis.scene import Scene, as_compared_groups
from ...analysis.settings import default_score
from ...core.time_grid import time_range
from ...data.cohort import Cohort


def _is_same_clock(new: Cohort, old: Cohort) -> bool:
    """Another unit converts dates and durations, but only relabels numbers."""
    return (new.roles.times, new.roles.origin) == (old.roles.times, old.roles.origin) and (
        new.time_unit == old.time_unit or time_range(new) == time_range(old)
    )


def carried(scene: Scene, new: Cohort, score: str | None) -> dict[str, Any]:
    """Traits for the new cohort, of those that an explorer resets. ``score`` is the user's choice."""
    old, changed, kept = scene.view.original, changed_settings(scene), {}
    if changed.get("cause") in new.causes and new.causes[0] == old.causes[0]:
        kept["cause"] = changed["cause"]
        new = judged(new, None, kept["cause"])
    if score is not None and len(new.marker_names) > 1:
        kept["score"] = score
    names = []
    if _is_same_clock(new, old):
        first, last = time_range(new)
        names += [name for name in ("time", "second_time") if first <= getattr(scene, name) <= last]
        names.append("time_bandwidth")
    if (
        new.marker_names == old.marker_names
        and kept.get("score", default_score(new)) == scene.view.settings.score
        and all(
            np.array_equal(getattr(new.rows, part), getattr(old.rows, part))
            for part in ("markers", "stop", "cause", "weight", "stratum")
        )
    ):  # any other score has a scale of its own
        names += ["marker_bandwidth", "marker_value"]
    if new.rows.is_baseline == old.rows.is_baseline:
        names.append("definition")
    if new.has_updates:
        names.append("show_baseline")
    if set(sum(scene.compared or (), ())) <= set(new.marker_names):
        names.append("compared")
    kept |= {name: changed[name] for name in names if name in changed}
    if scene.coefficient and scene.coefficient_name in new.marker_names:
        kept["coefficient"] = new.marker_names.index(scene.coefficient_name)
    if new.roles.columns_of("group") == old.roles.columns_of("group"):
        with suppress(ValueError):
            kept["compared_groups"] = as_compared_groups(new, scene.compared_groups)
    return kept
