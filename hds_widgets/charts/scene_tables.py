"""The tables that only some scenes have: of every cause, and of groups."""

from collections.abc import Callable, Mapping
from functools import partial

import pandas as pd

from ..analysis.causes import has_causes
from ..analysis.comparisons import of_cause
from ..analysis.groups import Groups, has_groups
from ..analysis.scene import Scene
from ..data.arrays import Floats
from ..data.errors import DataError
from ..measures.curve import Curve
from .tables import TABLES, stacked


def _of_each(
    name: str, curves: Mapping[str, Callable[[], Curve]], left_out: list[str]
) -> pd.DataFrame:
    """Its ``attrs["left_out"]`` has a sentence on each that has no curve."""
    found, left_out = {}, list(left_out)
    for label, curve in curves.items():
        try:
            found[label] = curve()
        except DataError as error:
            left_out.append(f"The {name} {label} is left out. {error}")
    if not found:
        raise DataError(" ".join(left_out))
    table = stacked(found, name)
    table.attrs["left_out"] = left_out
    return table


def causes_table(scene: Scene, times: Floats | None = None) -> pd.DataFrame:
    view = scene.view
    curves = {
        cause: partial(lambda cause: of_cause(view, cause).with_interval(times), cause)
        for cause in view.original.causes
    }
    return _of_each("cause", curves, [])


def groups_table(scene: Scene, times: Floats | None = None) -> pd.DataFrame:
    found = Groups(scene)
    curves = {one.label: partial(found.results(one).with_interval, times) for one in found.usable}
    table = _of_each("group", curves, found.left_out)
    words = [table.attrs.get("definition"), found.scoring, " ".join(table.attrs["left_out"])]
    if "definition" in table.columns:
        return table.assign(definition=table["definition"] + "; " + "; ".join(filter(None, words)))
    table.attrs["definition"] = "; ".join(filter(None, words))
    return table


def group_ratio_table(scene: Scene) -> pd.DataFrame:
    ratio = Groups(scene).ratio_with_interval()
    return ratio.to_frame().assign(estimator=ratio.title, interval=ratio.interval)


def tables_for(scene: Scene) -> dict[str, tuple[str, Callable[[Scene], pd.DataFrame]]]:
    """``TABLES``, and those that this scene adds."""
    cohort, tables = scene.view.original, dict(TABLES)
    if has_causes(cohort):
        tables["causes"] = "HDS(t) by cause", causes_table
    if has_groups(cohort):
        tables["groups"] = "HDS(t) by group", groups_table
        tables["group_ratio"] = "Ratio of two groups", group_ratio_table
    return tables
