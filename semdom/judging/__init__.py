"""Measurements added to a finished run: the audit, quality scores and replays."""
