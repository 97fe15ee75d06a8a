"""Several named charts as one, with each in its own colour and dashes."""

import re
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from .description import AtRisk, Axis, Band, Chart, Line, Points
from .style import GREY, series_look

Part = TypeVar("Part", bound=Hashable)


def parts_of(note: str) -> list[str]:
    """What stands between its semicolons, but for those in parentheses."""
    return [part for part in re.split(r";\s(?![^(]*\))", note) if part]


def by_owners(notes: Mapping[str, Iterable[Part]]) -> dict[tuple[str, ...], list[Part]]:
    """The parts of some named notes, under the names of those that have them; none if all do."""
    owners: dict[Part, list[str]] = {}
    for name, parts in notes.items():
        for part in dict.fromkeys(parts):
            owners.setdefault(part, []).append(name)
    groups: dict[tuple[str, ...], list[Part]] = {}
    for part, names in owners.items():
        groups.setdefault(() if len(names) == len(notes) else tuple(names), []).append(part)
    return groups


def joint_note(notes: Mapping[str, str]) -> str:
    """The parts that all share, and then the others, each after the names of those that have it."""
    groups = by_owners({name: parts_of(note) for name, note in notes.items()})
    shared = groups.pop((), [])
    own = [
        f"{', '.join(names)}: {part}"
        for names, parts in groups.items()
        for part in parts
        if names != (part,)
    ]
    return "; ".join(shared + own)


def joint_axis(axes: Sequence[Axis]) -> Axis:
    """It holds them all, and is logarithmic only if they all are."""
    ends = [end for axis in axes for end in axis.limits or ()]
    limits = (min(ends), max(ends)) if all(axis.limits for axis in axes) else None
    # "Time" gives way to "Time (days)".
    labels = dict.fromkeys(axis.label for axis in axes)
    kept = [one for one in labels if not any(other.startswith(f"{one} (") for other in labels)]
    log = all(axis.log for axis in axes)
    return replace(axes[0], label="; ".join(kept), limits=limits, log=log)


def joint_risk_table(lines: Sequence[AtRisk]) -> tuple[AtRisk, ...]:
    """Those with the same numbers throughout share a line."""
    if len(lines) < 2:
        return tuple(lines)
    times = np.concatenate([line.round_times() for line in lines])
    same: dict[bytes, list[AtRisk]] = {}
    for line in lines:
        same.setdefault(line.count(times).round().tobytes(), []).append(line)
    return tuple(
        replace(group[0], label=", ".join(dict.fromkeys(line.label for line in group)))
        for group in same.values()
    )


def named_risk_table(chart: Chart, name: str) -> list[AtRisk]:
    is_alone = len(chart.risk_table) == 1
    return [
        replace(line, label=name if is_alone else f"{name}: {line.label}")
        for line in chart.risk_table
    ]


def in_look(chart: Chart, place: int, name: str = "") -> Chart:
    """One result's chart as the series at this place among several. Its first mark bears the name."""
    colour, dashes, shape = series_look(place)
    first, *rest = (
        mark if mark.colour == GREY else replace(mark, colour=colour) for mark in chart.marks
    )
    if isinstance(first, Line):
        first = replace(first, dashes=dashes)
    if isinstance(first, Line | Points):
        first = replace(first, shape=shape)
    if name:
        first = replace(first, label=name, long_label=f"{name} {chart.qualifier}".strip())
    return replace(chart, marks=(first, *rest))


def together(charts: Mapping[str, Chart]) -> Chart:
    """Charts of one result each, under their names."""
    each = [in_look(chart, place, name) for place, (name, chart) in enumerate(charts.items())]
    marks = [mark for chart in each for mark in chart.marks if not isinstance(mark, Band)]
    bands = [
        (name, mark)
        for name, chart in zip(charts, each, strict=True)
        for mark in chart.marks
        if isinstance(mark, Band)
    ]
    differ = len({band.long_label for _, band in bands} - {""}) > 1
    for name, band in bands:  # they must not add up to a dark one
        kind = f"{band.long_label} ({name})" if differ and band.long_label else band.long_label
        marks.append(replace(band, opacity=band.opacity / len(bands) ** 0.5, long_label=kind))
    table = [line for name, chart in charts.items() for line in named_risk_table(chart, name)]
    note, warning, footnote = (
        joint_note({name: getattr(chart, part) for name, chart in charts.items()})
        for part in ("note", "warning", "footnote")
    )
    references = {chart.reference for chart in each}
    return Chart(
        each[0].title,
        joint_axis([chart.x for chart in each]),
        joint_axis([chart.y for chart in each]),
        tuple(marks),
        note=note,
        warning=warning,
        footnote=footnote,
        reference=references.pop() if len(references) == 1 else None,
        diagonal=each[0].diagonal,
        risk_table=joint_risk_table(table),
    )
