"""pcbbench against stock ultralytics, side by side. Run `python -m benchmarks` in a clone."""
