"""Lessons as data: steps, their text and their conditions."""
