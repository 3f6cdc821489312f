"""Probes, checkpoints, export and progress for training."""
