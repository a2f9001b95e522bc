"""Cells gathered into typed columns."""
