"""The numbers behind the teaching widgets."""
