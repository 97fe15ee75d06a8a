"""The set-up step: from a file or a table to a cohort, by pointing."""
