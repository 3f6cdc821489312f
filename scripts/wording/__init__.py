"""Rebuilding the wording model from corpus/ and public data. docs/wording.md has the steps."""
