"""What each section of the report says and shows."""

import platform
from dataclasses import replace
from functools import partial
from importlib.metadata import version

import numpy as np

from ...analysis import cases_and_controls, methods_text, robustness, scorecards, sentences
from ...analysis.causes import has_causes
from ...analysis.design_text import columns_sentence
from ...analysis.groups import Groups, has_groups
from ...analysis.results_text import findings, participants, performance
from ...analysis.scene import Scene
from ...core.formatting import capitalised
from ...data.errors import DataError
from ...drawing.description import Chart, Line
from ...drawing.style import INK
from ...inference.scorecard.plots import AT_ONE_TIME, usual_plots
from ..catalog import finished
from ..follow_up import follow_up_chart
from ..scene_tables import curves_by_cause, curves_by_group, printed_table, table_times
from .paper import Paper

PACKAGES = ("numpy", "scipy", "pandas", "matplotlib", "lifelines")
MOST_QUOTED = 4


def write(scene: Scene, row_level: bool) -> Paper:
    cohort, has_models = scene.view.original, scene.models is not None
    paper = Paper(cohort.statuses.question)
    paper.part("Summary")
    if has_models:
        with paper.if_available("the scorecard"):
            _summary_of_models(paper, scene)
    with paper.if_available():
        _summary(paper, scene, row_level)
    paper.part("Results")
    for heading, section, is_wanted in (
        ("Subjects and follow-up", partial(_subjects, row_level=row_level), True),
        ("Scorecard", _scorecard, has_models),
        ("Outcome", _outcome, True),
        ("Discrimination over time", _discrimination, True),
        ("Causes", _causes, has_causes(cohort)),
        ("Groups", _groups, has_groups(cohort)),
        ("Other estimators and bandwidths", _agreement, True),
        ("Scorecard", _scorecard, not has_models),
        ("Cases and controls", _other_measure, True),
        ("Cox model", _cox_model, True),
    ):
        if is_wanted:
            paper.section(heading)
            with paper.if_available():
                section(paper, scene)
    paper.part("Methods")
    with paper.if_available():
        _methods(paper, scene)
    paper.part("References")
    paper.enumerate("", methods_text.references(scene))
    return paper


def _answer(scene: Scene) -> tuple[str, str]:
    """Whether the other choices agree: in a sentence, and in full."""
    found = robustness.robustness(scene.view, scene.time, lambda done, total: None)
    assert found is not None
    lead, text = robustness.answer(scene.view, scene.time, found, whose="the main")
    return findings.AGREEMENT.get(lead, findings.UNTOLD), text


def _summary_of_models(paper: Paper, scene: Scene) -> None:
    """Models that were given are what the reader came for, so they lead."""
    card, when = scorecards.scorecard(scene), sentences.moment(scene.view, scene.time)
    paper.say(
        performance.models_judged(scene, "This report"),
        *performance.of_models(card, when),
        *performance.contrasts(card, scorecards.reference(scene)),
    )


def _summary(paper: Paper, scene: Scene, row_level: bool) -> None:
    view, time = scene.view, scene.time
    here = view.hds.at(time)
    if not here.interval and np.isfinite(here.estimate[0]):
        view.hds.resample_with(table_times(scene))
        here = view.hds.band_at(time)
    apart = f"The sections after the scorecard are about the cohort's own score, {findings.judged(view)}"
    paper.say(
        apart * (scene.models is not None),
        findings.conclusion(view, time, here),
        sentences.sentence(view, time),
        findings.beyond_that_time(view, here),
        _answer(scene)[0],
        findings.caveats(view),
    )
    paper.warn(sentences.doubts(view, on_screen=False, name_subjects=row_level))


def _subjects(paper: Paper, scene: Scene, row_level: bool) -> None:
    cohort = scene.view.original
    paper.say(participants.analysed(cohort, row_level), participants.outcomes(cohort))
    paper.enumerate("The reading of the table noted:", participants.notes(cohort, row_level))
    table, plotted = participants.marker_table(cohort, row_level), ""
    cited = f" ({paper.table(table)})" if table else ""
    if row_level:
        caption = "Each subject's score, against the time at which follow-up ended"
        plotted = f"{paper.figure(finished(scene, 'subjects'), caption)} shows the subjects"
    paper.say(columns_sentence(cohort), participants.markers_used(cohort) + cited, plotted)


def _outcome(paper: Paper, scene: Scene) -> None:
    view, cohort = scene.view, scene.view.original
    if cohort.statuses.question:
        raise DataError(cohort.statuses.question)
    what = "Kaplan-Meier estimate of the share free of the event"
    if has_causes(cohort):
        what = f"Cumulative incidence of {cohort.cause}, by Aalen and Johansen's estimator"
    whole = follow_up_chart(cohort)
    try:
        parts = finished(scene, "kaplan_meier")
    except DataError:  # as with late entry; the other sections say if there is no score
        cited = paper.figure(whole, f"{what}, in all subjects")
    else:
        assert isinstance(parts, Chart)
        # One figure holds both, since the curve of everyone is what the others depart from.
        cited = paper.figure(
            _with_everyone(parts, whole), f"{what}, in all subjects and by {findings.judged(view)}"
        )
    paper.say(f"{participants.risk_by(view, scene.time)} ({cited})")


def _with_everyone(parts: Chart, whole: Chart) -> Chart:
    (line,) = whole.marks
    assert isinstance(line, Line)
    line = replace(line, label="All subjects", colour=INK, width=3)
    counts = replace(whole.risk_table[0], label=line.label)
    return replace(parts, marks=(line, *parts.marks), risk_table=(counts, *parts.risk_table))


def _discrimination(paper: Paper, scene: Scene) -> None:
    view, times = scene.view, table_times(scene)
    figure = paper.figure(
        finished(replace(scene, show_causes=False), "hds"),
        f"The hazard discrimination summary HDS(t) of {findings.judged(view)}",
    )
    where = sentences.in_their_stratum(view)
    # The table's intervals are those of the text, whichever band the figure has.
    table = paper.table(
        printed_table(replace(scene, band="pointwise"), "hds"), "HDS(t) at round times"
    )
    paper.say(
        f"{figure} and {table} show the hazard discrimination summary HDS(t): the mean hazard of "
        f"those who have the event at time t, over that of everyone then at risk{where}. It is 1 for a "
        "useless marker and higher for a better one, whichever way the marker points",
        findings.over_time(view.hds.with_interval(times), table),
    )
    with paper.if_available("the mutual information"):
        view.information_interval()
        paper.say(findings.information(view))


def _causes(paper: Paper, scene: Scene) -> None:
    curves, left_out = curves_by_cause(scene, table_times(scene))
    figure = paper.figure(
        finished(replace(scene, show_causes=True), "hds"), "HDS(t) for each cause"
    )
    table = paper.table(printed_table(scene, "causes"))
    paper.say(
        f"Each cause was taken as the event in turn, with the others competing ({figure}; {table})",
        "The Cox score was fitted again for each" * (len(scene.view.original.marker_names) > 1),
        f"Causes other than {scene.view.original.cause} had automatic bandwidths",
        findings.in_parts(scene.view, scene.time, curves) * (len(curves) <= MOST_QUOTED),
        *left_out,
    )


def _groups(paper: Paper, scene: Scene) -> None:
    found, (curves, left_out) = Groups(scene), curves_by_group(scene, table_times(scene))
    figure = paper.figure(finished(scene, "groups"), "HDS(t) in each group")
    table = paper.table(printed_table(scene, "groups"))
    paper.say(
        f"HDS was also estimated within groups ({figure}; {table})",
        findings.in_parts(scene.view, scene.time, curves) * (len(curves) <= MOST_QUOTED),
        *left_out,
    )
    with paper.if_available("the ratio between two groups"):
        new, old = (group.label for group in found.pair())
        name = f"HDS(t) for {new} over that for {old}"
        figure = paper.figure(finished(scene, "group_ratio"), name)
        table = paper.table(printed_table(scene, "group_ratio"), name)
        paper.say(
            sentences.group_sentence(scene, new, old, found.ratio_at_cursor()),
            f"{figure} and {table} follow that ratio over time",
        )


def _agreement(paper: Paper, scene: Scene) -> None:
    chart = finished(scene, "robustness")
    assert isinstance(chart, Chart)
    figure = paper.figure(
        replace(chart, caption=""),
        f"HDS at {sentences.moment(scene.view, scene.time)} under other choices",
        "Lines are 95% intervals, where those need no resampling",
    )
    verdict, reasons = _answer(scene)
    paper.say(f"{verdict.removesuffix('.')} ({figure})", reasons)


def _scorecard(paper: Paper, scene: Scene) -> None:
    card, against = scorecards.scorecard(scene), scorecards.reference(scene)
    when = sentences.moment(scene.view, scene.time)
    table = paper.table(card.printed(against=against), f"The scorecard at {when}")
    paper.say(performance.models_judged(scene, table), *performance.of_models(card, when))
    paper.say(*performance.contrasts(card, against))
    # The figures of the cohort's own score over time are in other sections.
    plots = [
        one for one in usual_plots(card.lineup, scene.time) if scene.models or one in AT_ONE_TIME
    ]
    if plots:
        with paper.if_available("the scorecard's figure"):
            shown = performance.plotted(plots, when)
            figure = paper.figure(card.chart(plots), capitalised(shown))
            paper.say(f"{figure} shows {shown}")


def _other_measure(paper: Paper, scene: Scene) -> None:
    curve = cases_and_controls.measure_curves(scene)[0]
    figure = paper.figure(
        finished(scene, "measure"), f"{curve.measure} of {findings.judged(scene.view)}"
    )
    paper.say(f"{figure} shows a second measure of {findings.judged(scene.view)}: {curve.measure}")


def _cox_model(paper: Paper, scene: Scene) -> None:
    table = paper.table(printed_table(scene, "model"))
    paper.say(f"{table} gives the hazard ratios of a Cox model", findings.hazard_ratios(scene.view))


def _methods(paper: Paper, scene: Scene) -> None:
    for text in methods_text.paragraphs(scene):
        paper.say(text)
    packages = ", ".join(f"{name} {version(name)}" for name in PACKAGES)
    paper.say(f"It ran on Python {platform.python_version()}, with {packages}")
