"""What can be exported, listed without loading matplotlib."""

FIGURE_FORMATS = ("pdf", "svg", "png")
TABLE_FORMATS = ("csv", "tex")

FIGURES = {
    "hds": "HDS(t)",
    "subjects": "Subjects",
    "information": "Mutual information",
    "hazard": "Hazard in the strip",
    "cumulative_hazard": "Cumulative hazard in the strip",
    "hazard_map": "Hazard of every strip",
    "overview": "The four main panels",
    "roles": "Cases and controls",
    "distributions": "Marker distributions",
    "roc": "ROC curve",
    "measure": "AUC, slope or Brier score",
    "cross_validation": "Cross-validation surface",
    "fan": "HDS for all bandwidths",
    "information_grid": "Information for all bandwidths",
    "patil": "Patil's score",
    "markers": "Each marker alone",
    "ratio": "HDS ratio",
    "coefficient": "β(t)",
    "schoenfeld": "Schoenfeld residuals",
    "martingale": "Martingale residuals",
}
