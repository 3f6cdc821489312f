"""Pretrained helper models, run in batches."""
