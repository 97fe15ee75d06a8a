"""Risk sets, Kaplan-Meier curves, censoring weights, kernels and the cache."""
