"""Which rows of a user's table belong to one subject."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from .arrays import Bools, Floats, Ints
from .columns import MISSING_WORDS, column, distinct_text
from .errors import DataError, listing
from .roles import Roles
from .wording import field, say

_MISSING = {case(word) for word in MISSING_WORDS for case in (str, str.upper, str.title)} | {"NaN"}


@dataclass(frozen=True)
class Subjects:
    """``codes`` gives each row's place in ``labels``, or -1 if its identifier is missing."""

    codes: Ints
    labels: pd.Index
    by_visit: bool = False

    @classmethod
    def of(cls, table: pd.DataFrame, roles: Roles) -> "Subjects":
        if roles.identifier is None:
            labels = table.index if table.index.is_unique else pd.RangeIndex(len(table))
            return cls(np.arange(len(table)), labels)
        values = column(table, roles.identifier, "subject")
        by_visit = roles.visit is not None
        if pd.api.types.is_numeric_dtype(values):
            codes, labels = pd.factorize(values, sort=True)
            return cls(codes, labels, by_visit)
        rows, words = distinct_text(values)
        codes, labels = pd.factorize(words.mask(words.isin(_MISSING)), sort=True)
        return cls(codes[rows], labels, by_visit)

    @cached_property
    def repeat(self) -> bool:
        return bool(np.count_nonzero(self.codes >= 0) > len(self.labels))

    def named(self, codes: Ints) -> str:
        """'subject 7' or 'subjects 7, 9', for an error message."""
        names = self.labels[np.unique(codes)]
        return f"subject{'s' * (len(names) > 1)} {listing(names)}"

    def only_in(self, these: Bools, those: Bools) -> Ints:
        """The codes of those who have a row among ``these``, and none among ``those``."""
        is_found = np.zeros(len(self.labels) + 1, dtype=bool)
        is_found[self.codes[these] + 1] = True
        is_found[self.codes[those] + 1] = False
        return np.flatnonzero(is_found) - 1

    def telling_rows(self, values: Floats, name: Hashable, remedy: str = "") -> Ints:
        """For each row, one of its subject's that has a value, which the others must not contradict."""
        own = np.arange(len(values))
        known = ~np.isnan(values) & (self.codes >= 0)
        # One place more, which stays empty, for the rows without an identifier.
        telling = np.full(len(self.labels) + 1, -1)
        telling[self.codes[known]] = own[known]
        rows = np.where(telling[self.codes] < 0, own, telling[self.codes])
        differs = known & (values != values[rows])
        if differs.any():
            whose = self.named(self.codes[differs])
            if remedy:
                raise DataError(f"{name!r} differs between the rows of {whose}. {remedy}")
            raise DataError(
                f"Column {name!r} differs between the visits of {whose}. Give each visit the "
                "final outcome, or none; "
                + say(
                    "for (start, stop] rows, use Cohort(start=...).",
                    f"for one row an interval, choose {field('start')} in place of {field('visit')}.",
                )
                if self.by_visit
                else (
                    f"There are several rows for {whose}, and they differ in {name!r}. "
                    + say(
                        "For intervals, name the start= column; for one row a visit, use "
                        "Cohort.from_visits; if the rows are independent, give subject=False.",
                        f"For one row a visit, choose {field('visit')}; for one row an interval, "
                        f"{field('start')}; if the rows are independent, set {field('subject')} to "
                        "“(independent)”.",
                    )
                )
            )
        return rows

    def spread(self, values: Floats, name: Hashable, remedy: str = "") -> Floats:
        """The one value that a subject's rows give, on all of them."""
        return values[self.telling_rows(values, name, remedy)] if self.repeat else values
