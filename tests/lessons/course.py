"""A lesson, followed word for word by a student in Python or in a browser.

The moves are read from the lesson's own sentences, such as "Set **Time** to 365", so the text and
its test cannot drift apart. A cell with "**Try.**" is done on the widget above it, and each number
in its answer must be on the screen before or after one of its moves. In other prose, each number
with two digits or more must be in the code or on the screen of the widget above or below.

A claim that is not a number on the screen stands in the cell's metadata, under ``hds_widgets`` and
``checks``: a phrase of the cell, with Python that must be true after the cell's moves. There ``w`` is
the widget, and ``np`` is NumPy.
"""

import re
from dataclasses import dataclass
from pathlib import Path

import nbformat

FOLDER = Path(__file__).parents[2] / "notebooks"
LESSONS = sorted(FOLDER.glob("[0-9]*.ipynb"), key=lambda path: int(path.stem.split("-")[0]))
NOTEBOOKS = [FOLDER / "tour.ipynb", *LESSONS]

NUMBER = r"−?\d+(?:,\d{3})*(?:\.\d+)?"
MOVE = re.compile(
    rf"\b(?P<verb>set|press|tick|untick|open) \*\*(?P<label>[^*]+)\*\*"
    rf"(?: to (?:(?P<number>{NUMBER})|\*\*(?P<option>[^*]+)\*\*|its (?P<end>maximum|minimum)))?",
    re.IGNORECASE,
)
NO_CLAIM = re.compile(
    r"\]\(.*?\)|`.*?`|\*\*.*?\*\*|[Ll]essons? \d+|95%|(\d+ to )?\d+ minutes|(?m:^# .*)"
)


@dataclass(frozen=True)
class Move:
    """``value`` is a number, an option's label, or "maximum" or "minimum"."""

    verb: str
    label: str
    value: float | str | None = None

    def suits(self, description):
        """A label may end in a unit, as in "Time (days)"."""
        return description == self.label or description.startswith(f"{self.label} (")


def moves_in(text):
    for match in MOVE.finditer(text):
        number = match["number"] and float(match["number"].replace(",", "").replace("−", "-"))
        value = match["option"] or match["end"] or number
        yield Move(match["verb"].lower(), match["label"], value)


def numbers_in(text):
    """Without their signs, which prose also uses for ranges and subtraction."""
    plain = re.sub(r"\\t?frac(\d)(\d)", r"\1 \2", text).replace("{,}", ",")
    return {one.lstrip("−") for one in re.findall(NUMBER, plain)}


def is_try(cell):
    return cell.cell_type == "markdown" and "**Try.**" in cell.source


def checks_of(cell):
    return cell.metadata.get("hds_widgets", {}).get("checks", {})


def claimed_numbers(cell):
    text = cell.source.partition("<details>")[2] if is_try(cell) else cell.source
    for phrase in checks_of(cell):
        assert phrase in cell.source, f"No cell says {phrase!r}"
        text = text.replace(phrase, "")
    numbers = numbers_in(NO_CLAIM.sub("", text))
    return numbers if is_try(cell) else {one for one in numbers if len(one) > 1}


def attempt(cell, student):
    """Make a try's moves, and return the numbers that were on the screen meanwhile."""
    seen = numbers_in(student.text())
    for move in moves_in(cell.source.partition("<details>")[0]):
        student.make(move)
        seen |= numbers_in(student.text())
    student.has_tried()
    return seen


def faults_of(path, student, afresh=False):
    """Follow a lesson from top to bottom. With ``afresh``, each try starts from a new widget."""
    faults, above, awaited, has_moved = [], set(), set(), False
    for place, cell in enumerate(nbformat.read(path, 4).cells):
        missing = set()
        if cell.cell_type == "code":
            code, has_moved = (place, cell.source), False
            student.run(*code)
            above = numbers_in(f"{cell.source} {student.text()}")
            missing, awaited = awaited - above, set()
        elif is_try(cell):
            if afresh and has_moved:
                student.run(*code)
            seen, has_moved = attempt(cell, student), True
            missing, above = claimed_numbers(cell) - seen, above | seen
        else:
            awaited |= claimed_numbers(cell) - above
        if missing:
            faults.append(f"cell {place}: {sorted(missing)} is not in {student.text()!r}")
        false = [phrase for phrase, check in checks_of(cell).items() if not student.finds(check)]
        faults += [f"cell {place}: it is not true that {phrase!r}" for phrase in false]
    return faults + [f"Nothing shows {sorted(awaited)}"] * bool(awaited)
