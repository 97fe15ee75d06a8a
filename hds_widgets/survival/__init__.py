"""Risk sets, Kaplan-Meier, the Cox solver, kernels and hazard strips."""
