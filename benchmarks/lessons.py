"""Follow every lesson in JupyterLab with the side bar open, on a laptop's screen and at 150% zoom.

    python -m benchmarks.lessons FOLDER [--only 2 tour] [--sizes zoomed] [--theme Dark]

It prints each claim that the screen does not bear out, and any text that is cut off or overlaps.
FOLDER gets screenshots of each widget, as it opens and after each try.
"""

import argparse
import tempfile
from pathlib import Path

from tests.browser.lab import Server, chromium
from tests.browser.test_fit import SIZES
from tests.lessons.browser_student import BrowserStudent
from tests.lessons.course import NOTEBOOKS, faults_of


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", help="the lessons' numbers, or tour")
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--theme", choices=["Light", "Dark"], default="Light")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    lessons = [
        one for one in NOTEBOOKS if one.stem.split("-")[0] in (options.only or one.stem.split("-"))
    ]
    count = 0
    with tempfile.TemporaryDirectory() as work, Server(work) as server, chromium() as browser:
        for lesson in lessons:
            for size in options.sizes:
                student = BrowserStudent(
                    browser, server, lesson, size, options.theme, options.folder
                )
                faults = faults_of(lesson, student)
                student.close()
                faults = list(dict.fromkeys(faults + student.faults))
                print(
                    f"{lesson.stem}, {size}: {len(faults)} faults", *faults, sep="\n  ", flush=True
                )
                count += len(faults)
    raise SystemExit(count > 0)


if __name__ == "__main__":
    main()
