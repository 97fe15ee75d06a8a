"""Screening many markers at once."""
