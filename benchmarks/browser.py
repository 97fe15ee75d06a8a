"""Opening and repainting in JupyterLab, as a part of benchmarks.speed."""

import tempfile
import time
from itertools import cycle

import numpy as np

from .tables import DOCS, markdown, shown

SLIDERS = {"marker_bandwidth": "Marker bandwidth", "time_bandwidth": "Time bandwidth"}
PAUSE_MS = 100

# From a key press on a slider to the end of the frames that paint the new HDS curve, and every plot.
# bqplot sets a path inside an animation frame, so the next task follows that frame's paint.
REPAINT = """async (handle, key) => {
    const plots = [...document.querySelectorAll(".hds-plot")];
    const lines = plots.flatMap(plot => [...plot.querySelectorAll("path.line")].slice(-1));
    const began = performance.now();
    const painted = lines.map(async line => {
        await new Promise(done => new MutationObserver(done).observe(line, {attributeFilter: ["d"]}));
        await new Promise(done => setTimeout(done));
        return performance.now() - began;
    });
    handle.dispatchEvent(new KeyboardEvent("keydown", {key}));
    // A line that a move leaves exactly as it was is never painted.
    const unchanged = new Promise(done => setTimeout(done, 2000, NaN));
    const times = await Promise.all(painted.map(one => Promise.race([one, unchanged])));
    return [times[0], Math.max(...times)];
}"""


def repaint(screen, slider):
    """The median ms until the curve is painted, and until all the plots are."""
    times = []
    for key in ["ArrowLeft", "ArrowRight"] * 25:
        times.append(screen.handle(slider).evaluate(REPAINT, key))
        screen.page.wait_for_timeout(PAUSE_MS)
    return np.nanmedian(np.array(times, dtype=float), axis=0)


def replay(explorer, name):
    """In the kernel: from now on, a slider only hands bqplot the lines of two earlier positions."""
    slider, start, states = getattr(explorer.sliders, name), getattr(explorer, name), []
    plots = [plot for panel in explorer.tabs.children[0].children for plot in panel.plots]
    marks = [mark for plot in plots for mark in plot.figure.marks]
    for factor in (0.95, 1):
        setattr(explorer, name, start * factor)
        explorer.wait()
        states.append([(mark.x, mark.y) for mark in marks])
    changes = [
        (mark, turns)
        for mark, *turns in zip(marks, *states, strict=True)
        if turns[0][1].tobytes() != turns[1][1].tobytes()
    ]
    turn = cycle([0, 1])

    def update(_):
        now = next(turn)
        for mark, turns in changes:
            with mark.hold_sync():
                mark.x, mark.y = turns[now]

    slider.unobserve_all()
    slider.observe(update, "value")


def browser():
    from tests.browser.lab import Screen, Server, chromium

    cohorts = {"PBC": "hw.datasets.pbc()", "PBC visits": "hw.datasets.pbc_longitudinal()"}
    cohorts |= {f"{n:,}": f"skewed({n}).cohort()" for n in (30_000, 1_000_000, 10_000_000)}
    ready = (
        f"import sys; sys.path.append({str(DOCS.parent)!r}); import hds_widgets as hw; "
        "from benchmarks.cohorts import skewed; from benchmarks.browser import replay"
    )
    rows = []
    with tempfile.TemporaryDirectory() as folder, Server(folder) as server, chromium() as running:
        for label, code in cohorts.items():
            screen = Screen(running, server)
            screen.open(server.write("explorer = hw.explore(cohort)\nexplorer"))
            screen.evaluate(f"exec({f'{ready}; cohort = {code}'!r}, globals())")
            began = time.perf_counter()
            screen.command("notebook:run-all-cells")
            screen.page.wait_for_selector(".hds path.line[d^=M]", state="attached")
            cells = [shown(time.perf_counter() - began)]
            screen.page.wait_for_timeout(4000)
            screen.evaluate("explorer.wait()")
            screen.page.evaluate("jupyterapp.shell.currentWidget.context.save()")
            newest = max(server.folder.glob("*.ipynb"), key=lambda path: path.stat().st_mtime)
            for name, slider in SLIDERS.items():
                curve, plots = repaint(screen, slider)
                screen.evaluate(f"replay(explorer, {name!r})")
                empty = repaint(screen, slider)[1]
                cells.append(f"{curve:.0f} / {plots:.0f} / {empty:.0f} ms: {plots / empty:.2f}")
            rows.append([label, *cells, f"{newest.stat().st_size / 1000:.0f} kB"])
            print(rows[-1], flush=True)
            screen.close()
    return markdown(
        ["cohort", "from Run to the first curve", *SLIDERS.values(), "saved notebook"], rows
    )
