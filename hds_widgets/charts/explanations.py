"""Two sentences for each picture of ``catalog``: what it shows, and how to read it."""

_STRIP = (
    "A strip is the subjects whose score is within a marker bandwidth of the value at “Strip at”"
)
_FITTED = (
    "The further it lies from everyone's, the more the marker tells; “fitted” comes from the smooth "
    "surface, and “observed” from the strip's own events."
)
SCORE_MEANINGS = {
    "apparent": "Apparent: the model is judged on the subjects that it was fitted to, which flatters it.",
    "cross-validated": "Cross-validated: each subject's score comes from a model fitted to the others.",
    "external": "External: the model was fitted to other subjects than these.",
}

EXPLANATIONS = {
    "hds": (
        "HDS(t), the hazard discrimination summary, is the average hazard of those who have the "
        "event at time t, over that of everyone still at risk. A useless marker gives 1 and a "
        "better one gives more; the curve fades where few are left at risk, and is called apparent if "
        "its score was fitted to these same subjects, which flatters it."
    ),
    "subjects": (
        "Each point is a subject's score (their marker, or the Cox linear predictor of several) against "
        "the time at which follow-up ended. The shaded "
        "strip and time window reach one bandwidth to either side: drag one to move it, or its edge "
        "to resize it."
    ),
    "information": (
        "Each dot is an event, at the logarithm of that subject's hazard over everyone's, and the "
        "shaded area adds these up into the mutual information: what the marker tells about when the "
        "event comes. Its unit is the nat, with 0 for a useless marker and 0.69 for one that tells "
        "exactly which half of the subjects will have it first; “extrapolated” assumes that the events "
        "not seen would be like those seen."
    ),
    "strips": f"{_STRIP}, and these are its hazard and cumulative hazard. {_FITTED}",
    "hazard": f"{_STRIP}, and this is the rate at which they have the event. {_FITTED}",
    "cumulative_hazard": f"{_STRIP}, and this is their hazard added up over time. {_FITTED}",
    "hazard_map": (
        "The colour is the hazard at each score and time, relative to everyone's at that time. "
        "Orange is higher and blue is lower, so strong colours mean that the marker tells a lot."
    ),
    "kaplan_meier": (
        "The subjects are split into thirds by their score, and each curve is a third's share still "
        "free of the event, or its cumulative incidence if causes compete. The further apart the "
        "curves run, the more the marker tells."
    ),
    "roles": (
        "Each point is a subject, marked at the cursor's time as a case (with the event), a control "
        "(without it) or neither. "
        "Those above the threshold test positive; drag it up or down."
    ),
    "distributions": (
        "These are the scores of the cases and of the controls at the cursor's time. The less they "
        "overlap, the better the marker separates them."
    ),
    "roc": (
        "For every threshold, the ROC curve gives the share of cases above it (sensitivity, or TPF) "
        "against the share of controls above it (the false positive fraction, FPF). An area of 0.5 is "
        "chance and 1 is perfect; PPV and NPV are the shares of positive and of negative tests that are right."
    ),
    "measure": (
        "This is the chosen measure at every time, beside the dashed line that no marker at all would "
        "give. The AUC is the chance that a case has a higher score than a control, and the Brier "
        "score is the mean squared error of the predicted risks, so there lower is better."
    ),
    "robustness": (
        "Each dot is HDS at the cursor's time under another choice: half, once or twice each "
        "automatic bandwidth, or another estimator with its interval if that is quick. Dots inside the shaded interval "
        "differ from your estimate by less than its sampling error."
    ),
    "cross_validation": (
        "Each cell is a pair of bandwidths, and one with a stronger shade fits the data better. Click a cell "
        "to use it."
    ),
    "fan": (
        "Each thin curve is HDS(t) under one pair of bandwidths from the grid, and those within a "
        "factor of two of the automatic pair are called plausible. Where they run together, the "
        "choice does not matter."
    ),
    "information_grid": (
        "Each cell is the mutual information under one pair of bandwidths. The key gives the least "
        "and the greatest, so check how far apart those are before you read the shades."
    ),
    "patil": (
        "Patil's criterion says how well each time bandwidth predicts everyone's hazard, ignoring the "
        "marker. Lower is better, but the best need not suit HDS, which compares hazards."
    ),
    "scorecard": (
        "Each model is judged at the cursor's time, or for Harrell's C over all of the follow-up: "
        "higher is better, except that a lower Brier score is, and that the last two measures "
        "should be 1. A shaded line is a paired difference, or a ratio (×), whose interval leaves "
        "out 0, or 1, if the models differ; an apparent model is judged on the subjects that it was "
        "fitted to, which flatters it."
    ),
    "models": (
        "Each curve is one model's measure over time, with its 95% interval. Intervals can overlap "
        "when models differ, so tick Contrast and see whether that interval leaves out the dashed line."
    ),
    "calibration": (
        "Each curve is the risk that was observed by the cursor's time, against the risk that a "
        "model predicted. A well calibrated model follows the diagonal, and one that lies above it "
        "predicts too little."
    ),
    "net_benefit": (
        "If everyone whose predicted risk is above a threshold is treated, the net benefit counts "
        "the cases treated, less the others weighted by the threshold's odds. A model is of use "
        "where its curve lies above both treating all and treating none."
    ),
    "markers": (
        "Each curve is HDS(t) for one marker by itself, beside that of all the markers together. A "
        "marker whose curve stays near 1 tells little alone."
    ),
    "ratio": (
        "This is HDS(t) for the new markers over that for the old, on the same subjects. Where the "
        "whole interval is above 1, the new markers discriminate better."
    ),
    "groups": (
        "Each curve is HDS(t) within one group, with its interval. Use the ratio beside it to judge "
        "a difference, since intervals can overlap when there is one."
    ),
    "group_ratio": (
        "This is HDS(t) in one group over that in another. Where the interval leaves out 1, the "
        "marker discriminates differently in the two."
    ),
    "hazard_ratios": (
        "Each hazard ratio (HR) is for one unit more of a marker, with the others held fixed. The "
        "last two p-values test whether that effect is constant over time and linear in the marker."
    ),
    "coefficient": (
        "This is a marker's log hazard ratio, fitted around each time. If the hazards are "
        "proportional, it stays near the constant of the ordinary Cox model."
    ),
    "schoenfeld": (
        "Each point, a Schoenfeld residual, is what one event says about the marker's log hazard "
        "ratio. A trend over time speaks against proportional hazards."
    ),
    "martingale": (
        "Each point is a subject's observed number of events minus the number that the Cox model "
        "expects. If the score's effect is log-linear, their mean stays flat at 0."
    ),
    "hds_steps": (
        "Each event has a hazard ratio: that subject's hazard over everyone's at the time. Step "
        "through the buttons to see their average become HDS(t)."
    ),
    "information_steps": (
        "Each event has a log hazard ratio: the logarithm of that subject's hazard over everyone's. "
        "Step through the buttons to see them add up to the mutual information."
    ),
}
