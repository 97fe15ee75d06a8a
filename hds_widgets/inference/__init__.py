"""Bootstrap, comparison, permutation, sensitivity and screening."""
