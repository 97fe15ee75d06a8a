"""The mutual information between marker and time."""
