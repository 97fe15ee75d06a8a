"""A view in plain sentences, and as the Python that reproduces it."""

import re
from dataclasses import fields

import numpy as np

from ..core.cache import known
from ..core.formatting import number
from ..core.time_grid import THIN_AT_RISK
from ..data.arrays import chunks, divide
from ..hazard.surface.dependence import dependence_p_value
from ..inference.sensitivity import information_like
from ..measures.curve import Curve
from ..measures.information.mutual_information import information_decimals
from ..survival.score import describe_score
from . import comparisons
from .results import Results
from .scene import Scene
from .settings import Settings, scored
from .view import View


def heading(view: View) -> str:
    return f"{view.original.summary()} · {describe_score(view.cohort)}"


def moment(view: View, time: float) -> str:
    unit = view.original.time_unit
    return f"{number(time, 4)} {unit}" if unit else f"time {number(time, 4)}"


def _ratio(value: float) -> str:
    return f"{value:.2f}" if value < 2 else f"{value:.1f}" if value < 100 else number(value)


def _interval(here: Curve | None) -> str:
    """That of a curve's last time."""
    if here is None or not np.isfinite(here.upper[-1]):
        return ""
    return f"95% CI {_ratio(here.lower[-1])} to {_ratio(here.upper[-1])}"


def p_text(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {number(p_value, 2)}"


def sentence(view: View, time: float) -> str:
    """What HDS says at one time, with its interval if one is known; and the test of dependence."""
    here = view.hds.at(time)
    estimate, at_risk = float(here.estimate[0]), round(here.at_risk[0])
    test = f"Test of any dependence: {p_text(dependence_p_value(view.cohort))}."
    if np.isnan(estimate):
        return f"At {moment(view, time)} there is no estimate: {here.note[0]}. {test}"
    interval = _interval(here if here.interval else known(view.hds.band_at, time))
    count = f"{'only ' * (at_risk < THIN_AT_RISK)}{at_risk:,} at risk"
    return (
        f"At {moment(view, time)}, those who have the event carry {_ratio(estimate)} times the "
        f"hazard of those still at risk ({'; '.join(filter(None, [interval, count]))}). {test}"
    )


def _times(estimate: float, here: Curve | None) -> str:
    return f"{_ratio(estimate)} times" + f" ({_interval(here)})" * bool(_interval(here))


def _ratio_at(new: Results, old: Results, time: float) -> float:
    return float(divide(new.fitted().values([time]), old.fitted().values([time]))[0])


def baseline_sentence(view: View, time: float) -> str:
    """How updated markers compare with baseline ones at one time."""
    old = comparisons.baseline(view)
    estimate = _ratio_at(view.hds, old, time)
    if np.isnan(estimate):
        return ""
    ratio = _times(estimate, known(view.hds.ratio, old.cohort, np.array([time])))
    return f"HDS is then {ratio} what baseline values give."


def ratio_sentence(view: View, new: Results, old: Results, time: float) -> str:
    estimate = _ratio_at(new, old, time)
    if np.isnan(estimate):
        return f"At {moment(view, time)} there is no ratio."
    ratio = _times(estimate, known(new.ratio, old.cohort, view.times, time))
    return f"At {moment(view, time)} the new HDS is {ratio} the old."


def information_summary(view: View, brief: bool = False) -> str:
    fitted = view.information()
    form = f"z.{information_decimals(view.cohort)}f"
    text = f"{fitted.estimate_:{form}} nats"
    if not fitted.uses_strips:
        total = fitted.total()
        text += f" ({total.lower[0]:{form}} to {total.upper[0]:{form}})"
    elif (interval := known(view.information_interval)) is not None:
        lower, upper = interval.loc["information", ["lower", "upper"]]
        text += f" ({lower:{form}} to {upper:{form}})"
    if not brief:
        text += f" up to {fitted.support_:.0%} incidence"
        text += " of any cause" * view.cohort.rows.has_competing
    return f"{text}; {fitted.extrapolated_:z.2f} extrapolated"


def _python(value: object) -> str:
    return re.sub(r"\b(Nearest|Normalised)\(", r"hw.\1(", repr(value))


def call(estimator: object) -> str:
    """One of the user's own goes by its bare name."""
    return "hw." * type(estimator).__module__.startswith("hds_widgets.") + _python(estimator)


def code(view: View) -> str:
    """Python that gives the view's ``curve``, ``information`` and ``band``."""
    original, settings = view.original, view.settings
    lines = ["import hds_widgets as hw", ""]
    if not original.source:
        lines.append("# `cohort` is the Cohort that was explored.")
    else:
        if original.source.startswith(("hw.Cohort(frame", "hw.Cohort.from_visits(frame")):
            lines.append("# `frame` is the table that was explored.")
        lines.append(f"cohort = {original.source}")
    name = "cohort"
    if scored(original, settings.score) is not original:
        lines.append("scored = hw.cross_validated(cohort, folds=10, seed=0)")
        name = "scored"
    if settings.shuffle:
        lines.append(f"noise = hw.shuffled({name}, seed={settings.seed})")
        name = "noise"
    lines += [
        f"estimator = {call(view.estimator())}",
        f"curve = estimator.fit({name}).curve()",
        f"information = {call(information_like(view.smoother()))}.fit({name})",
    ]
    if known(view.hds.band) is not None and view.hds.band().replicates:
        lines.append(
            f"band = hw.bootstrap(estimator, {name}, replicates={view.replicates}, seed={settings.seed})"
        )
    return "\n".join(lines) + "\n"


def figure_code(scene: Scene, panel: str) -> str:
    """A line, to follow ``code``, that draws one panel as the scene has it."""
    defaults = {field.name: field.default for field in (*fields(Settings), *fields(Scene))}
    values = {
        **vars(scene.view.settings),
        **{name: value for name, value in vars(scene).items() if name != "view"},
    }
    given = [
        f"{name}={_python(value) if isinstance(value, float) else repr(value)}"
        for name, value in values.items()
        if value != defaults[name] or name in ("score", "definition")
    ]
    return (
        f"figure = hw.figure(\n    cohort, {panel!r},\n"
        + "".join(f"    {', '.join(given[part])},\n" for part in chunks(len(given), 3))
        + ")\n"
    )
