"""Several printed tables as one, under their names."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping

from ..core.formatting import DASH
from .combining import by_owners
from .table import DEFINITION, Cells, Table, noted, sentences
from .typeset.cells import is_heading

_Key = tuple[str, Cells, int]
"""A row's heading, its labels, and how many with the same came before it."""
_Clause = tuple[str, str]
"""A whole sentence, or one part of a definition with the word that leads it."""
_AT_RISK = re.compile(r" \([\d,]+ at risk\)$")
_SENTENCE_END = re.compile(r"(?<=\.) (?=[A-Z0-9])")


def side_by_side(tables: Mapping[str, Table]) -> Table:
    """If they have other rows but the same columns, they go one under another."""
    first, *_ = all_of = list(tables.values())
    if len({table.lines[0][: table.labels] for table in all_of}) > 1:
        raise ValueError(
            "These results have different kinds of rows, or times in different units, so they "
            "cannot share a printed table. Make a table of each kind."
        )
    # Two cohorts share their times, but not the numbers at risk in their headings.
    is_bare = len({tuple(line for line in table.lines if len(line) == 1) for table in all_of}) > 1
    rows = {name: _rows(table, is_bare) for name, table in tables.items()}
    keys = list(dict.fromkeys(key for own in rows.values() for key in own))
    titles = list(dict.fromkeys(table.title for table in all_of))
    title, note = "; ".join(filter(None, titles)), _joint_note(tables)
    are_alike = len({(table.lines[0], table.over) for table in all_of}) == 1
    if are_alike and len(keys) > 1.5 * max(map(len, rows.values())) and len(first.lines[0]) > 1:
        lines = [first.lines[0]]
        for name, table in tables.items():
            lines += [(name,)] * (not any(heading for heading, *_ in rows[name]))
            lines += [
                (f"{name}: {line[0]}",) if is_heading(table, line) else line
                for line in table.lines[1:]
            ]
        return Table(title, tuple(lines), note, labels=first.labels, over=first.over)

    headings = list(dict.fromkeys(heading for heading, *_ in keys))
    keys.sort(key=lambda key: headings.index(key[0]))
    absent = noted(DASH, "not part of this result")
    columns = [
        (
            ": ".join(filter(None, [name, *table.over[place : place + 1]])),
            table.lines[0][place],
            *(rows[name][key][place] if key in rows[name] else absent for key in keys),
        )
        for name, table in tables.items()
        for place in range(table.labels, len(table.lines[0]))
    ]
    # The numbers at risk of one cohort need only one column.
    at_risk = [column[1:] for column in columns if column[1] == "At risk"]
    if len(at_risk) == len(tables) > 1 and len(set(at_risk)) == 1:
        columns = [column for column in columns if column[1] != "At risk"] + [("", *at_risk[0])]
    over, header, *body = zip(*columns, strict=True) if columns else [()] * (len(keys) + 2)
    lines, last = [first.lines[0][: first.labels] + header], ""
    for (heading, labels, _), cells in zip(keys, body, strict=True):
        lines += [(heading,)] * (heading != last) + [labels + cells]
        last = heading
    return Table(title, tuple(lines), note, labels=first.labels, over=("",) * first.labels + over)


def _rows(table: Table, is_bare: bool) -> dict[_Key, Cells]:
    rows, heading, seen = {}, "", Counter[tuple[str, Cells]]()
    for line in table.lines[1:]:
        if is_heading(table, line):
            heading = _AT_RISK.sub("", line[0]) if is_bare else line[0]
            continue
        labels = line[: table.labels]
        rows[heading, labels, seen[heading, labels]] = line
        seen[heading, labels] += 1
    return rows


def _joint_note(tables: Mapping[str, Table]) -> str:
    """What all say, and then what only some do, after their names."""
    said = by_owners({
        # A clause such as the marker that a table is named after adds nothing.
        name: [clause for clause in _clauses(table.note) if not clause[1].endswith(f": {name}.")]
        for name, table in tables.items()
    })  # fmt: skip
    shared = _joined(said.pop((), []))
    own = {names: _joined(clauses).removeprefix(DEFINITION) for names, clauses in said.items()}
    return sentences(shared, *(f"For {', '.join(names)}: {text}" for names, text in own.items()))


def _clauses(note: str) -> Iterator[_Clause]:
    for sentence in filter(None, _SENTENCE_END.split(note)):
        lead = DEFINITION * sentence.startswith(DEFINITION)
        parts = sentence.removeprefix(lead).removesuffix(".").split("; ") if lead else [sentence]
        yield from ((lead, part) for part in parts)


def _joined(clauses: list[_Clause]) -> str:
    parts = [part for lead, part in clauses if lead]
    return sentences(*(lead + "; ".join(parts) if lead else part for lead, part in clauses))
