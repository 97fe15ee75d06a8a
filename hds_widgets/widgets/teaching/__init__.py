"""Widgets that teach one idea each."""
