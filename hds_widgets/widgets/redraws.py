"""When panels are redrawn: at once if that is quick, and otherwise in the background."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from functools import partial
from typing import Any

from ..analysis.scene import Scene
from ..analysis.settings import Settings
from ..analysis.view import LARGE_ROWS, View
from ..core.cache import known
from ..inference.threads import one_thread
from .worker import Check, Worker, rest

SETTINGS = frozenset(field.name for field in fields(Settings))
OVERLAYS = frozenset({"band", "show_events", "show_baseline"})
CHOICES = frozenset({"definition", "second_time", "measure", "rule", "compared", "coefficient"})
CURSORS = frozenset({"time", "marker_value"})
SLOW_SECONDS, LONG_SECONDS = 0.15, 2.0


class Redraws:
    """Keeps, for each ``Panel``, what has changed since it was last drawn.

    Background work starts only once a browser shows a panel, or when ``wait`` asks for it.
    """

    def __init__(self, scene: Callable[[], Scene], announce: Callable[[], None]) -> None:
        self._scene, self._announce = scene, announce
        self._lock = threading.RLock()
        self._worker = Worker(self._lock)
        self._pending: dict[Any, set[str]] = {}
        self._seconds: dict[tuple[str, str], float] = {}
        self._depth = 0
        self._live = self._preparing = False

    def add(self, panel: Any) -> None:
        with self.batch():
            self._pending[panel] = {"opened", *panel.watches}

    @contextmanager
    def batch(self) -> Iterator[None]:
        """Redraw once, after several changes."""
        with self._lock:
            self._depth += 1
            try:
                yield
            finally:
                self._depth -= 1
            if not self._depth:
                self._redraw()

    def request(self, reason: str, panel: Any = None) -> None:
        """Redraw one panel, or all that watch this trait."""
        with self.batch():
            for other, pending in self._pending.items():
                if other is panel or (panel is None and reason in other.watches):
                    pending.add(reason)

    def fade(self) -> None:
        """Dim the panels that are due, until they are drawn."""
        for panel in self._due():
            panel.fade()

    def go_live(self) -> None:
        with self._lock:
            if not self._live and self._pending:
                self._live = True
                self._worker.submit(self._plan)

    def wait(self, timeout: float | None) -> None:
        self._worker.submit(self._plan)
        self._worker.join(timeout)

    def stop(self) -> list[Any]:
        """Abandon all work, and return the panels."""
        with self._lock:
            self._worker.cancel()
            panels, self._pending, self._live = list(self._pending), {}, False
        self._worker.join(2)
        return panels

    def _due(self) -> list[Any]:
        return [panel for panel, pending in self._pending.items() if pending and panel.visible]

    def _redraw(self) -> None:
        due = self._due()
        # A moving cursor changes no estimate, so a running bootstrap carries on.
        cursors_only = all(self._pending[panel] <= CURSORS for panel in due)
        if not due or (cursors_only and self._preparing):
            return
        self._preparing = self._live and self._may_be_slow(due, self._scene().view)
        if self._preparing or not cursors_only:
            self._worker.cancel()
        if self._preparing:
            self.fade()
        else:
            with one_thread():
                moving = self._live and not cursors_only
                self._prepare(due, self._scene(), show_first=moving)
                if moving:
                    self._announce()
                self._draw()
        if self._live and (
            self._preparing
            or not cursors_only
            or any(panel.follows_cursor(self._scene()) for panel in due)
        ):
            self._worker.submit(self._plan)
        elif self._live and any(panel.resamples_at_cursor(self._scene()) for panel in due):
            self._worker.submit(self._plan, interrupt=False)

    def _work(self, due: list[Any], view: View) -> tuple[str, str]:
        """The kind of redraw that is due. Each kind is expected to take as long as it last did."""
        changed = set().union(*(self._pending.get(panel, ()) for panel in due))
        if changed <= CURSORS:
            return view.settings.estimator, "cursor"
        is_fitted = known(view.hds.fitted) is not None and "opened" not in changed
        return view.settings.estimator, "drawing" if is_fitted else "fit"

    def _may_be_slow(self, due: list[Any], view: View) -> bool:
        work, is_costly = self._work(due, view), view.settings.kind.is_costly
        # A new tab may fit many costly models, which the timings of other panels do not foretell.
        if is_costly and any("opened" in self._pending[panel] for panel in due):
            return True
        is_large = len(view.original.rows) > LARGE_ROWS
        guess = (is_costly or is_large) if work[1] == "fit" else (is_costly and is_large)
        return self._seconds.get(work, float(guess)) > SLOW_SECONDS

    def _prepare(self, panels: list[Any], scene: Scene, show_first: bool = False) -> None:
        """With ``show_first``, the browser paints the first panel while the others are computed."""
        with self._lock:
            work, began = self._work(panels, scene.view), time.perf_counter()
        for panel in panels:
            panel.try_to_prepare(scene)
            if show_first and panel is panels[0]:
                self._show(panel)
        self._seconds[work] = time.perf_counter() - began

    def _draw(self) -> None:
        self._preparing = False
        for panel in self._due():
            self._show(panel)

    def _show(self, panel: Any) -> None:
        changed, self._pending[panel] = frozenset(self._pending[panel]), set()
        panel.try_to_show(self._scene(), changed)

    def _plan(self, check: Check) -> Iterator[Callable[[], None]]:
        prepared = None
        while True:  # a cursor may move on meanwhile
            with self._lock:
                check(0, 0)
                scene, due = self._scene(), self._due()
                visible = [panel for panel in self._pending if panel.visible]
            if not due or scene == prepared:
                break
            self._prepare(due, prepared := scene)
        yield self._draw
        rest(check)
        for panel in visible:
            with self._reporting(panel, check) as report:
                for _ in panel.try_to_follow_up(scene, report):
                    yield partial(self._arrived, panel)

    @contextmanager
    def _reporting(self, panel: Any, check: Check) -> Iterator[Check]:
        """A check that also shows how far the panel's work has come, once it is a long wait."""
        began = time.perf_counter()

        def report(done: int, total: int) -> None:
            check(done, total)
            if total and time.perf_counter() - began > LONG_SECONDS:
                with self._lock:
                    panel.show_progress(done / total)

        try:
            yield report
        finally:
            with self._lock:
                panel.show_progress(None)

    def _arrived(self, panel: Any) -> None:
        for other in self._pending:
            if other.visible and (other is panel or "results" in other.watches):
                other.try_to_show(self._scene(), frozenset({"results"}))
