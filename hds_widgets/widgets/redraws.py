"""When panels are redrawn: at once if that is quick, and otherwise dimmed until they can be."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from functools import partial
from typing import Any

from ..analysis.scene import Check, Scene
from ..analysis.settings import Settings
from ..analysis.view import LARGE_ROWS
from ..data.progress import listening
from ..inference.threads import one_thread
from ..measures.estimator import BANDWIDTHS
from .worker import Worker, rest

Changed = frozenset[str]
"""Why a panel is due: names of traits, "opened", "shown", "rescale", or "results" of slow work."""
Due = dict[Any, Changed]

SETTINGS = frozenset(field.name for field in fields(Settings))
OVERLAYS = frozenset({"band", "show_events", "show_baseline", "show_causes"})
CAUSES = frozenset({"cause", "competing_value"})
GROUPS = frozenset({"refit", "compared_groups"})
MODELS = frozenset({"compared", "models", "validation"})
CONTRASTS = frozenset({"against", "compared_measure", "show_contrast"})
CHOICES = (
    GROUPS
    | MODELS
    | CONTRASTS
    | {
        "definition",
        "second_time",
        "controls",
        "measure",
        "rule",
        "coefficient",
    }
)
CURSORS = frozenset({"time", "marker_value"})
SLIDERS = CURSORS | {*BANDWIDTHS, "second_time"}
SLOW_SECONDS, LONG_SECONDS = 0.15, 1.0


class Redraws:
    """Keeps, for each ``Panel``, what has changed since it was last drawn.

    Background work starts only once a browser shows a panel, or when ``wait`` asks for it.
    """

    def __init__(self, scene: Callable[[], Scene], announce: Callable[[], None]) -> None:
        self._scene, self._announce = scene, announce
        self._lock = threading.RLock()
        self._worker = Worker(self._lock)
        self._pending: Due = {}
        self._seconds: dict[object, deque[float]] = {}
        self._depth = 0
        self._live = False

    def add(self, panel: Any) -> None:
        self._pending[panel] = frozenset({"opened"})

    def __contains__(self, panel: Any) -> bool:
        return panel in self._pending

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
            for other in self._pending:
                if other is panel or (panel is None and reason in other.watches):
                    self._pending[other] |= {reason}

    def fade(self) -> None:
        """Dim the panels that are due, until they are drawn."""
        for panel in self._due() if self._live else ():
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

    def _due(self) -> Due:
        return {panel: why for panel, why in self._pending.items() if why and panel.visible}

    def _next(self, due: Due, scene: Scene) -> Due:
        """Those to draw first: all but any that would hold up the rest."""
        return {panel: why for panel, why in due.items() if not panel.lags(scene)}

    def _timings(self, due: Due, scene: Scene) -> deque[float]:
        """How long these panels took the last few times that they were due for these reasons."""
        return self._seconds.setdefault(
            (scene.view.settings.estimator, scene.models, *due.items()), deque(maxlen=3)
        )

    def _redraw(self) -> None:
        if not (everything := self._due()):
            return
        scene = self._scene()
        due = self._next(everything, scene) if self._live else everything
        timings, view = self._timings(due, scene), scene.view
        if timings:
            is_slow = max(timings) > SLOW_SECONDS
        else:
            # A bandwidth reuses what was made of the rows, and any other change may not.
            is_anew = not all(why <= {*BANDWIDTHS} for why in due.values())
            is_slow = view.settings.kind.is_costly or (
                is_anew and len(view.original.rows) > LARGE_ROWS
            )
        is_slow |= any(
            panel.is_costly and not (timings and why <= SLIDERS) for panel, why in due.items()
        )
        if is_slow or not timings or not due:
            self.fade()
        if (is_slow or not due) and self._live:
            self._worker.submit(self._plan)
            return
        # A moving cursor changes no estimate, so a running bootstrap carries on.
        cursors_only = all(why <= CURSORS | {"results"} for why in due.values())
        if not cursors_only or due != everything or any(panel.follows_cursor for panel in due):
            self._worker.cancel()
        self._draw_now(due, scene, announce=self._live and not cursors_only)
        if self._live:
            self.fade()
            self._worker.submit(self._plan, interrupt=False)

    def _draw_now(self, due: Due, scene: Scene, announce: bool) -> None:
        began, (first, *others) = time.perf_counter(), due
        with one_thread():
            # The browser paints the first panel while the others are computed.
            self._show(scene, {first: first.prepare(scene, due[first])})
            prepared = {panel: panel.prepare(scene, due[panel]) for panel in others}
        self._timings(due, scene).append(time.perf_counter() - began)
        if announce:
            self._announce()
        self._show(scene, prepared)

    def _show(self, scene: Scene, prepared: dict[Any, Any]) -> None:
        """If the controls have moved on meanwhile, the panels stay due."""
        for panel, description in prepared.items() if scene == self._scene() else ():
            changed, self._pending[panel] = self._pending[panel], frozenset()
            panel.show(scene, changed, description)

    def _catch_up(self, check: Check) -> Iterator[Callable[[], None]]:
        while True:
            with self._lock:
                check(0, 0)
                scene, due, began = self._scene(), self._due(), time.perf_counter()
            if not due:
                return
            due = self._next(due, scene) or due
            prepared = {}
            for panel, changed in due.items():
                with self._reporting(panel, partial(self._check_wanted, panel, scene, check)):
                    prepared[panel] = panel.prepare(scene, changed)
            with self._lock:
                self._timings(due, scene).append(time.perf_counter() - began)
            yield partial(self._show, scene, prepared)

    def _check_wanted(self, panel: Any, scene: Scene, check: Check, done: int, total: int) -> None:
        """A picture that is half made is worth finishing if only a cursor has moved."""
        with self._lock:
            if panel not in self or not panel.visible or self._scene().view is not scene.view:
                check(done, total)

    def _plan(self, check: Check) -> Iterator[Callable[[], None]]:
        yield from self._catch_up(check)
        rest(check)
        with self._lock:
            check(0, 0)
            scene, visible = self._scene(), [panel for panel in self._pending if panel.visible]
        for panel in visible:
            with self._reporting(panel, check) as report:
                for _ in panel.follow_up(scene, report):
                    yield partial(self._arrived, panel)
                    yield from self._catch_up(check)

    @contextmanager
    def _reporting(self, panel: Any, check: Check) -> Iterator[Check]:
        """A check that also shows how far the panel's work has come, once it is a long wait.

        Until the work calls it, the loops inside the work do.
        """
        began, is_counted = time.perf_counter(), False

        def report(done: int, total: int, is_inner: bool = False) -> None:
            nonlocal is_counted
            check(done, total)
            is_counted |= bool(total) and not is_inner
            if total and is_counted != is_inner and time.perf_counter() - began > LONG_SECONDS:
                with self._lock:
                    panel.show_progress(done / total)

        try:
            with listening(partial(report, is_inner=True)):
                yield report
        finally:
            with self._lock:
                panel.show_progress(None)

    def _arrived(self, panel: Any) -> None:
        for other in self._pending:
            if other is panel or "results" in other.watches:
                self._pending[other] |= {"results"}
