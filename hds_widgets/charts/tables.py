"""Results as CSV, LaTeX and HTML tables, in which text stays text."""

import re
from collections.abc import Callable, Iterable, Mapping
from html import escape
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..analysis import bandwidth_grid, cases_and_controls, cox_model
from ..analysis.scene import Scene
from ..core.formatting import number
from .catalog import TABLE_FORMATS
from .saving import format_of, write_whole

_LATEX = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': r"\texttt{\char34}"}
    | {"−": "$-$", "–": "--", "∞": r"$\infty$", "\n": " ", "\r": " "}
)
# What ``Cohort.design_remarks`` adds to a definition.
_DESIGN = re.compile(r"\bcompetes?\b|count as censoring|weighted by|strata of|unpaired|refitted")


def _defined(frame: pd.DataFrame, scene: Scene) -> pd.DataFrame:
    """A copy that says how causes, weights and strata enter it."""
    frame = frame.copy()
    frame.attrs["definition"] = "; ".join(scene.view.original.design_remarks(within_strata=True))
    return frame


def _hds_table(scene: Scene) -> pd.DataFrame:
    scene.compute_band()
    curve = scene.banded_curve()
    return curve.to_frame().assign(estimator=curve.title, interval=curve.interval)


TABLES: dict[str, tuple[str, Callable[[Scene], pd.DataFrame]]] = {
    "hds": ("HDS(t)", _hds_table),
    "information": (
        "Mutual information",
        lambda scene: _defined(scene.view.information_interval(), scene),
    ),
    "model": ("Cox model", lambda scene: _defined(cox_model.model(scene.view).table, scene)),
    "measure": (
        "The chosen measure",
        lambda scene: cases_and_controls.measure_curves(scene)[0].to_frame(),
    ),
    "roc": (
        "ROC curve",
        lambda scene: cases_and_controls.Definition.of(scene).roc(scene.time).to_frame(),
    ),
    "sensitivity": (
        "Bandwidth sensitivity",
        lambda scene: _defined(bandwidth_grid.grid(scene.view).finish().at(scene.time), scene),
    ),
}


def _lines(frame: pd.DataFrame) -> list[list[Any]]:
    """The header and the rows, each beginning with its labels."""
    labels = frame.index.to_frame(index=False).itertuples(index=False, name=None)
    rows = zip(labels, frame.itertuples(index=False, name=None), strict=True)
    return [
        [*(name or "" for name in frame.index.names), *frame.columns],
        *([*label, *values] for label, values in rows),
    ]


def _rounded(value: object) -> str:
    return number(float(value), 4) if isinstance(value, float | np.floating) else str(value)


def _printed_lines(frame: pd.DataFrame) -> list[list[str]]:
    """``_lines`` as rounded text. A p-value too small for the computer is not printed as zero."""
    header, *rows = _lines(frame)
    is_p = [str(name).endswith(("p_value", "q_value")) for name in header]
    return [
        [
            "< 1e-300" if p and isinstance(value, float) and value == 0 else _rounded(value)
            for p, value in zip(is_p, line, strict=True)
        ]
        for line in (header, *rows)
    ]


def csv_text(frame: pd.DataFrame) -> str:
    """Full precision. Text that a spreadsheet would run as a formula gets a leading apostrophe."""

    def inert(value: object) -> object:
        return (
            f"'{value}"
            if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
            else value
        )

    cells = pd.DataFrame([[inert(value) for value in line] for line in _lines(frame)], dtype=object)
    return str(cells.to_csv(header=False, index=False, lineterminator="\r\n"))


def latex_text(frame: pd.DataFrame, note: str = "") -> str:
    """A ``tabular`` that needs no package, with any note under it."""
    # The braces keep a leading [ or * from being read as an option of the line break before it.
    header, *rows = (
        " & ".join("{" + value.translate(_LATEX) + "}" for value in line) + r" \\"
        for line in _printed_lines(frame)
    )
    columns = "l" * frame.index.nlevels + "r" * frame.shape[1]
    footer = rf"\multicolumn{{{len(columns)}}}{{p{{0.9\linewidth}}}}{{\small {note.translate(_LATEX)}}} \\"
    return "\n".join(
        [
            rf"\begin{{tabular}}{{{columns}}}",
            r"\hline",
            header,
            r"\hline",
            *rows,
            r"\hline",
            *[footer] * bool(note),
            r"\end{tabular}",
            "",
        ]
    )


def html_text(frame: pd.DataFrame) -> str:
    def line(tag: str, values: Iterable[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(value)}</{tag}>" for value in values) + "</tr>"

    header, *rows = _printed_lines(frame)
    return f'<table class="hds-table">{line("th", header)}{"".join(line("td", row) for row in rows)}</table>'


def stacked(results: Mapping[Any, Any], name: str) -> pd.DataFrame:
    """Several results as one table, under their keys. What they do not share becomes a column."""
    frames = [_frame(result) for result in results.values()]
    shared = {}
    for word in ("score", "definition"):
        values = [frame.attrs.get(word, "") for frame in frames]
        if len(set(values)) > 1:
            frames = [one.assign(**{word: text}) for one, text in zip(frames, values, strict=True)]
        elif any(values):
            shared[word] = values[0]
    table = pd.concat(frames, keys=list(map(str, results)), names=[name])
    table.attrs = shared
    return table


def _frame(result: Any) -> pd.DataFrame:
    return result if isinstance(result, pd.DataFrame) else result.to_frame()


def table_bytes(result: Any, format: str) -> bytes:
    frame = stacked(result, "group") if isinstance(result, Mapping) else _frame(result)
    # A file has no attrs, and its reader must know if the risks were a supplied model's own.
    score = frame.attrs.get("score", "marker")
    if score not in ("marker", "apparent") and not {"score", "estimator"} & set(frame.columns):
        frame = frame.assign(score=score)
    # So must they know of competing causes, weights, strata and groups.
    note = str(frame.attrs.get("definition", ""))
    note *= bool(_DESIGN.search(note)) and "definition" not in frame.columns
    if format == "csv":
        return csv_text(frame.assign(definition=note) if note else frame).encode()
    if note or "definition" in frame.columns:
        frame, note = _narrowed(frame, note)
    return latex_text(frame, note).encode()


def _narrowed(frame: pd.DataFrame, note: str) -> tuple[pd.DataFrame, str]:
    """Sentences that would push a printed table off the page go into its note."""
    words = []
    for name in frame.columns.intersection(["estimator", "interval", "definition"]):
        if name == "definition" and frame.index.nlevels > 1:
            own = dict.fromkeys(zip(frame.index.get_level_values(0), frame[name], strict=True))
            words.append(". ".join(f"{key}: {text}" for key, text in own))
        elif frame[name].nunique() == 1:
            words.append(str(frame[name].iloc[0]))
        else:
            continue
        frame = frame.drop(columns=name)
    return frame, "; ".join(filter(None, [*words, note]))


def save_table(result: Any, path: str | PathLike[str]) -> Path:
    """Write a result as CSV or LaTeX.

    Users' text stays text: no cell can run as a spreadsheet formula or a LaTeX command.

    Parameters
    ----------
    result : DataFrame, any result with ``to_frame()``, or a dict of them
        What to write. A dict, such as each group's curve, becomes one table. With competing causes,
        weights or strata, the definition goes with it: as a column in CSV, and a note in LaTeX.
    path : str or path
        Its ending gives the format: .csv, at full precision, or .tex.

    Returns
    -------
    Path
        The file written.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> curve = hw.SmoothHDS().fit(hw.datasets.pbc()).curve([365, 1100])
    >>> hw.save_table(curve, "hds.csv").name
    'hds.csv'
    """
    return write_whole(path, table_bytes(result, format_of(path, TABLE_FORMATS)))
