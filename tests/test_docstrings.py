"""Every public name has a docstring that stands alone, and an example that runs."""

import doctest
import inspect

import pytest

import hds_widgets as hw
from docs import write_api

PUBLIC = {name: item for group in write_api.sections().values() for name, item in group.items()}
# Users get these from the package, or subclass them, and do not fill in their fields.
NOT_CALLED = (hw.Curve, hw.Normalised, *write_api.RESULTS)
SLOW = ("report", "SamplingLab")


def documented(item):
    return [one.name.lstrip("*") for one in write_api.parsed(item)["Parameters"]]


@pytest.mark.parametrize("name", PUBLIC)
def test_it_describes_its_arguments_and_its_result(name):
    item, text = PUBLIC[name], write_api.parsed(PUBLIC[name])
    assert text["Summary"] and text["Examples"]
    callables = list(write_api.methods(item).values()) if inspect.isclass(item) else []
    if not inspect.isclass(item):
        assert text["Returns"]
    elif issubclass(item, hw.Estimator):
        assert item is hw.Estimator or any(" = " in line for line in text["Notes"]), "no formula"
    if item not in NOT_CALLED and not (inspect.isclass(item) and issubclass(item, Exception)):
        callables.append(item)
    for one in callables:
        assert documented(one) == [argument.name for argument in write_api.arguments(one)], one


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.slow] * (name in SLOW)) for name in PUBLIC]
)
def test_its_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    item = PUBLIC[name]
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.NORMALIZE_WHITESPACE)
    for one in [item, *(write_api.methods(item).values() if inspect.isclass(item) else ())]:
        names = {"__name__": "__main__"}
        runner.run(doctest.DocTestParser().get_doctest(one.__doc__, names, name, None, 0))
    assert runner.tries and not runner.failures
