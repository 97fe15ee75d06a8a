"""Put today's outputs, tables and figures into the guides: python -m docs.write_guide"""

import io
import re
from contextlib import chdir, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import fill

import numpy as np

import hds_widgets as hw
from benchmarks.tables import markdown, publish

DOCS = Path(__file__).parent
FIRST, SECOND, READING = (DOCS / f"{name}.md" for name in ("first-analysis", "guide", "reading"))
# A block of code, and the printed output or the picture that may follow it.
CELL = re.compile(
    r"```python\n(?P<code>.*?)```\n"
    r"(?:\n```text\n(?P<output>.*?)```|\n!\[[^]]*\]\((?P<picture>[^)]*)\))?",
    re.DOTALL,
)


def run(page, folder):
    """Run a page in this folder. Gives its text with today's outputs, its variables, its pictures."""
    names, pictures = {}, {}

    def run_cell(cell):
        with redirect_stdout(io.StringIO()) as printed:
            if cell["picture"]:
                *lines, last = cell["code"].splitlines()
                exec("\n".join(lines), names)
                pictures[cell["picture"]] = eval(last, names)
            else:
                exec(cell["code"], names)
        if cell["output"] is None:
            return cell[0]
        lines = (fill(line, 100) for line in printed.getvalue().splitlines())
        return f"```python\n{cell['code']}```\n\n```text\n" + "\n".join(lines) + "\n```"

    with chdir(folder):
        return CELL.sub(run_cell, page.read_text("utf-8")), names, pictures


def scorecard_table(card) -> str:
    header, *lines = hw.table(card, times=card.times[-1:], against="Cox").lines
    rows = [line if len(line) > 1 else (f"**{line[0]}**", "", "", "") for line in lines]
    return markdown(header, rows)


def yardstick() -> str:
    ratios = np.array([1.25, 1.5, 2, 3, 4])
    squares = np.log(ratios) ** 2
    rows = [
        ["HDS at the start", *(f"{value:.2f}" for value in np.exp(squares))],
        ["Information per event at the start", *(f"{value:.2f}" for value in squares / 2)],
    ]
    return markdown(["Hazard ratio per standard deviation", *(f"{r:g}" for r in ratios)], rows)


def typical_values() -> str:
    data = hw.datasets
    cohorts = {
        "PBC, five markers": (data.pbc(), [365, 1826]),
        "PBC, bilirubin": (data.pbc("bili"), [365, 1826]),
        "PBC, age": (data.pbc("age"), [365, 1826]),
        "Veteran, Karnofsky score": (data.veteran("I(-karno)"), [30, 180]),
        "Rotterdam, seven markers": (data.rotterdam(), [365, 1826]),
        "GBSG, seven markers": (data.gbsg(), [365, 1826]),
    }
    measures = hw.SmoothHDS(), hw.IncidentAUC("mean_rank"), hw.CumulativeAUC()
    rows = []
    for name, (cohort, times) in cohorts.items():
        pairs = ["{:.2f} → {:.2f}".format(*one.fit(cohort).values(times)) for one in measures]
        information = hw.MutualInformation().fit(cohort)
        totals = hw.concordance(cohort).estimate, information.estimate_, information.extrapolated_
        rows.append([name, "{:,} → {:,}".format(*times), *pairs, *(f"{one:.2f}" for one in totals)])
    header = ["Score", "Days", "HDS", "Incident AUC", "Cumulative AUC", "C"]
    return markdown([*header, "Information", "Per event"], rows)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        text, _, pictures = run(FIRST, folder)
        card = run(SECOND, folder)[1]["card"]
    FIRST.write_text(text, "utf-8")
    for name, picture in pictures.items():
        hw.save_figure(picture, DOCS / name, width=120, dpi=130)
    hw.save_figure(card, DOCS / "pictures" / "scorecard.png", width="double", dpi=130)
    publish(SECOND.name, "table", scorecard_table(card), write=True)
    publish(READING.name, "yardstick", yardstick(), write=True)
    publish(READING.name, "typical", typical_values(), write=True)
