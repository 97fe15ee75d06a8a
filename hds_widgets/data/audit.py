"""The record of what was read and what was left out."""

from dataclasses import dataclass
from html import escape

import numpy as np
import pandas as pd

from .arrays import Bools
from .errors import counted, listing


@dataclass(frozen=True)
class Exclusion:
    """Rows left out for one reason, by their labels in the user's table."""

    reason: str
    rows: tuple[object, ...]

    def __str__(self) -> str:
        return f"{counted(len(self.rows), 'row')} left out, {self.reason}: {listing(self.rows)}"


@dataclass(frozen=True, repr=False)
class Audit:
    """What a cohort read, and which rows it left out and why."""

    rows_read: int
    exclusions: tuple[Exclusion, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def rows_left_out(self) -> int:
        return sum(len(exclusion.rows) for exclusion in self.exclusions)

    def to_frame(self) -> pd.DataFrame:
        """One line for each row left out: ``row`` and ``reason``."""
        records = [(row, group.reason) for group in self.exclusions for row in group.rows]
        return pd.DataFrame(records, columns=["row", "reason"])

    def lines(self, name_rows: bool = True) -> list[str]:
        """The audit in sentences; without ``name_rows`` it holds counts alone."""
        used = self.rows_read - self.rows_left_out
        left_out = [
            str(group)
            if name_rows
            else f"{counted(len(group.rows), 'row')} left out, {group.reason}"
            for group in self.exclusions
        ]
        return [f"{counted(self.rows_read, 'row')} read, {used:,} used", *left_out, *self.notes]

    def __repr__(self) -> str:
        return "\n".join(self.lines())

    def _repr_html_(self) -> str:
        items = "".join(f"<li>{escape(line)}</li>" for line in self.lines())
        return f'<ul class="tex2jax_ignore mathjax_ignore">{items}</ul>'


class Auditor:
    """Collects exclusions while a table is read. A row is listed under its first reason only."""

    def __init__(self, labels: pd.Index) -> None:
        self.labels = labels
        self.kept: Bools = np.ones(len(labels), dtype=bool)
        self.notes: list[str] = []
        self._exclusions: list[Exclusion] = []

    def leave_out(self, unusable: Bools, reason: str) -> None:
        newly = unusable & self.kept
        if newly.any():
            self._exclusions.append(Exclusion(reason, tuple(self.labels[newly])))
            self.kept = self.kept & ~newly

    def audit(self) -> Audit:
        return Audit(len(self.labels), tuple(self._exclusions), tuple(self.notes))
