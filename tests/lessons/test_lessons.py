"""The course does what it says, and explains what it uses."""

import re

import nbformat
import pytest

from .course import LESSONS, NOTEBOOKS, Move, faults_of, is_try, moves_in
from .python_student import PythonStudent

TERMS = (
    "marker", "horizon", "case", "control", "weight", "sensitivity", "threshold", "ROC curve", "AUC",
    "incident", "HDS", "shuffle", "coefficient of variation", "estimator", "score", "apparent",
    "cross-validated", "window", "bandwidth", "strip", "kernel", "nonparametric", "uncorrected", "bias",
    "coverage", "smooth surface", "nat", "extrapolated", "landmark", "bootstrap", "calibration",
    "Brier score", "scorecard", "net benefit", "overfitting", "external", "audit", "competing event",
    "cumulative incidence", "q-value",
)  # fmt: skip


def prose(path):
    cells = nbformat.read(path, 4).cells
    return "\n\n".join(cell.source for cell in cells if cell.cell_type == "markdown")


def followed(path):
    student = PythonStudent()
    try:
        return faults_of(path, student, afresh=True)
    finally:
        student.close()


@pytest.mark.slow
@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_each_try_shows_what_its_answer_says_from_the_widget_as_it_opens(
    path, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    assert followed(path) == []
    assert list(tmp_path.iterdir()) == []


def test_a_wrong_number_and_a_false_claim_are_found(tmp_path):
    notebook = nbformat.read(LESSONS[1], 4)
    del notebook.cells[4:]
    notebook.cells[0].source += " The mean is 7.77."
    notebook.cells[2].metadata["hds_widgets"] = {"checks": {"All bars": "w.hazard_ratio == 4"}}
    notebook.cells[3].source = notebook.cells[3].source.replace("1.22", "1.23")
    nbformat.write(notebook, tmp_path / "wrong.ipynb")
    faults = followed(tmp_path / "wrong.ipynb")
    assert len(faults) == 3
    assert all(
        word in fault for word, fault in zip(["7.77", "All bars", "1.23"], faults, strict=True)
    )


def test_moves_are_read_from_a_sentence():
    sentence = "Set **Time** to 1,100.5, untick **Shuffle**, and set **Kernel** to **Box**."
    assert list(moves_in(sentence)) == [
        Move("set", "Time", 1100.5),
        Move("untick", "Shuffle"),
        Move("set", "Kernel", "Box"),
    ]


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_a_lesson_has_its_parts_in_order(path):
    parts = [r"^# \d+\. ", r"\?\*\*\n", "you can ", "## By hand", r"\*\*Predict\.", "## Summary"]
    assert re.search(".*".join(parts), prose(path), re.DOTALL) and "$$" in prose(path)
    for cell in filter(is_try, nbformat.read(path, 4).cells):
        question, _, answer = cell.source.partition("<details>")
        assert question.startswith("**Predict.**") and list(moves_in(question)) and answer
    for name in re.findall(r"\]\((.*?)\)", prose(path)):
        assert (path.parent / name).exists()


def test_a_term_is_defined_in_the_paragraph_that_first_uses_it():
    """A definition is in italics. Headings, links, and a lesson's question and goals may look ahead."""
    paragraphs = [
        re.sub(r"\[.*?\]\(.*?\)|`.*?`", "", paragraph)
        for path in LESSONS
        for paragraph in prose(path).split("\n\n")[3:]
        if not paragraph.startswith("#")
    ]
    early = {}
    for term in TERMS:
        first = next(one for one in paragraphs if re.search(rf"(?i)\b{term}s?\b", one))
        if not re.search(rf"(?i)\*[\w ]*{term}s?\*(?!\*)|\*{term}\*\*\*", first):
            early[term] = first
    assert early == {}
