"""Trained models at work: their speed, size and insides."""
