"""One training loop, and the regimes that feed it."""
