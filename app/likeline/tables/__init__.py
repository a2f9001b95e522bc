"""Bytes in, named columns out, with what was skipped and why."""
