"""The Python that reproduces a scene."""

import re
from contextlib import suppress
from dataclasses import fields

from ..core.cache import known
from ..data.arrays import chunks
from ..data.errors import DataError
from ..inference.sensitivity import information_like
from .causes import judged
from .groups import Groups, has_groups
from .scene import Scene
from .settings import FOLDS, Settings, scored
from .view import View


def _python(value: object) -> str:
    return re.sub(r"\b(Nearest|Normalised)\(", r"hw.\1(", repr(value))


def call(estimator: object) -> str:
    """One of the user's own goes by its bare name."""
    return "hw." * type(estimator).__module__.startswith("hds_widgets.") + _python(estimator)


def _changes_cause(view: View) -> bool:
    return judged(view.given, view.settings.competing_value).cause != view.original.cause


def code(scene: Scene) -> str:
    """Python that gives the scene's ``curve``, ``information`` and ``band``, and those of any groups."""
    view = scene.view
    given, settings = view.given, view.settings
    lines = ["import hds_widgets as hw", ""]
    if not given.source:
        lines.append("# `cohort` is the Cohort that was explored.")
    else:
        if given.source.startswith(("hw.Cohort(frame", "hw.Cohort.from_visits(frame")):
            lines.append("# `frame` is the table that was explored.")
        lines.append(f"cohort = {given.source}")
    name = "cohort"
    competing = settings.competing_value
    steps = "" if competing is None else f".with_competing({list(competing)!r})"
    if steps := steps + f".for_cause({settings.cause!r})" * _changes_cause(view):
        lines.append(f"judged = cohort{steps}")
        name = "judged"
    whole = name
    if scored(view.original, settings.score) is not view.original:
        lines.append(f"scored = hw.cross_validated({name}, folds={FOLDS}, seed=0)")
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
    if has_groups(given):
        with suppress(DataError):  # the Compare tab says why there are no groups, or no ratio
            lines += _group_lines(scene, whole)
            lines.append(_ratio_line(scene))
    return "\n".join(lines) + "\n"


def _group_lines(scene: Scene, whole: str) -> list[str]:
    found, settings = Groups(scene), scene.view.settings
    group = "group"
    if found.is_refitted and settings.score == "cross-validated":
        group = f"hw.cross_validated({group}, folds={FOLDS}, seed=0)"
    if settings.shuffle:
        group = f"hw.shuffled({group}, seed={settings.seed})"
    lines = [f"groups = {whole if scene.refit else f'hw.fixed_score({whole})'}.groups()"]
    if found.left_out:
        lines.append(
            f"groups = {{key: groups[key] for key in {[one.value for one in found.usable]!r}}}"
        )
    if group != "group":
        lines.append(f"groups = {{key: {group} for key, group in groups.items()}}")
    return [
        *lines,
        f"in_groups = {call(found.estimator)}",
        "group_curves = {key: in_groups.clone().fit(group).curve() for key, group in groups.items()}",
    ]


def _ratio_line(scene: Scene) -> str:
    view, (new, old) = scene.view, Groups(scene).pair()
    return (
        f"group_ratio = hw.compare(in_groups, groups[{new.value!r}], groups[{old.value!r}], "
        f"replicates={view.replicates}, seed={view.settings.seed})"
    )


def figure_code(scene: Scene, panel: str) -> str:
    """A line, to follow ``code``, that draws one panel as the scene has it."""
    defaults = {field.name: field.default for field in (*fields(Settings), *fields(Scene))}
    values = {
        **vars(scene.view.settings),
        **{name: value for name, value in vars(scene).items() if name != "view"},
    }
    if not _changes_cause(scene.view):
        del values["cause"]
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
