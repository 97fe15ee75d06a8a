"""What an explorer was opened with, and the call that would open it as it is now."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from ...data.cohort import Cohort
from ...data.errors import listing
from ...data.io.files import expanded
from ...data.literals import Code, keywords, laid_out, literal
from ...data.notebook import variable_for
from ...data.recipe import Source
from .call_site import Call, CallSite, span
from .rewriting import Unsure, find, replaced, set_afterwards, with_arguments, with_import

Arguments = dict[str, Any]
"""Those of a call of ``explore``. The first goes by its name, "data"."""


@dataclass(frozen=True)
class Outcome:
    """``cell`` is the cell's new text, or None if the user must copy the ``call``."""

    cell: str | None
    words: str
    call: str


def table_code(table: Any, site: CallSite | None) -> str:
    """A table, as the user calls it."""
    return (site and site.data) or (table is not None and variable_for(table)) or "frame"


def _from_here(path: Path) -> str:
    """So that a notebook and its data can move together."""
    return (path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path).as_posix()


def _is_same(name: str, given: Any, present: Any) -> bool:
    held = [one.value if isinstance(one, Code) else one for one in (given, present)]
    if held[0] is held[1]:
        return True
    if isinstance(present, Code) and not present.is_literal:
        return False
    if name == "data":
        are_files = all(isinstance(one, str | PathLike) for one in (given, present))
        return are_files and expanded(given).resolve() == expanded(present).resolve()
    given, present = (list(one) if isinstance(one, tuple) else one for one in (given, present))
    return literal(given) == literal(present)


class Origin:
    """``implied`` has the columns that were made for arrays, by the argument that gave each."""

    def __init__(self, site: CallSite | None, data: Any, arguments: Arguments) -> None:
        self._site, self._data = site, data
        self._given = dict(arguments) if data is None else {"data": data, **arguments}
        self.implied: Arguments = {}
        self._chosen: Arguments = {}
        self._source: Source | None = None
        # What each text that the call has had passes, so that it is known again after an undo.
        self._versions = {site.call.key: self._given} if site else {}

    def source(self, table: Any, **reading: Any) -> Source:
        source = Source.of(table, **reading)
        return source if source.path else replace(source, code=table_code(self._data, self._site))

    def choose(self, arguments: Arguments, source: Source | None = None) -> None:
        """Note the arguments that make the present cohort."""
        chosen = {name: value for name, value in arguments.items() if value is not None}
        self._source, self._chosen = source, {"data": self._data, **chosen}
        if source is not None and source.path is not None:
            self._chosen |= {"data": _from_here(source.path), **source.reading}
            self.implied = {}

    def _arguments(
        self, settings: Arguments, changed: Collection[str]
    ) -> tuple[Arguments, list[str]]:
        """Every argument's present value, and the names of those that a call needs."""
        is_cursor = self._source is not None or "cursor" in self._given
        renamed = {"time": "cursor" if is_cursor else "time"}
        present = {renamed.get(name, name): value for name, value in settings.items()}
        present["header"] = "infer"  # the one argument for which None is not the default
        needed = [renamed.get(name, name) for name in changed]
        # The buttons' answer about competing causes comes before the form's.
        present |= {name: value for name, value in self._chosen.items() if name not in needed}
        return present, list(dict.fromkeys([*self._chosen, *needed]))

    def _plain_call(self, present: Arguments, needed: list[str]) -> str:
        data = present["data"]
        if isinstance(data, Cohort):
            first = variable_for(data) or data.source or "cohort"
        elif self._source is not None and self._source.path is None:
            first = self._source.code
        else:
            first = literal(data)
        others = keywords({name: present[name] for name in needed if name != "data"})
        return laid_out("hw.explore", [first, *others])

    def _rewritten(
        self, site: CallSite, call: Call, present: Arguments, needed: list[str], before: str = ""
    ) -> tuple[str, Arguments]:
        """The call's new text, and what that passes."""
        absent = self.implied.keys() - self._given.keys()
        absent |= {"data"} if present["data"] is None else set()
        for name, value in self.implied.items():
            if _is_same(name, value, present.get(name)):
                present = present | {name: self._given.get(name)}
            elif self._data is None:
                raise Unsure("The data were given as arrays, so first put them in a table, frame.")
            else:
                absent.discard(name)
        text, given = call.text, self._versions[call.key]
        if call.magic_line is not None:
            text = f"{site.package}.explore({site.data})"
            given = {"data": given["data"]} if site.data else {}
        same = [name for name in given if _is_same(name, given[name], present.get(name))]
        passed = {name: present.get(name) for name in (*needed, *same) if name not in absent}
        if passed.keys() == given.keys() == set(same) and call.magic_line is None:
            return text, given
        spell = partial(self._spelled, site.package)
        return with_arguments(text, given, passed, same, spell, before), passed

    def _spelled(self, package: str, value: Any) -> str:
        if isinstance(value, Code) and not value.is_literal:
            raise Unsure("The models were set after the call, which may not yet have their names.")
        tables = self._data, *map(self._given.get, self.implied)
        if not isinstance(value, str | PathLike | None) and any(value is one for one in tables):
            raise Unsure("The call takes its data from a starred argument.")
        return literal(value, package)

    def call(self, settings: Arguments, changed: Collection[str]) -> str:
        """In the user's own words, where those are known."""
        arguments = self._arguments(settings, changed)
        if self._site is not None:
            with suppress(Unsure):
                return self._rewritten(self._site, self._site.call, *arguments)[0]
        return self._plain_call(*arguments)

    def kept_in(self, cell: str | None, settings: Arguments, changed: Collection[str]) -> Outcome:
        """``cell`` is the text of the cell that shows the explorer, if the front end can write there."""
        call = self.call(settings, changed)
        try:
            return Outcome(*self._written(cell, settings, changed), call)
        except Unsure as reason:
            return Outcome(None, str(reason), call)

    def _written(
        self, cell: str | None, settings: Arguments, changed: Collection[str]
    ) -> tuple[str, str]:
        if cell is None:
            raise Unsure("This page cannot write into a cell.")
        if (site := self._site) is None:
            raise Unsure(
                "This explorer has no call of its own, as when a loop or a function opens it."
            )
        call = find(cell, self._versions)
        before = call.python[: span(call.python, call.node)[0]].rpartition("\n")[2]
        text, passed = self._rewritten(site, call, *self._arguments(settings, changed), before)
        words = "The cell already has these settings."
        if text != call.text:
            cell, key = replaced(cell, call, text)
            self._versions[key] = passed
            if not site.is_imported and f"{site.package}." in text:
                cell = with_import(cell, site.package)
            words = "The cell now has these settings. Save the notebook."
        if later := set_afterwards(call, settings):
            words += f" Its later lines still set {listing(later)}, and will when it is run."
        return cell, words
