"""The record of what was read and what was left out."""

from dataclasses import dataclass, field, replace
from html import escape

import numpy as np
import pandas as pd

from .arrays import Bools
from .errors import counted, listing


@dataclass(frozen=True)
class Exclusion:
    """Rows left out for one reason: their labels in the user's table, and as messages show them."""

    reason: str
    rows: tuple[object, ...]
    shown: tuple[object, ...]

    def line(self, name_rows: bool) -> str:
        count = f"{counted(len(self.rows), 'row')} left out, {self.reason}"
        return f"{count}: {listing(self.shown)}" if name_rows else count


@dataclass(frozen=True, repr=False)
class Audit:
    """What a cohort read, and which rows it left out and why. It is ``cohort.audit``.

    Attributes
    ----------
    rows_read, rows_left_out : int
        Rows of the table.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> audit = hw.datasets.pbc().audit
    >>> audit.rows_read, audit.rows_left_out
    (312, 0)
    """

    rows_read: int
    exclusions: tuple[Exclusion, ...] = ()
    notes: tuple[str, ...] = ()
    _unquoted: dict[str, str] = field(default_factory=dict, compare=False)
    _added: int = field(default=0, compare=False)
    """How many of the last notes came after the table was read."""

    def noting(self, *notes: str) -> "Audit":
        return replace(self, notes=(*self.notes, *notes), _added=self._added + len(notes))

    def read_as(self, other: "Audit") -> "Audit":
        """With the notes of another reading of the same table in place of those of its own."""
        added = self.notes[len(self.notes) - self._added :]
        return replace(self, notes=(*other.notes, *added), _unquoted=other._unquoted)

    @property
    def rows_left_out(self) -> int:
        return sum(len(exclusion.rows) for exclusion in self.exclusions)

    def to_frame(self) -> pd.DataFrame:
        """The rows that were left out.

        Returns
        -------
        DataFrame
            One line each: ``row``, its label in the table, and ``reason``.
        """
        records = [(row, group.reason) for group in self.exclusions for row in group.rows]
        return pd.DataFrame(records, columns=["row", "reason"])

    def lines(self, name_rows: bool = True) -> list[str]:
        """The audit in sentences.

        Parameters
        ----------
        name_rows : bool, default True
            With False it names no row and quotes no text.

        Returns
        -------
        list of str
            The sentences.
        """
        used = self.rows_read - self.rows_left_out
        return [
            f"{counted(self.rows_read, 'row')} read, {used:,} used",
            *(group.line(name_rows) for group in self.exclusions),
            *(note if name_rows else self._unquoted.get(note, note) for note in self.notes),
        ]

    def __repr__(self) -> str:
        return "\n".join(self.lines())

    def _repr_html_(self, name_rows: bool = True) -> str:
        items = "".join(f"<li>{escape(line)}</li>" for line in self.lines(name_rows))
        return f'<ul class="tex2jax_ignore mathjax_ignore">{items}</ul>'


class Auditor:
    """Collects exclusions while a table is read. A row is listed under its first reason only."""

    def __init__(self, labels: pd.Index, shown: pd.Index) -> None:
        self.labels, self.shown = labels, shown
        self.kept: Bools = np.ones(len(labels), dtype=bool)
        self.notes: list[str] = []
        self.needs_warning = False
        self._exclusions: list[Exclusion] = []
        self._unquoted: dict[str, str] = {}

    def leave_out(self, unusable: Bools, reason: str) -> None:
        newly = unusable & self.kept
        if newly.any():
            rows = tuple(self.labels[newly]), tuple(self.shown[newly])
            self._exclusions.append(Exclusion(reason, *rows))
            self.kept, self.needs_warning = self.kept & ~newly, True

    def warn(self, note: str) -> None:
        self.notes.append(note)
        self.needs_warning = True

    def quote(self, note: str, unquoted: str) -> None:
        """A note that quotes cells, which may be free text, and what to say in its place."""
        self.notes.append(note)
        self._unquoted[note] = unquoted

    def warning(self, audit: Audit) -> str:
        """A notebook saves its warnings, so rows go by number here, or not at all."""
        counting = isinstance(self.labels, pd.RangeIndex) and self.labels.name is None
        lines = audit.lines(name_rows=False)
        if counting or self.shown is not self.labels:
            lines[1 : 1 + len(self._exclusions)] = [one.line(True) for one in self._exclusions]
        return f"{'; '.join(lines)}. See cohort.audit."

    def audit(self) -> Audit:
        return Audit(len(self.labels), tuple(self._exclusions), tuple(self.notes), self._unquoted)
