"""Closing the widgets that a cell left behind when it is run again.

ipywidgets keeps every widget until it is closed, and a page loads them all again on each reload.
"""

import gc
import re
import sys
from logging import Logger
from types import ModuleType
from typing import Any

import ipywidgets
from comm.base_comm import BaseComm
from IPython.core.getipython import get_ipython
from ipywidgets.widgets.widget import _instances

# IPython's record of past results is not the user's doing.
_HISTORY = re.compile(r"_{1,3}|_\d+|_oh|Out")
# Past this many objects the search gives up, and everything counts as held.
MOST_SEARCHED = 1_000_000

_runs: dict[ipywidgets.Widget, dict[str, str]] = {}
"""For each widget, the cells that made or showed it, each with the run in which it did."""


def _present_run(shell: Any) -> tuple[str, str] | None:
    """The cell and the request to run it; None outside a cell, or where cells have no ids."""
    request = getattr(shell, "parent_header", None) or {}
    cell = request.get("metadata", {}).get("cellId")
    return (cell, request["header"]["msg_id"]) if cell else None


def belongs_to_this_cell(widget: ipywidgets.Widget) -> None:
    """It is closed once all such cells have been run again, unless the user still holds it."""
    shell: Any = get_ipython()
    if run := _present_run(shell):
        _runs.setdefault(widget, {})[run[0]] = run[1]
        if _after_cell not in shell.events.callbacks["post_run_cell"]:
            shell.events.register("post_run_cell", _after_cell)


def forget(widget: ipywidgets.Widget) -> None:
    _runs.pop(widget, None)


def _after_cell(_: Any) -> None:
    shell: Any = get_ipython()
    if (run := _present_run(shell)) is None:
        return
    earlier = [cells for cells in _runs.values() if cells.get(run[0], run[1]) != run[1]]
    for cells in earlier:
        del cells[run[0]]
    if earlier:
        for widget in _unheld([widget for widget, cells in _runs.items() if not cells], shell):
            widget.close()


def _unheld(widgets: list[ipywidgets.Widget], shell: Any) -> list[ipywidgets.Widget]:
    """Those that are in no box, and that no variable leads to."""
    boxed = {
        id(child) for one in list(_instances.values()) for child in getattr(one, "children", ())
    }
    wanted = {id(widget): widget for widget in widgets if id(widget) not in boxed}
    pending = [value for name, value in shell.user_ns.items() if not _HISTORY.fullmatch(name)]
    # These lead to everything.
    everywhere = (ModuleType, type, type(shell), BaseComm, Logger)
    modules = [one for one in list(sys.modules.values()) if issubclass(type(one), ModuleType)]
    seen = {id(shell.user_ns), *(id(object.__getattribute__(one, "__dict__")) for one in modules)}
    while pending and wanted:
        item = pending.pop()
        if id(item) in seen or issubclass(type(item), everywhere):
            continue
        seen.add(id(item))
        if len(seen) > MOST_SEARCHED:
            return []
        wanted.pop(id(item), None)
        pending += filter(gc.is_tracked, gc.get_referents(item))
    return list(wanted.values())
