"""Running simulation studies from the command line."""

import argparse

import numpy as np

from hds_widgets.inference.parallel import run_tasks

from .tables import publish

QUIET = {"workers": 1, "progress": False}


class Runner:
    def __init__(self, share, workers):
        self.share, self.workers = share, workers

    def repeat(self, task, count):
        """The task's results for the seeds from zero up."""
        count = max(round(count * self.share), 2)
        return np.array(run_tasks(task, count, workers=self.workers, progress=False, name=""))


def run_studies(studies, description, runner=Runner):
    studies = {study.__name__: study for study in studies}
    parser = argparse.ArgumentParser(description=description.splitlines()[0])
    parser.add_argument("names", nargs="*", metavar="STUDY", help=", ".join(studies))
    parser.add_argument("--share", type=float, default=1, help="run this share of the data sets")
    parser.add_argument("--workers", type=int, default=-1)
    parser.add_argument("--write", action="store_true", help="update docs/validation.md")
    options = parser.parse_args()
    run = runner(options.share, options.workers)
    for name in options.names or studies:
        publish("validation.md", name, studies[name](run), options.write)
