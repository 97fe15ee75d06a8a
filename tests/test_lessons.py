"""Every lesson runs, and every number in its prose is checked.

A notebook's metadata maps phrases of its prose to Python that must be true once it has run.
"""

import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

pytestmark = pytest.mark.slow

LESSONS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_lesson(path, tmp_path, monkeypatch):
    monkeypatch.delenv("MPLBACKEND")
    notebook = nbformat.read(path, 4)
    checks = notebook.metadata.hds_widgets.checks
    prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    for phrase in checks:
        assert phrase in prose
        prose = prose.replace(phrase, "")
    assert re.findall(r".*\d.*", re.sub(r"\]\(.*?\)|Draw 100", "", prose)) == []
    notebook.cells += [nbformat.v4.new_code_cell(f"assert {check}") for check in checks.values()]
    NotebookClient(
        notebook, timeout=120, store_widget_state=False, resources={"metadata": {"path": tmp_path}}
    ).execute()
    outputs = [
        output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])
    ]
    assert any("application/vnd.jupyter.widget-view+json" in data for data in outputs)
    assert path.stem.startswith("9") or any("image/png" in data for data in outputs)
    assert list(tmp_path.iterdir()) == []
