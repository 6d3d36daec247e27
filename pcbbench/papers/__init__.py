"""The two papers as data."""
