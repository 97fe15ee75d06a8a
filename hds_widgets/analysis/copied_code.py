"""The Python that reproduces a scene."""

import re
from contextlib import suppress
from dataclasses import fields
from typing import Any

import numpy as np
import pandas as pd

from ..data.errors import DataError
from ..data.literals import Code, keywords, laid_out, literal
from ..data.notebook import variable_for
from ..inference.scorecard.models import names_columns
from ..inference.sensitivity import information_like
from ..measures.catalog import DEFAULT_ESTIMATOR
from ..measures.curve import Curve
from ..measures.estimator import BANDWIDTHS
from . import scorecards
from .causes import judged
from .groups import Groups, has_groups
from .scene import Scene, default_definition
from .settings import FOLDS, Settings, default_score, scored, set_by_hand
from .view import View

MODELS = "compared_models"


def call(estimator: object) -> str:
    """One of the user's own goes by its bare name."""
    text = re.sub(r"\b(Nearest|Normalised)\(", r"hw.\1(", repr(estimator))
    return "hw." * type(estimator).__module__.startswith("hds_widgets.") + text


def _changes_cause(view: View) -> bool:
    return judged(view.given, view.settings.competing_value).cause != view.original.cause


def present_settings(scene: Scene) -> dict[str, Any]:
    """The explorer's traits, with "auto" for a bandwidth that is the automatic one."""
    view = scene.view
    values = {**vars(view.settings), **vars(scene)}
    del values["view"], values["interactive"]
    values |= dict.fromkeys(BANDWIDTHS, "auto") | set_by_hand(view.original, view.settings)
    if values["competing_value"] is not None:
        values["competing_value"] = list(values["competing_value"])
    if scene.models is not None:
        values["models"] = scene.models.as_code()
    if scene.against != scorecards.reference(scene):
        values["against"] = None
    values["validation"] = scorecards.vouched(scene.validation, scene.models or ())
    return values


def changed_settings(scene: Scene, **cursors: float) -> dict[str, Any]:
    """Those that a cohort does not start with. A cursor counts unless it is where ``cursors`` says."""
    view = scene.view
    defaults = {field.name: field.default for field in (*fields(Settings), *fields(Scene))}
    defaults |= dict.fromkeys(BANDWIDTHS, "auto") | {
        "estimator": DEFAULT_ESTIMATOR,
        "cause": judged(view.given, view.settings.competing_value).cause,
        "score": default_score(view.original),
        "definition": default_definition(view.original),
        "second_time": None,
        **cursors,
    }
    if scene.definition in ("cumulative/dynamic", "incident/dynamic"):  # they have no second time
        defaults["second_time"] = scene.second_time
    return {
        name: value for name, value in present_settings(scene).items() if value != defaults[name]
    }


def shown_curve(scene: Scene) -> Curve:
    """With the interval that the screen comes to show, or else with the estimator's own."""
    curve = scene.view.hds.band() if scene.resamples_curve else scene.view.hds.curve()
    return curve.simultaneous() if scene.band == "simultaneous" else curve


def code(scene: Scene) -> str:
    """Python that gives ``shown_curve`` as ``curve``, the ``information``, any groups' curves and the ``card``."""
    view = scene.view
    given, settings = view.given, view.settings
    lines = ["import hds_widgets as hw", ""]
    if scene.models is not None:  # first, since a later line may take the name of one of them
        written = scene.models.as_code()
        lines += ["# The fitted models and predictions are your own variables."] * (
            not written.is_literal
        )
        lines.append(f"{MODELS} = {written.text}")
    source = given.source or variable_for(given) or "cohort"
    if table := re.match(r"hw\.Cohort(?:\.from_visits)?\((\w+),", source):
        lines.append(f"# `{table[1]}` is the table that was explored.")
    lines.append(
        "# `cohort` is the Cohort that was explored."
        if source == "cohort"
        else f"cohort = {source}"
    )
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
    lines.append(f"estimator = {call(view.estimator())}")
    curve = f"estimator.fit({name}).curve()"
    if scene.resamples_curve:
        resampling = f"replicates={view.replicates}, seed={settings.seed}"
        lines.append(f"band = hw.bootstrap(estimator, {name}, {resampling})")
        curve = "band"
    lines += [
        f"curve = {curve}{'.simultaneous()' * (scene.band == 'simultaneous')}",
        f"information = {call(information_like(view.smoother()))}.fit({name})",
    ]
    if has_groups(given):
        with suppress(DataError):  # the Compare tab says why there are no groups, or no ratio
            lines += _group_lines(scene, whole)
            lines.append(_ratio_line(scene))
    return "\n".join([*lines, *_scorecard_lines(scene, whole), "print(curve)", ""])


def _scorecard_lines(scene: Scene, whole: str) -> list[str]:
    cohort, settings, chosen = (
        scene.view.original,
        scene.view.settings,
        scorecards.judged_models(scene),
    )
    is_alone = scene.models is None and len(cohort.marker_names) == 1
    if is_alone or cohort.statuses.question or not chosen:
        return []
    models, data = literal(chosen) if scene.models is None else MODELS, None
    if scene.models is not None:
        data = Code(scene.models.data_code) if scene.models.data_code else None
        if len(chosen) < len(scene.models):
            models = f"{{name: {MODELS}[name] for name in {literal(list(chosen))}}}"
    options = {
        "data": data,
        "folds": scorecards.folds_for(settings.score),
        "validation": scorecards.vouched(scene.validation, chosen),
    }
    given = keywords({name: value for name, value in options.items() if value is not None})
    # Given a single time, it would read one probability a subject as the risk by then.
    has_values = any(
        isinstance(one, pd.Series | np.ndarray | list | tuple) and not names_columns(one)
        for one in chosen.values()
    )
    times = [scene.time, *[scene.time + 1] * has_values]
    text = laid_out("card = hw.scorecard", [whole, models, literal(times), *given])
    text += f".at({literal(times[:1])})" * has_values
    return [text + f".shuffled(seed={settings.seed})" * settings.shuffle]


def _group_lines(scene: Scene, whole: str) -> list[str]:
    found, settings = Groups(scene), scene.view.settings
    group = "group"
    if found.is_refitted and settings.score == "cross-validated":
        group = f"hw.cross_validated({group}, folds={FOLDS}, seed=0)"
    if settings.shuffle:
        group = f"hw.shuffled({group}, seed={settings.seed})"
    lines = [f"groups = {whole if scene.refit else f'hw.fixed_score({whole})'}.groups()"]
    if found.left_out:
        keys = literal([one.value for one in found.usable])
        lines.append(f"groups = {{key: groups[key] for key in {keys}}}")
    if group != "group":
        lines.append(f"groups = {{key: {group} for key, group in groups.items()}}")
    return [
        *lines,
        f"in_groups = {call(found.estimator)}",
        "group_curves = {key: in_groups.clone().fit(group).curve() for key, group in groups.items()}",
    ]


def _ratio_line(scene: Scene) -> str:
    view, (new, old) = scene.view, (literal(one.value) for one in Groups(scene).pair())
    return (
        f"group_ratio = hw.compare(in_groups, groups[{new}], groups[{old}], "
        f"replicates={view.replicates}, seed={view.settings.seed})"
    )


def figure_code(scene: Scene, panel: str) -> str:
    """Lines, to follow ``code``, that draw one panel as the scene has it, and open the explorer."""
    settings = changed_settings(scene)
    if scene.models is not None:
        settings["models"] = Code(MODELS)
        settings |= {"model_data": Code(scene.models.data_code)} if scene.models.data_code else {}
    return (
        "\nfrom IPython.display import display\n\n"
        f"{laid_out('settings = dict', keywords(settings))}\n"
        f"figure = hw.figure(cohort, {literal(panel)}, **settings)\n"
        "explorer = hw.explore(cohort, **settings)\n"
        "display(figure, explorer)\n"
    )
