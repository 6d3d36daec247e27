"""The registry, the detector interface and the model families."""
