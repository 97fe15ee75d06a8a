"""What the values of the status column mean: the event, a competing cause, or censoring."""

import dataclasses
from collections.abc import Hashable, Mapping
from dataclasses import dataclass

import numpy as np

from .arrays import Ints
from .columns import cell_key
from .errors import DataError, listing
from .rows import EVENT
from .wording import field, say

Key = float | str


@dataclass(frozen=True)
class Statuses:
    """Each value of a status column, by the key that it is compared by, and the part that it plays.

    ``causes`` has the keys of each way for follow-up to end: first those given as the event, and
    then one for each competing cause. The one numbered ``judged`` is the event in a cohort's rows.
    """

    column: Hashable | None = None
    causes: tuple[tuple[Key, ...], ...] = ((1,),)
    censored: tuple[Key, ...] = dataclasses.field(default=(), repr=False)
    words: Mapping[Key, str] = dataclasses.field(default_factory=dict, repr=False)
    """The file's label for a key, or the spelling of one that is text."""
    is_settled: bool = True
    """False if some of several censored statuses may be competing causes, and nobody has said."""
    judged: int = 0
    codes: Mapping[Key, Key] = dataclasses.field(default_factory=dict, repr=False)
    """The file's code for a key that is its label."""

    def name_of(self, key: Key) -> str:
        return self.words.get(key) or ("event" if self.column is None else f"{self.column} {key}")

    @property
    def names(self) -> tuple[str, ...]:
        plain = [" or ".join(map(self.name_of, keys)) for keys in self.causes]
        return tuple(
            name if plain.count(name) == 1 else f"{name} ({keys[0]})"
            for name, keys in zip(plain, self.causes, strict=True)
        )

    @property
    def cause_of_code(self) -> Ints:
        """For each value of ``Rows.cause``, its place in ``causes``; -1 for censoring."""
        place = np.arange(-1, len(self.causes))
        place[[EVENT, self.judged + 1]] = self.judged, 0
        return place

    def find(self, cause: object) -> int:
        """The place in ``causes`` of the one with this name or status value."""
        if isinstance(cause, str) and cause in self.names:
            return self.names.index(cause)
        key = self.key_of(cause)
        for place, keys in enumerate(self.causes):
            if key in keys:
                return place
        raise DataError(
            f"There is no cause {cause!r}. Choose from {listing(map(repr, self.names))}, or "
            "first "
            + say(
                "name the statuses that compete with competing_value=.",
                f"tick it under {field('competing_value')}.",
            )
        )

    def key_of(self, value: object) -> object:
        """The key of a status value, or of its name or code; anything else comes back as it is."""
        keys = [*(key for keys in self.causes for key in keys), *self.censored]
        for matches in (lambda key: key, lambda key: cell_key(self.name_of(key)), self.codes.get):
            for key in keys:
                if matches(key) == cell_key(value):
                    return key
        return value

    @property
    def censored_in_words(self) -> str:
        """It is saved with results, so it quotes no text: that may be a note on one patient."""
        if any(isinstance(key, str) for key in self.censored):
            return f"the {len(self.censored):,} other values of {self.column}"
        return f"{self.column} {listing(self.censored)}"

    @property
    def question(self) -> str:
        """Why a measure of absolute risk cannot be given yet; or "" if it can."""
        if self.is_settled:
            return ""
        return (
            f"Besides the event, follow-up ends with {self.censored_in_words}. Absolute risks depend on whether "
            "any of those is a competing event, such as death from another cause, after which the "
            "event cannot happen. Name such values with competing_value=, or give competing_value=[] "
            "if they all only mean that follow-up stopped. cohort.with_competing(...) does the same."
        )

    @property
    def remark(self) -> str:
        """How the other statuses are treated, where that is not plain."""
        if not self.is_settled:
            return f"{self.censored_in_words} all count as censoring"
        others = [name for place, name in enumerate(self.names) if place != self.judged]
        if not others:
            return ""
        verb = "competes" if len(others) == 1 else "compete"
        return f"the event is {self.names[self.judged]}, and {listing(others)} {verb}"
