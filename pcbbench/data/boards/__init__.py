"""Boards drawn from seeds, so that the whole pipeline runs without a download."""
