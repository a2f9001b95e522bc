"""Lessons as homework: data of a student’s own, progress that lasts, hand-ins, and the class’s table."""
