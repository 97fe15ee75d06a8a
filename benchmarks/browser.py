"""Opening and repainting in JupyterLab, as a part of benchmarks.speed."""

import tempfile
import time

import numpy as np

from .tables import markdown, shown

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
    times = []
    for key in ["ArrowLeft", "ArrowRight"] * 25:
        times.append(screen.handle(slider).evaluate(REPAINT, key))
        screen.page.wait_for_timeout(100)
    times = np.array(times, dtype=float)
    missed = f" ({np.isnan(times[:, 1]).sum()} unchanged)" * bool(np.isnan(times).any())
    return "{:.0f} / {:.0f} ms".format(*np.nanmedian(times, axis=0)) + missed


def browser():
    from tests.browser.lab import Screen, Server, chromium

    cohorts = {"PBC": "hw.datasets.pbc()", "PBC visits": "hw.datasets.pbc_longitudinal()"}
    cohorts |= {f"{n:,}": f"hw.scenarios.UShaped().sample({n})" for n in (2000, 10_000, 1_000_000)}
    rows = []
    with tempfile.TemporaryDirectory() as folder, Server(folder) as server, chromium() as running:
        for label, code in cohorts.items():
            screen = Screen(running, server)
            screen.open(server.write(f"hw.explore({code})"))
            screen.evaluate("exec('import hds_widgets as hw', globals())")
            began = time.perf_counter()
            screen.command("notebook:run-all-cells")
            screen.page.wait_for_selector(".hds path.line[d^=M]", state="attached")
            opened = time.perf_counter() - began
            screen.page.wait_for_timeout(4000)
            repaints = repaint(screen, "Marker bandwidth"), repaint(screen, "Time bandwidth")
            screen.page.evaluate("jupyterapp.shell.currentWidget.context.save()")
            size = (
                max(server.folder.glob("*.ipynb"), key=lambda path: path.stat().st_mtime)
                .stat()
                .st_size
            )
            rows.append([label, shown(opened), *repaints, f"{size / 1000:.0f} kB"])
            screen.close()
    return markdown(
        [
            "cohort",
            "from Run to the first curve",
            "marker bandwidth",
            "time bandwidth",
            "saved notebook",
        ],
        rows,
    )
