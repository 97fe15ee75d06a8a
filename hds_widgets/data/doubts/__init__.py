"""Refusals of a cohort that is probably not what the user thinks. Each can be overruled."""
