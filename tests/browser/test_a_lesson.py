"""One lesson from top to bottom at 150% zoom. ``benchmarks.lessons`` does so for all of them."""

import pytest

from ..lessons.browser_student import BrowserStudent
from ..lessons.course import FOLDER, faults_of

pytestmark = pytest.mark.slow


def test_a_student_sees_what_the_lesson_says(browser, server):
    lesson = FOLDER / "10-competing-risks.ipynb"
    student = BrowserStudent(browser, server, lesson, "zoomed")
    try:
        faults = faults_of(lesson, student)
    finally:
        student.close()
    assert faults + student.faults == []
