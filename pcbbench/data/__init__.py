"""Datasets: sources, splits, augmentation and generated boards."""
