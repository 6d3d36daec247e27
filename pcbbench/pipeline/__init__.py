"""From a profile to runs, and from runs to DVC stages."""
