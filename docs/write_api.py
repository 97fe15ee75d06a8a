"""Write docs/api.md from the docstrings."""

import inspect
import re
from pathlib import Path

import hds_widgets as hw
from hds_widgets.data.audit import Audit
from hds_widgets.inference.diagnostics import CoxDiagnostics
from hds_widgets.inference.permutation import NullTest
from hds_widgets.inference.sensitivity import Sensitivity
from hds_widgets.measures.configurable import Configurable
from hds_widgets.measures.estimator import Estimator
from hds_widgets.measures.horizon.calibration import Calibration
from hds_widgets.measures.horizon.classification import Classification
from hds_widgets.measures.horizon.estimator import HorizonEstimator, RiskEstimator
from hds_widgets.measures.horizon.roc import ROC
from hds_widgets.measures.strip_estimator import StripEstimator

PAGE = Path(__file__).with_name("api.md")
BASES = [Configurable, Estimator, StripEstimator, HorizonEstimator, RiskEstimator]
RESULTS = [Audit, Calibration, Classification, CoxDiagnostics, NullTest, ROC, Sensitivity]
FOR_THE_PACKAGE = {
    "derive",
    "bias_probes",
    "refusal",
    "under_null",
    "caution_note",
    "too_few_for_interval",
    "event_values",
    "picture",
    "times",
}


def signature(item):
    parameters = inspect.signature(item).parameters.values()
    plain = [
        one.replace(annotation=one.empty) for one in parameters if one.name not in ("self", "cls")
    ]
    return str(inspect.Signature(plain))


def prose(item):
    text = inspect.cleandoc(item.__doc__ or "").replace("``", "`")
    text = re.sub(r"^(\w+)\n-+$", r"*\1*\n", text, flags=re.MULTILINE)
    text = re.sub(r"^(\w[\w, ]*)\n    ", r"- `\1`: ", text, flags=re.MULTILINE)
    return text.replace("\n    ", "\n  ")


def entry(name, item, constructed=True):
    if not inspect.isclass(item):
        return f"### {name}\n\n`{name}{signature(item)}`\n\n{prose(item)}\n"
    call = (
        f"`{name}{signature(item)}`\n\n"
        if constructed and not issubclass(item, BaseException)
        else ""
    )
    methods = [
        f"- `.{method}{signature(getattr(item, method))}`: " + " ".join(prose(getattr(item, method)).split())
        for method in vars(item)
        if not method.startswith("_") and method not in FOR_THE_PACKAGE
        and inspect.isroutine(member := getattr(item, method)) and callable(member) and member.__doc__
    ]  # fmt: skip
    listed = "\n*Methods*\n\n" + "\n".join(methods) + "\n" if methods else ""
    return f"### {name}\n\n{call}{prose(item)}\n{listed}"


def page():
    public = {name: getattr(hw, name) for name in sorted(hw.__all__, key=str.lower)}
    datasets = {
        name: item
        for name, item in vars(hw.datasets).items()
        if inspect.isfunction(item) and item.__module__ == hw.datasets.__name__ and name[0] != "_"
    }
    sections = {
        "Public names": [entry(name, item) for name, item in public.items() if callable(item)],
        "What estimators share": [entry(item.__name__, item, False) for item in BASES],
        "Results": [entry(item.__name__, item, False) for item in RESULTS],
        "hw.datasets": [entry(name, item) for name, item in datasets.items()],
        "hw.scenarios": [entry(name, getattr(hw.scenarios, name)) for name in hw.scenarios.__all__],
    }
    return "# API reference\n\n" + "\n".join(
        f"## {title}\n\n" + "\n".join(entries) for title, entries in sections.items()
    )


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
