"""The rules of docs/architecture.md that lint-imports cannot check."""

import re
from pathlib import Path

import pytest

import hds_widgets as hw
from hds_widgets.measures.catalog import hds_estimators

PACKAGE = Path(hw.__file__).parent
SOURCES = {
    path.relative_to(PACKAGE).as_posix(): path.read_text("utf-8") for path in PACKAGE.rglob("*.py")
}
NAME = f'"({"|".join(hds_estimators())})"'


@pytest.mark.parametrize(
    ("pattern", "allowed"),
    [
        pytest.param(r"rows\.(event|cause|at_risk|risk_sum)\b", ("data/", "core/"), id="status"),
        pytest.param(rf"([=!]=|\bin \(?) ?{NAME}", (), id="names of estimators"),
        pytest.param(r"suppress\((Base)?Exception", (), id="blanket suppression"),
    ],
)
def test_only_the_right_files_do_it(pattern, allowed):
    found = [name for name, text in SOURCES.items() if re.search(pattern, text)]
    assert [name for name in found if not name.startswith(allowed)] == []
