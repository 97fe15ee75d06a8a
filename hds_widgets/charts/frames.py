"""Charts of the results that are pandas tables, which are known by their columns."""

from typing import Any

import pandas as pd

from ..core.formatting import number
from ..drawing.description import Axis, Chart, Line
from ..drawing.forest import forest
from ..inference.scorecard.measures import MEASURES
from .screening import ranking


def frame_chart(table: pd.DataFrame | pd.Series) -> Chart:
    if isinstance(table, pd.Series) and table.name == "patil":
        line = Line(table.index.to_numpy(float), table.to_numpy(float), dots=len(table) <= 12)
        x, y = Axis("Time bandwidth", log=True), Axis("Patil's criterion (lower is better)")
        return Chart("Patil's criterion", x, y, (line,))
    columns = set(getattr(table, "columns", ()))
    if {"information", "q_value", "cox_q_value"} <= columns:
        return ranking(table)
    title = table.attrs.get("printing", {}).get("title")
    kinds = {
        "hazard_ratio": ("Hazard ratio", 1),
        "difference": ("Difference", 0),
        "estimate": (table.attrs.get("measure") or title or "Estimate", None),
    }
    column = next((name for name in kinds if name in columns), None)
    if column is None or not {"lower", "upper"} <= columns:
        raise TypeError(
            "This table is no result that can be drawn, for it lacks the columns estimate, lower and "
            "upper. To draw a table of subjects, make a Cohort of it first."
        )
    label, reference = kinds[column]
    names, shared = _names(table, column)
    if "measure" in columns and table["measure"].nunique() > 1:
        raise ValueError(
            "The table has several measures, which cannot share an axis. Pick the rows of one, as "
            f"with .query(\"measure == '{table['measure'].iloc[0]}'\")."
        )
    if "measure" in shared:
        measure = shared.pop("measure")
        label = MEASURES[measure].label if measure in MEASURES else measure
    if kind := shared.pop("contrast", ""):
        label, reference = f"{label}, {kind}", int(kind == "ratio")
    said = [table.attrs.get(name, "") for name in ("score", "definition", "interval", "note")]
    note = "; ".join(str(part) for part in (*shared.values(), *said) if part not in ("", "marker"))
    return forest(label, names, table[[column, "lower", "upper"]], reference, footnote=note)


def _names(table: pd.DataFrame, column: str) -> tuple[list[str], dict[str, str]]:
    """Each row's name, from its labels that differ; and by column, those that all rows share."""
    words = table.attrs.get("printing", {}).get("labels", {})
    labels = table.iloc[:, : list(table.columns).index(column)]
    if labels.empty or any(table.index.names):
        labels = table.index.to_frame(index=False)
    labels = labels.assign(**({"score": table["score"].to_numpy()} if "score" in table else {}))

    def spelt(name: object, value: Any) -> str:
        if pd.isna(value) or (name, value) == ("score", "marker"):
            return ""
        text = number(value, 6) if isinstance(value, float) else str(words.get(value, value))
        return f"{name} {text}" if name in ("against", "time", "threshold") else text

    texts = {str(name): [spelt(name, one) for one in labels[name]] for name in labels}
    first = next(iter(texts))
    shared = {
        name: each[0] for name, each in texts.items() if len(set(each)) == 1 and name != first
    }
    own = (each for name, each in texts.items() if name not in shared)
    return [", ".join(filter(None, parts)) for parts in zip(*own, strict=True)], shared
