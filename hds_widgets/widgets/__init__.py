"""The explorer, its panels and the teaching widgets."""
