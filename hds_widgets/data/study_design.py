"""The columns that say how subjects were sampled and sorted: weights, strata and groups."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from .arrays import Bools, Floats, Ints
from .audit import Auditor
from .columns import as_categories, column, distinct_text, examples, parse_numbers, plain
from .errors import DataError, counted, listing
from .file_notes import value_labels
from .roles import Roles
from .rows import Rows
from .subjects import Subjects
from .wording import field, say

FEW_PARTS, MAX_PARTS = 10, 200


@dataclass(frozen=True, eq=False)
class Partition:
    """``codes`` gives each row of the table its place in ``values``, or -1 where that is missing."""

    columns: tuple[Hashable, ...]
    codes: Ints
    values: tuple[Hashable, ...]
    """As the table has them; tuples if there are several columns."""
    words: tuple[Mapping[Any, str], ...]
    """For each column, the file's labels of its values."""

    @property
    def name(self) -> str:
        return " and ".join(map(str, self.columns))

    def label(self, code: int) -> str:
        """Such as "sex = f"."""
        value = self.values[code]
        parts = value if isinstance(value, tuple) else (value,)
        named = zip(self.columns, parts, self.words, strict=True)
        return ", ".join(f"{name} = {words.get(part, part)}" for name, part, words in named)


@dataclass(frozen=True, eq=False)
class StudyDesign:
    """Each part is None unless its column was named. ``weights`` has one for each row of the table."""

    weights: Floats | None = None
    strata: Partition | None = None
    groups: Partition | None = None

    def applied_to(self, rows: Rows) -> Rows:
        """The rows with their strata and weights; as without any, where those are all the same."""
        stratum = None if self.strata is None else self.strata.codes[rows.source]
        rows = replace(rows, stratum=stratum if stratum is not None and np.ptp(stratum) else None)
        if self.weights is None:
            return rows
        return with_sampling_weights(rows, self.weights[rows.source])

    def columns(self, source: Ints) -> dict[str, Any]:
        """The weight, stratum and group of these rows of the table, as far as there are any."""
        found: dict[str, Any] = {} if self.weights is None else {"weight": self.weights[source]}
        for name, parts in (("stratum", self.strata), ("group", self.groups)):
            if parts is not None:
                values = pd.Index(parts.values, tupleize_cols=False)
                found[name] = pd.Categorical.from_codes(parts.codes[source], values)
        return found

    def unsampled(self, rows: int) -> Bools:
        """The rows whose weight is zero or missing, as outside the sample of a case-cohort study."""
        return np.zeros(rows, dtype=bool) if self.weights is None else ~(self.weights > 0)


def with_sampling_weights(rows: Rows, given: Floats) -> Rows:
    """The rows with these weights, or with none if they are all the same.

    The scale of sampling weights means nothing. They are scaled so that those of the events add
    up to Kish's effective number of events, which every rule that counts events then uses.
    """
    if not np.ptp(given):
        return replace(rows, weight=rows.draws, sampling_weight=None)
    given = given / given[rows.event].max()
    # Sorted, so that the last bit does not depend on the order of the rows.
    cases = np.sort(given[rows.event])
    scaled = given * (cases.sum() / (cases @ cases))
    return replace(rows, weight=rows.draws * scaled, sampling_weight=scaled)


def read_design(
    cells: pd.DataFrame, roles: Roles, subjects: Subjects, auditor: Auditor
) -> StudyDesign:
    """Rows without a weight or a stratum are left out. Those without a group stay, in no group."""
    design = StudyDesign(
        None if roles.weight is None else _weights(column(cells, roles.weight, "weight"), subjects),
        _partition(cells, roles.columns_of("strata"), subjects, "strata"),
        _partition(cells, roles.columns_of("group"), subjects, "group"),
    )
    auditor.leave_out(design.unsampled(len(cells)), f"weight {roles.weight!r} is zero or missing")
    if design.strata is not None:
        auditor.leave_out(design.strata.codes < 0, f"stratum {roles.strata!r} is missing")
    if design.groups is not None and (
        lacking := int((design.groups.codes[auditor.kept] < 0).sum())
    ):
        auditor.notes.append(f"{counted(lacking, 'row')} in no group, {roles.group!r} is missing")
    return design


def _weights(values: pd.Series, subjects: Subjects) -> Floats:
    weights, unreadable = parse_numbers(values)
    blank = np.isnan(weights)
    rows, words = distinct_text(values[blank])
    unreadable[blank] |= words.str.contains("inf", case=False).to_numpy()[rows]
    if (wrong := unreadable | (weights < 0)).any():
        remedy = f"Correct those cells, or list them in {field('missing')}."
        if "," in str(values[wrong].iloc[0]):
            remedy = "If that is a decimal comma, " + say(
                "read the file with decimal=','.", f"choose it under {field('decimal')}."
            )
        raise DataError(
            f"The weights in {values.name!r} must be finite numbers, and not negative, but it has "
            f"{examples(values, wrong)}. {remedy}"
        )
    if not (weights > 0).any():
        raise DataError(f"No weight in {values.name!r} is above zero. Choose another column.")
    return subjects.spread(weights, values.name, "Give each subject one weight.")


def _partition(
    cells: pd.DataFrame, names: list[Hashable], subjects: Subjects, role: str
) -> Partition | None:
    if not names:
        return None
    parts = [as_categories(_typed(column(cells, name, role))) for name in names]
    remedy = f"For {field(role)}, give each subject one value, such as their first."
    codes = np.array(
        [
            subjects.spread(np.where(part.codes < 0, np.nan, part.codes), name, remedy)
            for name, part in zip(names, parts, strict=True)
        ]
    )
    known = ~np.isnan(codes).any(axis=0)
    given = say(
        f"{role}={names[0] if len(names) == 1 else names!r}", f"{field(role)} ({listing(names)})"
    )
    if not known.any():
        raise DataError(f"{given} is missing in every row. Choose another column.")
    found = np.zeros(np.count_nonzero(known), dtype=int)
    for part, code in zip(parts, codes[:, known].astype(int), strict=True):
        found = pd.factorize(found * len(part.categories) + code, sort=True)[0]
    count, size = found.max() + 1, len(subjects.labels)
    # With a value for most subjects, the column is a measurement or an identifier.
    if count > (most := min(MAX_PARTS, max(size // 2, FEW_PARTS))):
        raise DataError(
            f"{given} has {count:,} different values for {counted(size, 'subject')}. Give it at "
            f"most {most}: cut a measurement into classes, or merge the rare values."
        )
    example = np.empty(count, dtype=int)
    example[found] = np.flatnonzero(known)
    written = [
        [_as_written(value) for value in part.categories[code].array]
        for part, code in zip(parts, codes[:, example].astype(int), strict=True)
    ]
    values = written[0] if len(names) == 1 else zip(*written, strict=True)
    numbers = np.full(len(cells), -1, dtype=np.int16)
    numbers[known] = found
    words = tuple(value_labels(cells, name) for name in names)
    return Partition(tuple(names), numbers, tuple(values), words)


def _typed(values: pd.Series) -> pd.Series:
    """Numbers and booleans that pandas holds as objects, as it does beside a missing value."""
    is_text = pd.api.types.infer_dtype(values) == "string"
    return values.convert_dtypes() if values.dtype == object and not is_text else values


def _as_written(value: Hashable) -> Hashable:
    """A built-in value whose repr is Python: 1 for 1.0, and text for an interval or a date."""
    if isinstance(value, int | np.integer | np.bool_):
        return value.item() if isinstance(value, np.generic) else value
    if isinstance(value, float | np.floating):
        return plain(value)
    return str(value).removesuffix(" 00:00:00")
