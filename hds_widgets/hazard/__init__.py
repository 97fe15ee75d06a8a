"""The hazard given the marker, λ(t|m): as a smooth surface, or in strips."""
