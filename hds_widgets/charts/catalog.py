"""Every picture of a scene, under the name that ``hw.figure`` and ``hw.panels`` both take."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from ..analysis.scene import Check, Scene
from ..drawing.description import Description
from . import (
    bandwidths,
    comparisons,
    cox_model,
    groups,
    hazard_strips,
    hds,
    robustness,
    scorecards,
    steps,
)
from . import cases_and_controls as cases
from .information import compute_information, information
from .kaplan_meier import kaplan_meier, read_thirds
from .overview import overview
from .subjects import subjects

FIGURE_FORMATS = ("pdf", "svg", "png", "tiff")
TABLE_FORMATS = ("csv", "tex", "docx", "html")
OF_GROUPS = ("groups", "group_ratio")


@dataclass(frozen=True)
class Picture:
    """``describe`` leaves out slow results, such as a bootstrap, until ``compute`` has made them.

    ``compute`` yields whenever there is more to show. A figure waits for it all, and a panel runs it
    once the controls rest. ``read`` gives the values at the time cursor, in words.
    """

    label: str
    describe: Callable[[Scene], Description]
    compute: Callable[[Scene, Check], Iterator[None]] = lambda scene, check: iter(())
    read: Callable[[Scene], str] | None = None


PICTURES = {
    "hds": Picture("HDS(t)", hds.hds, hds.compute_hds),
    "subjects": Picture("Subjects", subjects),
    "information": Picture("Mutual information", information, compute_information),
    "strips": Picture("Hazard strips", hazard_strips.strips, read=hazard_strips.read_both),
    "hazard": Picture("Hazard in the strip", hazard_strips.hazard, read=hazard_strips.read_hazard),
    "cumulative_hazard": Picture(
        "Cumulative hazard in the strip",
        hazard_strips.cumulative_hazard,
        read=hazard_strips.read_cumulative,
    ),
    "hazard_map": Picture("Hazard of every strip", hazard_strips.heat_map),
    "kaplan_meier": Picture("Kaplan-Meier curves", kaplan_meier, read=read_thirds),
    "overview": Picture("The four main panels", overview, hds.compute_hds),
    "sentence": Picture("HDS in words", hds.sentence, hds.compute_sentence),
    "definition": Picture("Cases and controls in words", cases.definition),
    "roles": Picture("Cases and controls", cases.roles),
    "distributions": Picture("Marker distributions", cases.distributions),
    "roc": Picture("ROC curve", cases.roc),
    "measure": Picture("The chosen measure over time", cases.measure, read=cases.read_measure),
    "robustness": Picture(
        "Other bandwidths and estimators", robustness.robustness, robustness.compute_robustness
    ),
    "answer": Picture("Robustness in words", robustness.answer, robustness.compute_robustness),
    "cross_validation": Picture("Cross-validation surface", bandwidths.cross_validation),
    "fan": Picture("HDS for all bandwidths", bandwidths.fan, bandwidths.compute_fan),
    "information_grid": Picture(
        "Information for all bandwidths", bandwidths.information_grid, bandwidths.compute_grid
    ),
    "patil": Picture("Patil's criterion", bandwidths.patil),
    "verdict": Picture("Sensitivity in words", bandwidths.verdict, bandwidths.compute_verdict),
    "scorecard": Picture("Scorecard", scorecards.scorecard),
    "models": Picture("The models over time", scorecards.models),
    "calibration": Picture("Calibration", scorecards.calibration),
    "net_benefit": Picture("Net benefit", scorecards.net_benefit),
    "markers": Picture("Each marker alone", comparisons.markers),
    "ratio": Picture("HDS ratio", comparisons.ratio, comparisons.compute_ratio),
    "groups": Picture("HDS(t) by group", groups.groups, groups.compute_groups),
    "group_ratio": Picture("Ratio of two groups", groups.group_ratio, groups.compute_group_ratio),
    "hazard_ratios": Picture("Hazard ratios", cox_model.hazard_ratios),
    "coefficient": Picture(
        "β(t)", cox_model.coefficient, cox_model.compute_local_fit, cox_model.read_coefficient
    ),
    "schoenfeld": Picture(
        "Schoenfeld residuals", cox_model.schoenfeld, cox_model.compute_local_fit
    ),
    "martingale": Picture("Martingale residuals", cox_model.martingale),
    "hds_steps": Picture("HDS, step by step", steps.hds_steps),
    "information_steps": Picture("Information, step by step", steps.information_steps),
}


def finished(scene: Scene, name: str) -> Description:
    """A picture with all its slow results."""
    if (picture := PICTURES.get(name)) is None:
        raise ValueError(f"There is no panel {name!r}. Choose from {', '.join(PICTURES)}.")
    for _ in picture.compute(scene, lambda done, total: None):
        pass
    return picture.describe(scene)
